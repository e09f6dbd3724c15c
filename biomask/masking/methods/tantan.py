"""tantan."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from biomask.core.errors import BiomaskError, check_usage
from biomask.core.molecule import Molecule
from biomask.masking.masker import Method
from biomask.masking.parameters import documented, parameter

if TYPE_CHECKING:
    from biomask.core.sequences import Flags, Floats, SequenceLike, Sequences

_USUAL_PERIODS = {Molecule.NUCLEOTIDE: 100, Molecule.PROTEIN: 50}
_RAREST_GAPPED_PERIOD = 1e-100  # any rarer, and reaching it through a gap could overflow


@documented
@dataclass(frozen=True)
class Tantan(Method):
    """tantan: a hidden Markov model of inexact tandem repeats, which SEG and DUST often miss.

    Frith (2011), Nucleic Acids Research 39:e23.

    Examples:
        >>> biomask.Tantan(gap_open=3, gap_extend=2).intervals("GATTACA" * 9)
        [(7, 63)]
    """

    repeat_start: float = parameter(
        0.005, 0.0, 0.99, "The chance that a repeat starts at a letter."
    )
    repeat_end: float = parameter(0.05, 0.001, 1.0, "The chance that it ends.")
    max_period: int | None = parameter(
        None, 1, 1000, "The longest period.", unset="100, or 50 in proteins"
    )
    decay: float = parameter(0.9, 0.01, 1.0, "Each period's weight over the one before.")
    threshold: float = parameter(0.5, 0.0, 1.0, "The repeat probability at which to mask.")
    gap_open: int | None = parameter(None, 0, 100, "The cost of a gap.", unset="0")
    gap_extend: int | None = parameter(
        None, 1, 100, "The cost of each letter of a gap.", unset="no gaps"
    )
    match: int | None = parameter(None, 1, 20, "The score of equal bases.", unset="1")
    mismatch: int | None = parameter(None, 1, 20, "The cost of unequal bases.", unset="1")

    name = "tantan"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_usage(
            (self.gap_open is not None and not self.gap_extend, "gap_open needs gap_extend"),
            (
                (self.match or 1) >= 3 * (self.mismatch or 1),
                "match must be under three times mismatch, or chance would score as a repeat",
            ),
            (
                self.gap_extend and self.decay ** (self.max_period or 100) < _RAREST_GAPPED_PERIOD,
                "with gaps, decay to the power of max_period must be at least 1e-100",
            ),
        )

    def probabilities(
        self, sequence: SequenceLike, *, molecule: str | None = None, threads: int | None = None
    ) -> Floats:
        """Find how likely each letter is to lie in a repeat.

        Args:
            sequence: A `SeqRecord`, `Seq`, `str` or `bytes`.
            molecule: "dna" or "protein", if the usual judgement is wrong.
            threads: For a long sequence; by default all usable cores.

        Returns:
            An array of probabilities, NaN at an alignment's gaps.

        Examples:
            >>> float(biomask.Tantan().probabilities("CAG" * 20)[30].round(2))
            1.0
        """
        from biomask.core.batches import Batch
        from biomask.masking.kernels.tantan import probabilities_along

        batch = Batch.of(sequence, molecule, self.only_for)
        return probabilities_along(self.suited_to(batch.molecule), batch, threads)

    @property
    def only_for(self) -> Molecule | None:  # type: ignore[override]
        return Molecule.NUCLEOTIDE if self.match or self.mismatch else None

    def suited_to(self, molecule: Molecule) -> Tantan:
        if self.only_for not in (None, molecule):
            raise BiomaskError("match and mismatch are for nucleotides; proteins use BLOSUM62")
        return self if self.max_period else replace(self, max_period=_USUAL_PERIODS[molecule])

    @property
    def context(self) -> int:
        # The model forgets distant letters: at the defaults, to within 1e-12 after 4000.
        return max(4000, 40 * (self.max_period or 0), round(200 / self.repeat_end))

    def flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        from biomask.masking.kernels.tantan import probabilities

        return probabilities(self, sequences, molecule) >= self.threshold
