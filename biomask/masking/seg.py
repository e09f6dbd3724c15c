"""SEG (Wootton and Federhen 1993), as NCBI's segmasker computes it."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from biomask.errors import ParameterError, check_range
from biomask.jit import kernel
from biomask.masking.masker import Masker
from biomask.masking.seg_trim import TrimTables, trim, trim_tables
from biomask.masking.windows import (
    LONGEST_WINDOW,
    ORDER_UNIT,
    OTHERS_SHIFT,
    ROUNDING,
    window_orders,
)
from biomask.molecule import Molecule
from biomask.sequences import AMINO_ACID_CODES, Bytes, Flags, Ints, Sequences

_MOST_OTHERS = 2  # non-standard letters that a window may hold and still count
_LONGEST_TRIM = 200
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Seg(Masker):
    """The default for proteins.

    A window with at most `locut` bits of entropy starts a segment, neighbours with at most
    `hicut` extend it, and fewer than `max_trim` residues are trimmed off to leave its least
    probable part.
    """

    window: int = 12
    locut: float = 2.2
    hicut: float = 2.5
    max_trim: int = 50

    name = "seg"
    only_for = Molecule.PROTEIN

    def __post_init__(self) -> None:
        check_range("window", self.window, _MOST_OTHERS + 1, LONGEST_WINDOW, whole=True)
        check_range("locut", self.locut, 0, 5)
        check_range("hicut", self.hicut, 0, 5)
        check_range("max_trim", self.max_trim, 1, _LONGEST_TRIM, whole=True)
        if self.locut > self.hicut:
            raise ParameterError(f"locut ({self.locut}) must not be above hicut ({self.hicut})")

    @property
    def context(self) -> None:
        return None

    def _flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        letters, offsets = sequences
        flags = np.zeros(len(letters), np.bool_)
        windows = _Windows(
            int(self.window),
            window_orders(letters, AMINO_ACID_CODES, self.window),
            _least_orders(self.window, self.locut),
            _least_orders(self.window, self.hicut),
        )
        longest = len(letters) if len(offsets) == 2 else int(np.diff(offsets).max())
        tables = trim_tables(longest, self.max_trim)
        _scan(letters, offsets, windows, tables, flags)
        return flags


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
