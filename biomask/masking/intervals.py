"""Intervals, the result of masking, and their conversion to and from per-letter values."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from biomask.jit import kernel
from biomask.sequences import Bytes, Flags, Ints

# Sorted, disjoint rows of (sequence number, start, end), counted from 0 with the end excluded.
Intervals: TypeAlias = NDArray[np.int64]

NO_INTERVALS: Intervals = np.empty((0, 3), np.int64)
_ONES = np.ones(256, np.uint8)


def runs_of(flags: Flags, offsets: Ints) -> Intervals:
    """The runs of true flags in each of the sequences that `offsets` bounds."""
    [changes] = (flags[1:] != flags[:-1]).nonzero()
    intervals = np.empty((len(changes) // 2 + len(offsets), 3), np.int64)
    starts_true = bool(len(flags) and flags[0])
    return intervals[: _pair_changes(changes, starts_true, offsets, intervals)]


def flags_of(intervals: Intervals, offsets: Ints) -> Bytes:
    """1 for each letter inside an interval, else 0."""
    flags = np.zeros(offsets[-1], np.uint8)
    paint(flags, offsets, intervals, _ONES)
    return flags


def joined(intervals: Intervals, linker: int = 1) -> Intervals:
    """Join neighbours with fewer than `linker` letters between them."""
    if len(intervals) < 2:
        return intervals
    numbers, starts, ends = intervals.T
    apart = (numbers[1:] != numbers[:-1]) | (starts[1:] - ends[:-1] >= linker)
    result: Intervals = intervals[np.concatenate(([True], apart))]
    result[:, 2] = ends[np.concatenate((apart, [True]))]
    return result


def letters_in(intervals: Intervals, sequence_count: int) -> Ints:
    """How many letters of each sequence the intervals cover."""
    lengths = intervals[:, 2] - intervals[:, 1]
    return np.bincount(intervals[:, 0], lengths, sequence_count).astype(np.int64)


@kernel
def paint(letters: Bytes, offsets: Ints, intervals: Intervals, table: Bytes) -> None:
    """Translate the letters inside the intervals, in place."""
    for row in range(len(intervals)):
        offset = offsets[intervals[row, 0]]
        inside = letters[offset + intervals[row, 1] : offset + intervals[row, 2]]
        for position in range(len(inside)):
            inside[position] = table[inside[position]]


@kernel
def _pair_changes(changes: Ints, starts_true: bool, offsets: Ints, intervals: Intervals) -> int:
    count = number = 0
    for index in range(-1 if starts_true else 0, len(changes), 2):
        start = changes[index] + 1 if index >= 0 else 0
        end = changes[index + 1] + 1 if index + 1 < len(changes) else offsets[-1]
        while start < end:  # a run may cross from one sequence into the next
            while offsets[number + 1] <= start:
                number += 1
            stop = min(end, offsets[number + 1])
            intervals[count, 0] = number
            intervals[count, 1] = start - offsets[number]
            intervals[count, 2] = stop - offsets[number]
            count += 1
            start = stop
    return count
