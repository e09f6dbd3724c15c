"""An alignment's gaps: taken out before any method runs, and put back into its result."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biomask.core.jit import kernel
from biomask.core.sequences import Bytes, Ints, Sequences, read_only

_DASH, _DOT = b"-."


class Gaps(NamedTuple):
    """Where a run of letters has gaps. With none, every step returns what it was given."""

    columns: Ints

    @classmethod
    def of(cls, letters: Bytes) -> "Gaps":
        if not _has_gaps(letters):
            return NO_GAPS
        return cls(np.flatnonzero((letters == _DASH) | (letters == _DOT)))

    def removed_from(self, letters: Bytes) -> Bytes:
        return read_only(np.delete(letters, self.columns)) if len(self.columns) else letters

    def removed_from_each(self, sequences: Sequences) -> Sequences:
        if not len(self.columns):
            return sequences
        return Sequences(
            self.removed_from(sequences.letters), self.letters_before(sequences.offsets)
        )

    def letters_before(self, columns: Ints) -> Ints:
        return columns - np.searchsorted(self.columns, columns) if len(self.columns) else columns

    def columns_of(self, positions: Ints) -> Ints:
        """Where the letters at these ungapped positions lie."""
        letters_before_gap = self.columns - np.arange(len(self.columns))
        return positions + np.searchsorted(letters_before_gap, positions, "right")

    def spread(self, per_letter: NDArray[Any]) -> NDArray[Any]:
        """A value a column, NaN at the gaps."""
        if not len(self.columns):
            return per_letter
        return np.insert(per_letter, self.letters_before(self.columns), np.nan)


NO_GAPS = Gaps(np.empty(0, np.int64))


@kernel
def _has_gaps(letters: Bytes) -> bool:
    found = False
    for position in range(len(letters)):
        found |= bool((letters[position] == _DASH) | (letters[position] == _DOT))
    return found
