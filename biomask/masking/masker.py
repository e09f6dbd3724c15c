"""What every masker offers, and how its kernel is run over pieces of work."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from biomask.errors import BiomaskError
from biomask.masking.intervals import Intervals, joined, runs_of
from biomask.masking.pieces import Piece, pieces_of
from biomask.molecule import Molecule, is_clear, lone_evidence, molecule_for, named_molecule
from biomask.parallel import run_all
from biomask.sequences import Flags, SequenceLike, Sequences, as_array, describe, letters_of

Task = Callable[[], Intervals]


@dataclass(frozen=True)
class Masker(ABC):
    """A method with its parameters. Maskers are immutable, picklable and thread-safe."""

    name: ClassVar[str]
    only_for: ClassVar[Molecule | None] = None

    def intervals(
        self, sequence: SequenceLike, *, molecule: str | None = None, threads: int | None = None
    ) -> list[tuple[int, int]]:
        """The masked regions as sorted (start, end) pairs, from 0 and with the end excluded.

        A sequence that could be either kind, such as poly-A, is taken as the kind that the
        method is for.
        """
        sequences, kind = self._lone(sequence, molecule)
        _, starts, ends = self.find(sequences, kind, threads).T.tolist()
        return list(zip(starts, ends, strict=True))

    @cached_property
    def description(self) -> str:
        """The method and its parameters, such as "dust window=64 level=20 linker=1"."""
        settings = (f"{name}={value}" for name, value in asdict(self).items() if value is not None)
        return " ".join([self.name, *settings])

    def fits(self, molecule: Molecule) -> bool:
        return self.only_for in (None, molecule)

    def check_fits(self, molecule: Molecule, subject: str) -> None:
        if not self.fits(molecule):
            usual = "seg" if molecule is Molecule.PROTEIN else "dust"
            raise BiomaskError(
                f"{subject} is a {molecule} sequence, and {self.name} masks {self.only_for}s: "
                f"use {usual}, tantan or entropy, or set the molecule if it is misjudged"
            )

    def find(self, sequences: Sequences, molecule: Molecule, threads: int | None) -> Intervals:
        """Mask many sequences of one kind."""
        return self.combine(run_all(self.tasks(sequences, molecule, threads), threads))

    def tasks(self, sequences: Sequences, molecule: Molecule, threads: int | None) -> list[Task]:
        """Independent shares of the work, whose results go to `combine` in order."""
        pieces = pieces_of(sequences, self.context)
        return [partial(self._mask_piece, piece, molecule) for piece in pieces]

    def combine(self, results: Sequence[Intervals]) -> Intervals:
        return results[0] if len(results) == 1 else joined(np.concatenate(results))

    @property
    @abstractmethod
    def context(self) -> int | None:
        """How far away a letter can affect another's masking; `None` if there is no bound."""

    @abstractmethod
    def _flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        """Whether each letter is masked."""

    def _mask_piece(self, piece: Piece, molecule: Molecule) -> Intervals:
        flags = piece.trim(self._flags(piece.sequences, molecule))
        offsets = piece.sequences.offsets if piece.own is None else np.array((0, len(flags)))
        intervals = runs_of(flags, offsets)
        if piece.first or piece.start:
            intervals += (piece.first, piece.start, piece.start)
        return intervals

    def _lone(self, sequence: SequenceLike, molecule: str | None) -> tuple[Sequences, Molecule]:
        letters = as_array(letters_of(sequence))
        kind = named_molecule(molecule)
        if kind is None:
            evidence = lone_evidence(sequence, letters)
            kind = (not is_clear(evidence) and self.only_for) or molecule_for(evidence)
        self.check_fits(kind, describe(sequence))
        return Sequences.single(letters), kind
