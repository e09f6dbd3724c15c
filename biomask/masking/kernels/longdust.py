"""longdust (Li and Li 2025): sliding its window along each strand, and sharing that out.

A run of k-mers scores the sum of ln c! over their counts c, less a threshold for each and less
what chance gives. At each k-mer the scan looks for the start of a high-scoring run that ends
there. It remembers earlier regions only while the whole window scores above 0. So a record can be
cut wherever a window's worth of windows has not, and the result does not depend on the cuts.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from biomask.core.jit import fill, inlined, kernel
from biomask.core.regions import Regions
from biomask.core.sequences import Bytes, Ints, Sequences
from biomask.masking import pieces
from biomask.masking.kernels.longdust_chance import tables_for
from biomask.masking.kernels.longdust_search import Kmers, Search, find_start, forget_run
from biomask.masking.kernels.longdust_window import (
    Strand,
    Window,
    cursor_at,
    kmers_in,
    new_window,
    slide,
)
from biomask.masking.methods.longdust import Longdust

_A, _C, _G, _T, _U = b"ACGTU"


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
    window = new_window(masker.kmer, masker.window, masker.threshold, logs, chance)
    search = Search(
        int(masker.start_count),
        screen_length,
        float(masker.threshold * masker.xdrop),
        logs - masker.threshold,
        chance,
        window.counts,
        np.zeros_like(window.counts),
        np.empty(masker.window + 1, np.int64),
        np.empty(masker.window + 1),
    )
    # Room for the most regions there could be, of which only the part that is used takes memory.
    letters = int((sequences.offsets[numbers + 1] - sequences.offsets[numbers]).sum())
    rows = np.empty((2 * (letters // masker.kmer + len(numbers)), 3), np.int64)
    count = _scan_each(*sequences, numbers, start, stop, window, search, rows)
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
    window: Window,
    search: Search,
    rows: Ints,
) -> int:
    count = 0
    for number in numbers:
        record = letters[offsets[number] : offsets[number + 1]]
        for step in (1, -1):
            strand = Strand(record, 0 if step > 0 else len(record) - 1, step)
            cut = _first_cut(strand, start, stop, window) if start else 0
            if cut < min(stop, len(record)):
                found = rows[count:][: _scan(strand, cut, stop, window, search, rows[count:])]
                for row in range(len(found)):
                    found[row, 0], first, end = number, found[row, 1], found[row, 2]
                    if step < 0:
                        found[row, 1], found[row, 2] = len(record) - end, len(record) - first
                count += len(found)
    return count


@kernel
def _first_cut(strand: Strand, start: int, stop: int, window: Window) -> int:
    """The first place from `start` at which nothing earlier is remembered, or else `stop`."""
    memory = window.length + window.kmer
    cursor = cursor_at(max(0, start - 2 * memory))
    while cursor.position < min(stop, len(strand.letters)):
        cursor = slide(strand, window, cursor)
        if cursor.position > start and cursor.calm > memory:
            stop = cursor.position - 1
    forget_run(window.counts, kmers_in(window, cursor))
    return stop


@kernel
def _scan(strand: Strand, cut: int, stop: int, window: Window, search: Search, rows: Ints) -> int:
    """List and count the regions from `cut` to the first cut from `stop` on."""
    memory = window.length + window.kmer
    cursor = cursor_at(max(0, cut - 2 * memory))
    run = (0, 0)  # the positions whose k-mers `search.run_counts` holds
    count, open_start, open_end, last = 0, -1, -1, min(stop, len(strand.letters))
    while cursor.position < len(strand.letters):
        cursor = slide(strand, window, cursor)
        # Most k-mers are rare. A loop of their own keeps its values in registers.
        while window.counts[cursor.newest] < search.start_count and cursor.position < last:
            cursor = slide(strand, window, cursor)
        end = cursor.position
        if end > stop and cursor.calm > memory:
            break
        if window.counts[cursor.newest] < search.start_count or end <= cut - memory:
            continue
        first = end - cursor.size
        is_open = not cursor.calm and open_end == end - 1 and open_start < first
        if is_open and _extends(search, cursor.newest, cursor.size):
            found, run = 0, (run[0], end)
        else:
            _forget(search, window.ring, run, end)
            found, low, high = find_start(search, kmers_in(window, cursor))
            run = (first + low, first + high)
        if found >= 0:
            letter = max(0, first + found - window.kmer + 1)
            if letter < open_end:
                open_start = min(open_start, letter)
            else:
                open_start, count = letter, count + 1
            open_end = end
            rows[count - 1, 1], rows[count - 1, 2] = open_start, open_end
    _forget(search, window.ring, run, cursor.position)
    forget_run(window.counts, kmers_in(window, cursor))
    return count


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
    elif run[1] > run[0]:
        forget_run(search.run_counts, ring[run[0] & lap - 1 :][: run[1] - run[0]])
