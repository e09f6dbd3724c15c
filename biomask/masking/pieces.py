"""Cutting sequences into pieces of work that fit the cache and spread over threads."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from biomask.core.molecule import Molecule
from biomask.core.regions import Regions
from biomask.core.sequences import Flags, Sequences

PIECE_LETTERS = 1 << 19

# glibc hands freed memory back to the system, so each piece would fault its scratch arrays in
# anew, until a block this large has been freed once. The block itself is never touched.
np.empty(31 << 20, np.uint8)


class Piece(NamedTuple):
    """Several whole sequences, or a stretch of a long one with context on both sides."""

    sequences: Sequences
    first: int  # the number of the first sequence
    start: int = 0  # where the stretch starts in its sequence
    own: slice | None = None  # the stretch without its context

    def trim(self, per_letter: np.ndarray) -> np.ndarray:
        return per_letter if self.own is None else per_letter[self.own]

    def task(
        self, flags_of: Callable[[Sequences, Molecule], Flags], molecule: Molecule
    ) -> Callable[[], Regions]:
        """The work of finding this piece's regions, in the positions of its batch."""

        def find() -> Regions:
            flags = self.trim(flags_of(self.sequences, molecule))
            offsets = self.sequences.offsets if self.own is None else np.array((0, len(flags)))
            regions = Regions.runs_of(flags, offsets)
            if self.first or self.start:
                regions.rows[:] += (self.first, self.start, self.start)
            return regions

        return find


def pieces_of(sequences: Sequences, context: int | None) -> Iterator[Piece]:
    """With a `context` of `None`, no sequence is cut.

    A sequence is cut at the same places whatever surrounds it and however many threads run.
    """
    letters, offsets = sequences
    if len(letters) <= PIECE_LETTERS:
        yield Piece(sequences, 0)
        return
    first = 0
    while first < len(offsets) - 1:
        stop = int(np.searchsorted(offsets, offsets[first] + PIECE_LETTERS, "right")) - 1
        if stop > first or context is None:
            stop = max(stop, first + 1)
            yield Piece(sequences.select(first, stop), first)
            first = stop
            continue
        long = letters[offsets[first] : offsets[first + 1]]
        for start in range(0, len(long), PIECE_LETTERS):
            before = min(context, start)
            stretch = Sequences.single(long[start - before : start + PIECE_LETTERS + context])
            yield Piece(stretch, first, start, slice(before, before + PIECE_LETTERS))
        first += 1
