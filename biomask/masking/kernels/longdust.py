"""longdust (Li and Li 2025): sliding its window along each strand, and sharing that out.

A run of k-mers scores the sum of ln c! over their counts c, less a threshold for each and less
what chance gives. At each k-mer the scan looks for the start of a high-scoring run that ends
there. It remembers earlier regions only while the whole window scores above 0. So a record can be
cut wherever a window's worth of windows has not, and the result does not depend on the cuts.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from biomask.core.jit import fill, inlined, kernel
from biomask.core.regions import Regions
from biomask.core.sequences import BASE_CODES, Bytes, Ints, Sequences
from biomask.masking import pieces
from biomask.masking.kernels.longdust_chance import tables_for
from biomask.masking.kernels.longdust_search import Kmers, Search, find_start, forget_run
from biomask.masking.methods.longdust import Longdust

_UNIT = 1 << 36  # the window's sum is in fixed point, so that it is the same wherever a scan began
_A, _C, _G, _T, _U = b"ACGTU"


class _Strand(NamedTuple):
    """A record read in one direction. Complementing it would only rename the k-mers."""

    letters: Bytes
    origin: int
    step: int


def tasks(masker: Longdust, sequences: Sequences) -> list[Callable[[], Regions]]:
    lengths, stretch = np.diff(sequences.offsets), pieces.PIECE_LETTERS
    work: list[Callable[[], Regions]] = []
    for piece in pieces.pieces_of(sequences, None):
        if len(piece.sequences.letters) > stretch:
            own = masker.for_record(piece.sequences.letters)
            work += [
                partial(_regions, own, sequences, np.array([piece.first]), start, start + stretch)
                for start in range(0, len(piece.sequences.letters), stretch)
            ]
            continue
        numbers = piece.first + np.arange(len(piece.sequences.offsets) - 1)
        has_own_gc = (lengths[numbers] >= masker.shortest_own_record) & masker.varies_by_record
        work.append(partial(_regions, masker, sequences, numbers[~has_own_gc], 0, stretch))
        for number in numbers[has_own_gc].tolist():
            own = masker.for_record(sequences.select(number, number + 1).letters)
            work.append(partial(_regions, own, sequences, np.array([number]), 0, stretch))
    return work


def _regions(
    masker: Longdust, sequences: Sequences, numbers: Ints, start: int, stop: int
) -> Regions:
    """On both strands of these records, from the first cut after `start` to that after `stop`."""
    gc = None if isinstance(masker.gc, str) else float(masker.gc)
    chance, logs, screen_length = tables_for(masker.kmer, masker.window, masker.threshold, gc)
    window_counts, run_counts = np.zeros((2, 4**masker.kmer + 1), np.uint16)
    search = Search(
        int(masker.kmer),
        int(masker.window),
        int(masker.start_count),
        screen_length,
        float(masker.threshold * masker.xdrop),
        logs - masker.threshold,
        chance,
        window_counts,
        run_counts,
        np.empty(masker.window + 1, np.int64),
        np.empty(masker.window + 1),
    )
    whole_logs = np.rint(logs * _UNIT).astype(np.int64)
    needed = np.ceil((chance + masker.threshold * np.arange(len(chance))) * _UNIT).astype(np.int64)
    ring = np.empty(2 << masker.window.bit_length(), np.uint32)
    # Room for the most regions there could be, of which only the part that is used takes memory.
    letters = int((sequences.offsets[numbers + 1] - sequences.offsets[numbers]).sum())
    rows = np.empty((2 * (letters // masker.kmer + len(numbers)), 3), np.int64)
    count = _scan_each(*sequences, numbers, start, stop, search, (whole_logs, needed), ring, rows)
    return Regions(rows[:count].copy())


@kernel
def count_bases(letters: Bytes) -> tuple[int, int]:
    """How many are G or C, and how many are any of the four."""
    strong = bases = 0
    for position in range(len(letters)):
        upper = np.uint8(letters[position] & 0xDF)  # comparisons vectorise, unlike a table
        is_strong = bool((upper == _C) | (upper == _G))
        strong += is_strong
        bases += is_strong | bool((upper == _A) | (upper == _T) | (upper == _U))
    return strong, bases


@kernel
def _scan_each(
    letters: Bytes,
    offsets: Ints,
    numbers: Ints,
    start: int,
    stop: int,
    search: Search,
    sums: tuple[Ints, Ints],
    ring: Kmers,
    rows: Ints,
) -> int:
    count = 0
    for number in numbers:
        record = letters[offsets[number] : offsets[number + 1]]
        for step in (1, -1):
            strand = _Strand(record, 0 if step > 0 else len(record) - 1, step)
            cut = _scan(strand, start, stop, search, sums, ring, rows[:0]) if start else 0
            if cut < min(stop, len(record)):
                found = _scan(strand, cut, stop, search, sums, ring, rows[count:])
                for row in range(count, count + found):
                    rows[row, 0] = number
                    if step < 0:
                        rows[row, 1], rows[row, 2] = (
                            len(record) - rows[row, 2],
                            len(record) - rows[row, 1],
                        )
                count += found
    return count


@kernel
def _scan(
    strand: _Strand,
    start: int,
    stop: int,
    search: Search,
    sums: tuple[Ints, Ints],
    ring: Kmers,
    rows: Ints,
) -> int:
    """List and count the regions from the cut at `start` to the first cut from `stop` on.

    With no `rows`, only find the first cut from `start` on, giving up at `stop`.
    """
    k, window, counts = search.kmer, search.window, search.window_counts
    whole_logs, needed = sums
    broken, lap, memory = len(counts) - 1, len(ring) // 2, window + k
    first = max(0, start - memory - window - k)
    kmer = bases = total = calm = count = 0
    run = (0, 0)  # the positions whose k-mers `search.run_counts` holds
    open_start = open_end = -1
    position, result = first, len(strand.letters)
    while position < len(strand.letters):
        code = BASE_CODES[strand.letters[np.uint64(strand.origin + strand.step * position)]]
        kmer, bases = (kmer << 2 | code & 3) & broken - 1, bases + 1 if code < 4 else 0
        # Each k-mer is kept twice, so that any window is one slice.
        at, size = position & lap - 1, min(window, position - first + 1)
        if position - first >= window:
            leaving = ring[np.uint64(at + lap - window)]
            total -= whole_logs[counts[leaving]]
            counts[leaving] -= leaving != broken
        entering = np.uint64(kmer if bases >= k else broken)
        ring[np.uint64(at)] = ring[np.uint64(at + lap)] = entering
        counts[entering] += bases >= k
        total += whole_logs[counts[entering]]
        is_high = total > needed[np.uint64(size)]
        calm = 0 if is_high else calm + 1
        position += 1
        if position > (stop if len(rows) else start) and (
            calm > memory or position > stop > 0 == len(rows)
        ):
            result = position - 1
            break
        if counts[entering] < search.start_count or not len(rows) or position <= start - memory:
            continue
        kmers = ring[at + lap + 1 - size : at + lap + 1]
        window_start = position - size
        if (
            is_high
            and open_end == position - 1
            and open_start < window_start
            and _extends(search, entering, size)
        ):
            found, run = 0, (run[0], position)
        else:
            _forget(search, ring, run, position)
            found, low, high = find_start(search, kmers)
            run = (window_start + low, window_start + high)
        if found >= 0:
            letter = max(0, window_start + found - k + 1)
            if letter < open_end:
                open_start = min(open_start, letter)
            else:
                open_start, count = letter, count + 1
            open_end = position
            rows[count - 1, 1], rows[count - 1, 2] = open_start, open_end
    _forget(search, ring, run, position)
    forget_run(
        counts,
        ring[(position - 1 & lap - 1) + lap + 1 - min(window, position - first) :][
            : min(window, position - first)
        ],
    )
    return count if len(rows) else result


@inlined
def _extends(search: Search, kmer: np.uint64, size: int) -> bool:
    """Whether the latest run gains by this k-mer, which it then counts."""
    count = min(search.run_counts[kmer] + 1, len(search.gains) - 1)
    gains = search.gains[count] - (search.chance[size] - search.chance[size - 1]) >= 0
    if gains:
        search.run_counts[kmer] = count
    return bool(gains)


@inlined
def _forget(search: Search, ring: Kmers, run: tuple[int, int], position: int) -> None:
    lap = len(ring) // 2
    if position - run[0] >= lap and run[1] > run[0]:  # its k-mers have left the ring
        fill(search.run_counts, 0)
    else:
        forget_run(search.run_counts, ring[run[0] & lap - 1 :][: run[1] - run[0]])
