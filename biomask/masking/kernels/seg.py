"""SEG (Wootton and Federhen 1993), as NCBI's segmasker computes it."""

import functools
import math
from typing import NamedTuple

import numpy as np

from biomask.core.jit import kernel
from biomask.core.sequences import AMINO_ACID_CODES, Bytes, Flags, Ints, Sequences
from biomask.masking.kernels.seg_trim import TrimTables, trim, trim_tables
from biomask.masking.kernels.windows import (
    ORDER_UNIT,
    OTHERS_SHIFT,
    ROUNDING,
    window_orders,
)

_MOST_OTHERS = 2  # non-standard letters that a window may hold and still count
_NEVER = np.iinfo(np.int64).max


def flags(sequences: Sequences, window: int, locut: float, hicut: float, max_trim: int) -> Flags:
    letters, offsets = sequences
    masked = np.zeros(len(letters), np.bool_)
    orders = window_orders(letters, AMINO_ACID_CODES, window)
    windows = _Windows(
        int(window), orders, _least_orders(window, locut), _least_orders(window, hicut)
    )
    longest = len(letters) if len(offsets) == 2 else int(np.diff(offsets).max())
    _scan(letters, offsets, windows, trim_tables(longest, max_trim), masked)
    return masked


@functools.lru_cache
def _least_orders(window: int, bits: float) -> Ints:
    """The window value at which entropy falls to `bits`, by number of non-standard letters."""
    least = np.full(window + 1, _NEVER)
    for others in range(_MOST_OTHERS + 1):
        standard = window - others
        order = standard * (math.log2(standard) - bits - ROUNDING)
        least[others] = (others << OTHERS_SHIFT) + math.ceil(order * ORDER_UNIT)
    return least


class _Windows(NamedTuple):
    length: int
    orders: Ints
    to_trigger: Ints
    to_extend: Ints


@kernel
def _scan(
    letters: Bytes, offsets: Ints, windows: _Windows, tables: TrimTables, flags: Flags
) -> None:
    for number in range(len(offsets) - 1):
        resume, stop = offsets[number], offsets[number + 1]
        while resume < stop:
            resume, left, end, retry = _next_segment(letters, resume, stop, windows, tables)
            for position in range(left, end):
                flags[position] = True
            # Of the segments that a second look finds, segmasker keeps only the last.
            last_left = last_end = 0
            while retry < left:
                retry, inner_left, inner_end, _ = _next_segment(
                    letters, retry, left, windows, tables
                )
                if inner_end:
                    last_left, last_end = inner_left, inner_end
            for position in range(last_left, last_end):
                flags[position] = True


@kernel
def _next_segment(
    letters: Bytes, floor: int, stop: int, windows: _Windows, tables: TrimTables
) -> tuple[int, int, int, int]:
    """The first segment from `floor` to `stop`, as (where to resume, start, end, retry).

    If trimming cut off the window that triggered it, the stretch from `retry` to its start needs
    a second look.
    """
    length, orders, to_trigger, to_extend = windows
    last_start = stop - length
    for trigger in range(floor, last_start + 1):
        if _reaches(orders[np.uint64(trigger)], to_trigger):
            low = high = trigger
            while low > floor and _reaches(orders[low - 1], to_extend):
                low -= 1
            while high < last_start and _reaches(orders[high + 1], to_extend):
                high += 1
            left, end = trim(letters[low : high + length], tables)
            left, end = low + left, low + end
            return min(high + 1, end), left, end, low if trigger + length <= left else left
    return stop, 0, 0, 0


@kernel
def _reaches(order: int, least_orders: Ints) -> bool:
    return bool(order >= least_orders[np.uint64(order >> OTHERS_SHIFT)])
