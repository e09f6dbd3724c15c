"""Symmetric DUST (Morgulis et al. 2006).

An interval of triplets `start` to `start + span` scores `repeats / span`, where `repeats` is its
number of pairs of equal triplets. It is *perfect* if it passes the level and nothing inside it
scores higher. The usual algorithm visits one start at a time. Here the span grows in the outer
loop and a block of starts sits in the inner one, which vectorises. A cheap integer screen finds
the intervals that pass the level, and only those stretches are searched for perfect ones.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from biomask.core.jit import CACHE_LINE, aligned, fill, inlined, kernel
from biomask.core.sequences import Bytes, Flags, Ints, Sequences

Counts = NDArray[np.integer]
Scores = NDArray[np.float32]

_LONGEST_WINDOW = 256
_LETTERS_PAST_SPAN = 3
_A, _C, _G, _T, _U = b"ACGTU"
_NO_TRIPLET = 128  # and above: there is no base, or no more of the record, at one of its letters
_SCREEN_BLOCK, _SEARCH_BLOCK = 4096, 768  # starts whose scratch arrays fit the fastest cache
_STRIDE = 64  # blocks come in multiples of this, leaving vector loops no remainder


def flags(sequences: Sequences, window: int, level: int) -> Flags:
    letters, offsets = sequences
    least_repeats, least_score = _thresholds(window, level)
    masked = np.zeros(len(letters), np.bool_)
    for_starts, rows = _scratch(len(letters), least_repeats.dtype)
    suspects = _find_perfect(letters, offsets, least_repeats, least_score, for_starts, *rows)
    _mark(for_starts, suspects, masked)
    return masked


def for_reads(window: int, level: int, longest: int) -> Callable[[bytes], list[tuple[int, int]]]:
    """The same for one short sequence, in one kernel call, on scratch that each thread keeps."""
    least_repeats, least_score = _thresholds(window, level)
    kept = threading.local()

    def intervals(letters: bytes) -> list[tuple[int, int]]:
        try:
            bounds, arguments = kept.scratch
        except AttributeError:
            bounds, (for_starts, rows) = (
                np.empty(longest + 2, np.int64),
                _scratch(longest, least_repeats.dtype),
            )
            arguments = (bounds, least_repeats, float(least_score), for_starts, *rows)
            kept.scratch = bounds, arguments
        if count := _bounds_in_read(letters, *arguments):
            found = iter(bounds[:count].tolist())
            return list(zip(found, found, strict=True))
        return []

    return intervals


def _scratch(length: int, count_type: DTypeLike) -> tuple[Bytes, tuple[Counts, NDArray[np.int32]]]:
    """Room for `_by_start`, and the rows of the screen and of the search."""
    margin = _LONGEST_WINDOW + CACHE_LINE
    padded = length // 8 * 8 + _SCREEN_BLOCK + margin  # blocks and words may run past the end
    screen = np.empty((5, _SCREEN_BLOCK + margin), count_type)
    return np.empty(6 * padded, np.uint8), (screen, np.empty((8, _SEARCH_BLOCK + margin), np.int32))


@functools.lru_cache
def _thresholds(window: int, level: int) -> tuple[Counts, float]:
    """The fewest repeats that pass at each span, in the narrowest type; and the lowest score."""
    least_repeats = level * np.arange(window - 2) // 10 + 1
    narrowest = np.uint8 if least_repeats[-1] + window < 256 else np.uint16
    least_score = np.nextafter(np.float32(level / 10), np.float32(np.inf))
    return least_repeats.astype(narrowest), float(least_score)


@inlined
def _by_start(scratch: Bytes) -> tuple[Bytes, Bytes, NDArray[np.int32]]:
    """Each start's triplet, its span and where it came from. One array is quicker to pass."""
    size = len(scratch) // 6
    return scratch[:size], scratch[size : 2 * size], scratch[2 * size :].view(np.int32)


@kernel
def _find_perfect(
    letters: Bytes,
    offsets: Ints,
    least_repeats: Counts,
    least_score: float,
    scratch: Bytes,
    screen_rows: Counts,
    search_rows: NDArray[np.int32],
) -> int:
    """Leave each suspect start's longest perfect span in `scratch`, and count the suspects."""
    triplets, spans, origins = _by_start(scratch)
    _encode(letters, offsets, triplets)
    _screen(triplets, len(letters), least_repeats, screen_rows, spans)
    suspects, longest = _pack_suspects(
        triplets, spans, spans.view(np.uint64), origins[: len(letters)]
    )
    if longest:
        scores = search_rows[6:].view(np.float32)
        _keep_perfect(
            triplets, spans, suspects, longest, np.float32(least_score), search_rows, scores
        )
    return suspects if longest else 0


@kernel
def _bounds_in_read(
    letters: Any,
    bounds: Ints,
    least_repeats: Counts,
    least_score: float,
    scratch: Bytes,
    screen_rows: Counts,
    search_rows: NDArray[np.int32],
) -> int:
    """List each region's start and end in turn."""
    bounds[0], bounds[1] = 0, len(letters)
    suspects = _find_perfect(
        letters, bounds[:2], least_repeats, least_score, scratch, screen_rows, search_rows
    )
    _, spans, origins = _by_start(scratch)
    count = 0
    for index in range(suspects):
        if spans[index]:
            if not count or origins[index] > bounds[count - 1]:
                bounds[count], bounds[count + 1] = origins[index], 0
                count += 2
            bounds[count - 1] = max(
                bounds[count - 1], origins[index] + spans[index] + _LETTERS_PAST_SPAN
            )
    return count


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
            fill(row[: size + 1], 0)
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
    fill(spans[length : length + 8], 0)


@kernel
def _all_broken(triplets: Bytes) -> bool:
    lowest = np.uint8(255)
    for start in range(len(triplets)):
        lowest = min(lowest, triplets[start])
    return bool(lowest >= _NO_TRIPLET)


@kernel
def _pack_suspects(
    triplets: Bytes, spans: Bytes, eight_spans: NDArray[np.uint64], origins: NDArray[np.int32]
) -> tuple[int, int]:
    """Move the triplets inside passing intervals to the front, and cut spans at broken ones.

    Returns their number, and the longest span left.
    """
    count = covered = 0
    for word in range((len(origins) + 7) // 8):
        if eight_spans[word] or 8 * word < covered:
            for start in range(8 * word, min(8 * word + 8, len(origins))):
                at, to = np.uint64(start), np.uint64(count)
                covered = max(covered, start + spans[at] + 1)
                triplets[to], spans[to], origins[to] = triplets[at], spans[at], start
                count += 1
    whole = longest = 0
    for index in range(count - 1, -1, -1):
        at = np.uint64(index)
        whole = 0 if triplets[at] >= _NO_TRIPLET else whole + 1
        spans[at] = min(spans[at], max(0, whole - 1))
        longest = max(longest, spans[at])
    return count, longest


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
            fill(row[: size + 1], 0)
        for score_row in (best_shorter, best):
            fill(score_row[: size + 1], least_score)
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
def _mark(scratch: Bytes, suspects: int, flags: Flags) -> None:
    _, spans, origins = _by_start(scratch)
    covered = 0
    for index in range(suspects):
        if spans[index]:
            end = origins[index] + spans[index] + _LETTERS_PAST_SPAN
            fill(flags[max(covered, origins[index]) : end], True)
            covered = max(covered, end)
