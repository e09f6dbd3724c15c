"""Reasons to drop a read. Each is one class, which names its count in the summary."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from biomask.core.batches import Batch
from biomask.core.errors import check_range
from biomask.core.jit import kernel
from biomask.core.regions import Regions
from biomask.core.sequences import Bytes, Flags, Ints

_N, _DOT, _DASH = b"N.-"
_LONGEST_UNIT = 6
# A repeat with 8% errors matches itself a unit further on in about 82% of places, less 0.8% for
# each letter of the unit, since an indel shifts that many. Random DNA of 80% AT reaches 34%.
_LEAST_MATCHING, _LOSS_PER_LETTER = 0.73, 0.008
_FEWEST_COMPARISONS = 10
_AT_ONCE = 1 << 15  # letters whose matches fit 16 bits


class ReadFilter(ABC):
    name: ClassVar[str]

    @abstractmethod
    def fails(self, reads: Batch, masked: Regions) -> Flags: ...


@dataclass(frozen=True)
class MostlyMasked(ReadFilter):
    """More than `most` of the read is masked or is no-calls."""

    most: float

    name = "too_masked"

    def __post_init__(self) -> None:
        check_range("max-masked", self.most, 0, 1)

    def fails(self, reads: Batch, masked: Regions) -> Flags:
        counts = np.empty(len(reads), np.int64)
        _count_useless(*reads.sequences, masked.rows, counts)
        return np.asarray(counts / np.maximum(reads.lengths, 1) > self.most)


@dataclass(frozen=True)
class SimpleRepeat(ReadFilter):
    """The read is one unit of up to six bases, repeated with errors. No-calls are not compared."""

    name = "simple_repeats"

    def fails(self, reads: Batch, masked: Regions) -> Flags:
        letters, offsets = reads.gaps.removed_from_each(reads.sequences)
        failing = np.empty(len(reads), np.bool_)
        _find_repeats(letters, offsets, np.empty(len(letters), np.uint8), failing)
        return failing


@kernel
def _is_no_call(letter: int) -> bool:
    return bool((np.uint8(letter & 0xDF) == _N) | (letter == _DOT) | (letter == _DASH))


@kernel
def _count_useless(letters: Bytes, offsets: Ints, rows: Ints, counts: Ints) -> None:
    for number in range(len(counts)):
        counts[number] = _no_calls(letters[offsets[number] : offsets[number + 1]])
    for row in range(len(rows)):
        origin = offsets[rows[row, 0]]
        inside = letters[origin + rows[row, 1] : origin + rows[row, 2]]
        counts[rows[row, 0]] += len(inside) - _no_calls(inside)


@kernel
def _no_calls(letters: Bytes) -> int:
    count = np.int32(0)
    for position in range(len(letters)):
        count = np.int32(count + _is_no_call(letters[position]))
    return int(count)


@kernel
def _find_repeats(letters: Bytes, offsets: Ints, codes: Bytes, failing: Flags) -> None:
    for position in range(len(letters)):
        codes[position] = 0 if _is_no_call(letters[position]) else letters[position] & 0xDF
    for number in range(len(failing)):
        read, failing[number] = codes[offsets[number] : offsets[number + 1]], False
        for unit in range(1, min(_LONGEST_UNIT, len(read) - _FEWEST_COMPARISONS) + 1):
            matches = compared = 0
            for start in range(unit, len(read), _AT_ONCE):
                counts = _compare(read[start : start + _AT_ONCE], read[start - unit :])
                matches, compared = matches + counts[0], compared + counts[1]
            is_repeat = matches > (_LEAST_MATCHING - _LOSS_PER_LETTER * unit) * compared
            is_blank = unit == 1 and compared < _FEWEST_COMPARISONS
            failing[number] |= is_blank or (is_repeat and compared >= _FEWEST_COMPARISONS)


@kernel
def _compare(later: Bytes, earlier: Bytes) -> tuple[int, int]:
    """How many places match, and how many have two calls."""
    matches = compared = np.uint16(0)
    for position in range(len(later)):
        are_calls = min(later[position], earlier[position]) != 0
        matches = np.uint16(matches + (are_calls & (later[position] == earlier[position])))
        compared = np.uint16(compared + are_calls)
    return int(matches), int(compared)
