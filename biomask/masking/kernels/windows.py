"""Letter counts in a sliding window, the basis of both SEG and the entropy method.

A window's *order* is the sum of n * log2(n) over its standard letters' counts n. With T such
letters, its entropy in bits is log2(T) - order / T. Orders are fixed-point integers, so equal
compositions give equal values however the window came to them.
"""

import functools

import numpy as np

from biomask.core.jit import kernel
from biomask.core.sequences import Bytes, Ints

ORDER_UNIT = 1 << 36
# Above the order's bits, a window's value counts its non-standard letters.
OTHERS_SHIFT = 50
ROUNDING = 1e-9  # entropies closer than this are equal


def order_of(count: int) -> int:
    """The order that one letter adds when it occurs `count` times."""
    return round(float(count * np.log2(count or 1)) * ORDER_UNIT)


def window_orders(letters: Bytes, codes: Bytes, window: int) -> Ints:
    """The value of the window at each start; `codes` comes from `code_table`."""
    orders = np.empty(max(0, len(letters) - window + 1), np.int64)
    if len(orders):
        _slide(letters, codes, _gains(int(codes[0]), window), np.zeros(32, np.uint64), orders)
    return orders


@functools.cache
def _gains(alphabet_size: int, window: int) -> Ints:
    """`[code, n]`: what a window's value gains when that letter's count rises from n."""
    gains = np.empty((alphabet_size + 1, window), np.int64)
    gains[:alphabet_size] = np.diff([order_of(count) for count in range(window + 1)])
    gains[alphabet_size] = 1 << OTHERS_SHIFT
    return gains


@kernel
def _slide(letters: Bytes, codes: Bytes, gains: Ints, counts: np.ndarray, orders: Ints) -> None:
    one = np.uint64(1)
    window = gains.shape[1]
    order = 0
    for position in range(window - 1):
        code = codes[letters[position]]
        order += gains[code, counts[code]]
        counts[code] += one
    entering = letters[window - 1 :]
    for start in range(len(orders)):
        code = codes[entering[start]]
        order += gains[code, counts[code]]
        counts[code] += one
        orders[start] = order
        code = codes[letters[start]]
        counts[code] -= one
        order -= gains[code, counts[code]]
