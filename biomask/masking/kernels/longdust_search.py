"""longdust's search of one window for a high-scoring run that ends at its last k-mer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biomask.core.jit import fill, inlined, kernel
from biomask.core.sequences import Floats, Ints

Kmers = NDArray[np.uint32]
Counts = NDArray[np.uint16]  # by k-mer; the last is for broken ones, and stays 0

_TOLERANCE = 1e-6
_COUNTS_PER_STORE = 32  # when the whole table is cleared at once
_ONE = np.uint64(1)


class Search(NamedTuple):
    """Constants and scratch space for one thread."""

    start_count: int
    screen_length: int
    largest_drop: float
    gains: Floats  # ln c less the threshold, by count; a count of 0 gains as 1 does
    chance: Floats
    window_counts: Counts
    run_counts: Counts
    candidates: Ints
    candidate_scores: Floats


@inlined
def find_start(search: Search, kmers: Kmers) -> tuple[int, int, int]:
    """Where the run starts, or -1; and the stretch whose k-mers are left in `run_counts`."""
    total = 0.0
    for back in range(min(search.screen_length, len(kmers))):
        total += search.gains[search.window_counts[kmers[np.uint64(len(kmers) - 1 - back)]]]
        if total < 0:
            return -1, 0, 0
    return _search(search, kmers)


@kernel
def _search(search: Search, kmers: Kmers) -> tuple[int, int, int]:
    count, low = _find_candidates(search, kmers)
    high, best_end = len(kmers), -1
    for index in range(count - 1, -1, -1):
        start = search.candidates[index]
        if start >= best_end:
            forget_run(search.run_counts, kmers[low:high])
            length, best = _grow_forwards(search, kmers[start:], search.candidate_scores[index])
            low, high, best_end = start, start + length, start + best
            if best_end == len(kmers) - 1:
                return start, low, high
    return -1, low, high


@kernel
def _find_candidates(search: Search, kmers: Kmers) -> tuple[int, int]:
    """Grow a run backwards. Returns how many starts it lists, and where it stopped."""
    counts, gains, chance = search.run_counts, search.gains, search.chance[1:]
    total = bound = best = 0.0
    floor = -np.inf  # a score below this has dropped too far
    count, best_start, start = 0, -1, len(kmers)
    for grown in range(len(kmers)):
        start -= 1
        kmer = kmers[np.uint64(start)]
        seen = _count(counts, kmer)
        total += gains[seen]
        bound += gains[np.uint64(search.window_counts[kmer] + _ONE - seen)]
        score = total - chance[grown]
        if bound < chance[grown]:
            break
        if score >= best:
            best, best_start, floor = score, start, score - search.largest_drop
        elif best_start == start + 1 and best > 0:
            search.candidates[count], search.candidate_scores[count] = best_start, best
            count += 1
        if score < floor:
            break
    if best_start >= 0 and (not count or best_start < search.candidates[count - 1]):
        search.candidates[count], search.candidate_scores[count] = best_start, best
        count += 1
    return count, start


@kernel
def _grow_forwards(search: Search, kmers: Kmers, to_beat: float) -> tuple[int, int]:
    """Returns how many k-mers it counted, and the last of its best run."""
    counts, gains, chance = search.run_counts, search.gains, search.chance[1:]
    total, best, best_end = 0.0, 0.0, -1
    for end in range(len(kmers)):
        total += gains[_count(counts, kmers[end])]
        score = total - chance[end]
        if score >= best:
            best, best_end = score, end
            if score > to_beat + _TOLERANCE:
                return end + 1, best_end
    return len(kmers), best_end


@inlined
def _count(counts: Counts, kmer: int) -> np.uint64:
    seen = np.uint64(counts[kmer]) + np.uint64(kmer != len(counts) - 1)
    counts[kmer] = seen
    return seen


@inlined
def forget_run(counts: Counts, kmers: Kmers) -> None:
    if len(kmers) * _COUNTS_PER_STORE > len(counts):
        fill(counts, 0)
    else:
        for index in range(len(kmers)):
            counts[kmers[index]] = 0
