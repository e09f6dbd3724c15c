"""Symmetric DUST (Morgulis et al. 2006).

An interval of triplets `start` to `start + span` scores `repeats / span`, where `repeats` is its
number of pairs of equal triplets. It is *perfect* if it passes the level and nothing inside it
scores higher. The usual algorithm visits one start at a time. Here the span grows in the outer
loop and a block of starts sits in the inner one, which vectorises. A cheap integer screen finds
the intervals that pass the level, and only those stretches are searched for perfect ones.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

from biomask.errors import check_range
from biomask.jit import CACHE_LINE, aligned, inlined, kernel
from biomask.masking.intervals import Intervals, joined
from biomask.masking.masker import Masker
from biomask.molecule import Molecule
from biomask.sequences import Bytes, Flags, Ints, Sequences

Counts = NDArray[np.integer]
Scores = NDArray[np.float32]

_LONGEST_WINDOW = 256  # up to here spans fit a byte, and float32 ranks scores exactly
_A, _C, _G, _T, _U = b"ACGTU"
_NO_TRIPLET = 128  # and above: there is no base, or no more of the record, at one of its letters
_SCREEN_BLOCK, _SEARCH_BLOCK = 4096, 768  # starts whose scratch arrays fit the fastest cache
_STRIDE = 64  # blocks come in multiples of this, leaving vector loops no remainder


@dataclass(frozen=True)
class Dust(Masker):
    """The default for nucleotides.

    Masks the perfect intervals of at most `window` bases that score above `level` / 10, and
    joins those with fewer than `linker` letters between them.
    """

    window: int = 64
    level: int = 20
    linker: int = 1

    name = "dust"
    only_for = Molecule.NUCLEOTIDE

    def __post_init__(self) -> None:
        check_range("window", self.window, 4, _LONGEST_WINDOW, whole=True)
        check_range("level", self.level, 1, 1000, whole=True)
        check_range("linker", self.linker, 1, 1_000_000, whole=True)

    def combine(self, results: Sequence[Intervals]) -> Intervals:
        intervals = super().combine(results)
        return joined(intervals, self.linker) if self.linker > 1 else intervals

    @property
    def context(self) -> int:
        return self.window - 1

    def _flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        letters, offsets = sequences
        # Padded so that blocks and eight-byte words may run past the end.
        padded = len(letters) // 8 * 8 + _SCREEN_BLOCK + _LONGEST_WINDOW
        triplets, spans = np.zeros((2, padded), np.uint8)
        _encode(letters, offsets, triplets)

        least_repeats = _least_repeats(self.window, self.level)
        counts = _scratch(5, _SCREEN_BLOCK, least_repeats.dtype)
        _screen(triplets, len(letters), least_repeats, counts, spans)
        origins = np.empty(len(letters), np.int32)
        suspects = _pack_suspects(triplets, spans, spans.view(np.uint64), origins)
        flags = np.zeros(len(letters), np.bool_)
        if not suspects:
            return flags

        least_score = np.nextafter(np.float32(self.level / 10), np.float32(np.inf))
        counts, scores = _scratch(6, _SEARCH_BLOCK, "i4"), _scratch(2, _SEARCH_BLOCK, "f4")
        _keep_perfect(triplets, spans, suspects, self.window - 3, least_score, counts, scores)
        _mark(origins[:suspects], spans, flags)
        return flags


def _scratch(rows: int, block: int, dtype: DTypeLike) -> np.ndarray:
    return np.empty((rows, block + _LONGEST_WINDOW + CACHE_LINE), dtype)


@functools.lru_cache
def _least_repeats(window: int, level: int) -> Counts:
    """The fewest repeats that pass the level at each span, in the narrowest type for the screen."""
    least_repeats = level * np.arange(window - 2) // 10 + 1
    return least_repeats.astype(np.uint8 if least_repeats[-1] + window < 256 else np.uint16)


@kernel
def _encode(letters: Bytes, offsets: Ints, triplets: Bytes) -> None:
    """Number the triplet at each start. A broken one matches none of its neighbours."""
    for start in range(len(letters) - 2):
        first = _base(letters[start])
        second = _base(letters[start + 1])
        third = _base(letters[start + 2])
        is_whole = np.uint8(first | second | third) < 4
        triplets[start] = first << 4 | second << 2 | third if is_whole else _broken(start)
    for number in range(1, len(offsets)):
        for start in range(max(0, offsets[number] - 2), offsets[number]):
            triplets[start] = _broken(start)
    for start in range(len(letters), len(letters) + _LONGEST_WINDOW):
        triplets[start] = _broken(start)


@inlined
def _broken(start: int) -> int:
    return _NO_TRIPLET + start % _NO_TRIPLET


@kernel
def _base(letter: int) -> np.uint8:
    """0 to 3, or 4 for no base. Comparisons vectorise, where a look-up table would not."""
    upper = np.uint8(letter & 0xDF)
    is_base = (upper == _A) | (upper == _C) | (upper == _G) | (upper == _T) | (upper == _U)
    code = upper >> 1 & 3  # these two bits tell A, C, G, and T or U apart
    return np.uint8(code if is_base else 4)


@inlined
def _fill(row: np.ndarray, value: float | np.float32) -> None:
    for index in range(len(row)):
        row[index] = value


@inlined
def _grow(start: int, is_pair: bool, pairs: Counts, shorter: Counts, repeats: Counts) -> None:
    """Count the repeats of `start` at this span, from the counts at the `shorter` one."""
    pairs[start] += is_pair
    repeats[start] = shorter[start + 1] + pairs[start]


@kernel
def _screen(
    triplets: Bytes, length: int, least_repeats: Counts, scratch: Counts, spans: Bytes
) -> None:
    """Find each start's longest span that passes the level, ignoring broken triplets."""
    pairs, shorter, repeats = aligned(scratch[0]), aligned(scratch[1]), aligned(scratch[2])
    block, passing = aligned(scratch[3]), aligned(scratch[4])
    ceiling = least_repeats[-1]
    for first in range(0, length, _SCREEN_BLOCK - len(least_repeats)):
        size = min(_SCREEN_BLOCK, (length - first) // _STRIDE * _STRIDE + _STRIDE)
        source, result = triplets[first:], spans[first:]
        if _all_broken(source[:size]):
            continue
        for start in range(size + len(least_repeats)):
            block[start] = source[start]
        for row in (pairs, shorter, repeats, passing):
            _fill(row[: size + 1], 0)
        for span in range(1, len(least_repeats)):
            last, limit, narrow_span = block[span:], least_repeats[span], np.uint8(span)
            for start in range(size):
                _grow(start, block[start] == last[start], pairs, shorter, repeats)
                passes = repeats[start] >= limit
                repeats[start] = min(repeats[start], ceiling)  # any more might overflow
                passing[start] = max(passing[start], narrow_span if passes else np.uint8(0))
            shorter, repeats = repeats, shorter
        for start in range(size):
            result[start] = passing[start]
    _fill(spans[length:], 0)


@kernel
def _all_broken(triplets: Bytes) -> bool:
    lowest = np.uint8(255)
    for start in range(len(triplets)):
        lowest = min(lowest, triplets[start])
    return bool(lowest >= _NO_TRIPLET)


@kernel
def _pack_suspects(
    triplets: Bytes, spans: Bytes, eight_spans: NDArray[np.uint64], origins: NDArray[np.int32]
) -> int:
    """Move the triplets inside passing intervals to the front, and cut spans at broken ones."""
    count = covered = 0
    for word in range((len(origins) + 7) // 8):
        if eight_spans[word] or 8 * word < covered:
            for start in range(8 * word, min(8 * word + 8, len(origins))):
                at, to = np.uint64(start), np.uint64(count)
                covered = max(covered, start + spans[at] + 1)
                triplets[to], spans[to], origins[to] = triplets[at], spans[at], start
                count += 1
    whole = 0
    for index in range(count - 1, -1, -1):
        at = np.uint64(index)
        whole = 0 if triplets[at] >= _NO_TRIPLET else whole + 1
        spans[at] = min(spans[at], max(0, whole - 1))
    return count


@kernel
def _keep_perfect(
    triplets: Bytes,
    spans: Bytes,
    length: int,
    longest_span: int,
    least_score: np.float32,
    scratch: NDArray[np.int32],
    scores: Scores,
) -> None:
    """Cut each start's span down to its longest perfect interval, or to 0."""
    block, allowed, perfect = aligned(scratch[0]), aligned(scratch[1]), aligned(scratch[2])
    pairs, shorter, repeats = aligned(scratch[3]), aligned(scratch[4]), aligned(scratch[5])
    best_shorter, best = aligned(scores[0]), aligned(scores[1])
    for first in range(0, length, _SEARCH_BLOCK - longest_span):
        size = min(_SEARCH_BLOCK, (length - first) // _STRIDE * _STRIDE + _STRIDE)
        source, result = triplets[first:], spans[first:]
        for start in range(size + longest_span):
            block[start], allowed[start] = source[start], result[start]
        for row in (pairs, shorter, repeats, perfect):
            _fill(row[: size + 1], 0)
        for score_row in (best_shorter, best):
            _fill(score_row[: size + 1], least_score)
        for span in range(1, longest_span + 1):
            last, narrow_span, divisor = block[span:], np.int32(span), np.float32(span)
            for start in range(size):
                _grow(start, block[start] == last[start], pairs, shorter, repeats)
                score = np.float32(repeats[start]) / divisor
                left, right = best_shorter[start], best_shorter[start + 1]
                inside = left if left > right else right
                best[start] = score if score > inside else inside
                is_perfect = (score >= inside) & (narrow_span <= allowed[start])
                perfect[start] = max(perfect[start], narrow_span if is_perfect else np.int32(0))
            shorter, repeats, best_shorter, best = repeats, shorter, best, best_shorter
        for start in range(min(size, _SEARCH_BLOCK - longest_span)):
            result[start] = perfect[start]


@kernel
def _mark(origins: NDArray[np.int32], spans: Bytes, flags: Flags) -> None:
    covered = 0
    for index in range(len(origins)):
        if spans[index]:
            end = origins[index] + spans[index] + 3
            _fill(flags[max(covered, origins[index]) : end], True)
            covered = max(covered, end)
