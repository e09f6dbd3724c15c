"""Soft and hard masks: regions applied to letters."""

import functools
import string
from dataclasses import dataclass

import numpy as np

from biomask.core.batches import Batch
from biomask.core.errors import check_usage
from biomask.core.molecule import Molecule
from biomask.core.regions import Regions
from biomask.core.sequences import GAPS_AND_STOPS, Bytes, Sequences, read_only

_LOWER_CASE = np.array(list(bytes(range(256)).lower()), np.uint8)
_UPPER_CASE = np.array(list(bytes(range(256)).upper()), np.uint8)
_HARD_MASK_CHARS = {Molecule.NUCLEOTIDE: "N", Molecule.PROTEIN: "X"}
_ALLOWED_CHARS = {None, *string.ascii_letters, *GAPS_AND_STOPS.decode()}


@dataclass(frozen=True)
class Style:
    """How a mask is written. A hard one never replaces gaps and stops."""

    soft: bool = False
    char: str | None = None
    reset_case: bool = False
    follows_case: bool = False  # whether `char` takes the case of the letter that it replaces

    def __post_init__(self) -> None:
        check_usage(
            (self.soft and self.char, "--char is for a hard mask; leave out --soft or --char"),
            (
                self.char not in _ALLOWED_CHARS,
                f"char must be one letter, or one of * - . and not {self.char!r}",
            ),
        )

    def apply(self, batch: Batch, regions: Regions) -> Sequences:
        """The masked letters. A chromosome that a reader built up is masked where it lies."""
        letters, offsets = batch.sequences
        try:
            masked = letters.view()
            masked.flags.writeable = True
        except ValueError:  # they belong to a `bytes`
            masked = letters.copy()
        if self.reset_case or (self.soft and batch.is_lower_case):
            Regions.of([(0, len(masked))]).paint(masked, offsets, _UPPER_CASE)
        char = self.char or _HARD_MASK_CHARS[batch.molecule]
        table = _LOWER_CASE if self.soft else _replacements(char, self.follows_case)
        regions.paint(masked, offsets, table)
        return Sequences(read_only(masked), offsets)


@functools.cache
def _replacements(char: str, follows_case: bool) -> Bytes:
    table = np.full(256, ord(char.upper() if follows_case else char), np.uint8)
    if follows_case:
        table[ord("a") :] = ord(char.lower())
    table[list(GAPS_AND_STOPS)] = list(GAPS_AND_STOPS)
    return table
