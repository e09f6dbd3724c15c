"""Masking by a vote of low-entropy windows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from biomask.core.errors import BiomaskError, ParameterError
from biomask.core.molecule import Molecule
from biomask.masking.masker import Masker, Method, Task
from biomask.masking.parameters import documented, parameter

if TYPE_CHECKING:
    from biomask.core.batches import Batch
    from biomask.core.sequences import SequenceLike, Sequences

from biomask.core.molecule import named_molecule


class Statistics(NamedTuple):
    mean: float
    deviation: float
    cutoff: float


@documented
@dataclass(frozen=True)
class Entropy(Method):
    """A simplification of SEG, for DNA and protein: windows of low entropy vote to mask.

    Entropy is scaled to run from 0 to 1. From the post "Quick n' Dirty Protein/DNA Low-Complexity
    Masking Implementation" (2017).

    Examples:
        >>> biomask.Entropy(cutoff=0.5).intervals("A" * 500)
        [(0, 500)]
    """

    window: int = parameter(12, 2, 1000, "Window length, in letters.")
    cutoff: float | Literal["record", "pooled"] = parameter(
        "record",
        0.0,
        1.0,
        "Lower entropy is low: a number, or the mean less one deviation, by record or pooled.",
        words=("record", "pooled"),
    )
    vote: float = parameter(0.25, 0.0, 1.0, "The share of a letter's windows to exceed.")

    name = "entropy"

    def fit(self, records: Iterable[SequenceLike], *, molecule: str | None = None) -> Self:
        """Pool the cutoff over many sequences, which suits short ones.

        Args:
            records: Sequences of one kind.
            molecule: "dna" or "protein", if the usual judgement is wrong.

        Returns:
            A masker whose cutoff is a number.

        Examples:
            >>> round(biomask.Entropy(window=4).fit(["AAAACGT", "GATTACA"]).cutoff, 2)
            0.33
        """
        from biomask.core.batches import batches_of, entry_of
        from biomask.masking.kernels.entropy import pooled_cutoffs

        batches = batches_of(map(entry_of, records), named_molecule(molecule))
        cutoffs = pooled_cutoffs(batches, self.window, None)
        if len(cutoffs) > 1:
            raise BiomaskError("the records mix nucleotides and proteins; fit each kind apart")
        if not cutoffs:
            raise BiomaskError("there are no records to fit a cutoff to")
        return replace(self, cutoff=cutoffs.popitem()[1])

    def statistics(
        self, sequence: SequenceLike, *, molecule: str | None = None, threads: int | None = None
    ) -> Statistics:
        """Summarise the entropy of one sequence's windows.

        Args:
            sequence: A `SeqRecord`, `Seq`, `str` or `bytes`.
            molecule: "dna" or "protein", if the usual judgement is wrong.
            threads: For a long sequence; by default all usable cores.

        Returns:
            The `mean`, the standard `deviation`, and the `cutoff` that this masker gives it.

        Examples:
            >>> biomask.Entropy(window=4).statistics("ACGTACGT")
            Statistics(mean=1.0, deviation=0.0, cutoff=1.0)
        """
        from biomask.core.batches import Batch
        from biomask.masking.kernels.entropy import statistics

        mean, deviation, cutoff = statistics(
            Batch.of(sequence, molecule, None), self.window, threads
        )
        return Statistics(mean, deviation, cutoff if isinstance(self.cutoff, str) else self.cutoff)

    @property
    def needs_fitting(self) -> bool:  # type: ignore[override]
        return self.cutoff == "pooled"

    def fitted_to(self, batches: Iterable[Batch], threads: int | None) -> Masker:
        from biomask.masking.choosing import ByMolecule
        from biomask.masking.kernels.entropy import pooled_cutoffs

        cutoffs = dict.fromkeys(Molecule, 0.0) | pooled_cutoffs(batches, self.window, threads)
        return ByMolecule(tuple((kind, replace(self, cutoff=x)) for kind, x in cutoffs.items()))

    @property
    def context(self) -> int:
        return self.window - 1

    def tasks(self, sequences: Sequences, molecule: Molecule, threads: int | None) -> list[Task]:
        from biomask.masking.kernels.entropy import tasks

        if self.cutoff == "pooled":
            raise ParameterError("a pooled cutoff needs a first pass: use Entropy().fit(records)")
        cutoff = None if isinstance(self.cutoff, str) else self.cutoff
        return tasks(sequences, molecule, self.window, cutoff, self.vote, threads)
