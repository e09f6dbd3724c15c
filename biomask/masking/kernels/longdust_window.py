"""longdust's sliding window: its k-mers, their counts, and whether all of it scores above 0."""

from typing import NamedTuple

import numpy as np

from biomask.core.jit import inlined
from biomask.core.sequences import BASE_CODES, Bytes, Floats, Ints
from biomask.masking.kernels.longdust_search import Counts, Kmers

_UNIT = 1 << 36  # the window's sum is in fixed point, so that it is the same wherever a scan began


class Strand(NamedTuple):
    """A record read in one direction. Complementing it would only rename the k-mers."""

    letters: Bytes
    origin: int
    step: int


class Window(NamedTuple):
    kmer: int
    length: int
    logs: Ints  # ln c, by count
    needed: Ints  # the sum of ln c! that scores 0, by the number of k-mers
    counts: Counts
    ring: Kmers  # holds each k-mer twice, so that any window is one slice


class Cursor(NamedTuple):
    position: int  # of the next letter
    size: int  # k-mers in the window
    recent: int  # the latest letters, two bits each
    bases: int  # how many of those in a row are bases
    newest: np.uint64  # k-mer
    total: int  # the sum of ln c!
    calm: int  # how many windows in a row have not scored above 0


def new_window(kmer: int, length: int, threshold: float, logs: Floats, chance: Floats) -> Window:
    needed = chance + threshold * np.arange(len(chance))
    return Window(
        int(kmer),
        int(length),
        np.rint(logs * _UNIT).astype(np.int64),
        np.ceil(needed * _UNIT).astype(np.int64),
        np.zeros(4**kmer + 1, np.uint16),
        np.empty(2 << int(length).bit_length(), np.uint32),
    )


@inlined
def cursor_at(position: int) -> Cursor:
    return Cursor(position, 0, 0, 0, np.uint64(0), 0, 0)


@inlined
def slide(strand: Strand, window: Window, cursor: Cursor) -> Cursor:
    """Take in one letter."""
    counts, ring, total = window.counts, window.ring, cursor.total
    broken, lap = len(counts) - 1, len(ring) // 2
    at = cursor.position & lap - 1
    if cursor.size == window.length:
        oldest = ring[np.uint64(at + lap - window.length)]
        total -= window.logs[counts[oldest]]
        counts[oldest] -= oldest != broken
    code = BASE_CODES[strand.letters[np.uint64(strand.origin + strand.step * cursor.position)]]
    recent = (cursor.recent << 2 | code & 3) & broken - 1
    bases = cursor.bases + 1 if code < 4 else 0
    newest = np.uint64(recent if bases >= window.kmer else broken)
    ring[np.uint64(at)] = ring[np.uint64(at + lap)] = newest
    counts[newest] += bases >= window.kmer
    total += window.logs[counts[newest]]
    size = min(cursor.size + 1, window.length)
    calm = 0 if total > window.needed[np.uint64(size)] else cursor.calm + 1
    return Cursor(cursor.position + 1, size, recent, bases, newest, total, calm)


@inlined
def kmers_in(window: Window, cursor: Cursor) -> Kmers:
    lap = len(window.ring) // 2
    stop = (cursor.position - 1 & lap - 1) + lap + 1
    return window.ring[stop - cursor.size : stop]
