"""longdust."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from biomask.core.molecule import Molecule
from biomask.masking.masker import Method, Task
from biomask.masking.parameters import documented, parameter

if TYPE_CHECKING:
    from biomask.core.regions import Regions
    from biomask.core.sequences import Bytes, Sequences


@documented
@dataclass(frozen=True)
class Longdust(Method):
    """longdust: satellites and VNTRs whose unit is too long for DUST.

    A stretch is masked if its k-mers repeat more than chance allows. Li and Li (2025), "Finding
    low-complexity DNA sequences with longdust".

    Examples:
        >>> biomask.Longdust().intervals("GCATGACTTCGAATGCCTAGGATCCGTTAACGTCAGTC" * 20)
        [(0, 760)]
    """

    kmer: int = parameter(7, 2, 10, "The length of the k-mers.")
    window: int = parameter(5000, 16, 50_000, "The longest run that is scored, in k-mers.")
    threshold: float = parameter(0.6, 0.1, 10.0, "The score that each k-mer costs.")
    xdrop: int = parameter(50, 1, 50_000, "Stop extending after this many k-mers' cost.")
    start_count: int = parameter(3, 2, 1000, "How often a k-mer must occur to end a region.")
    gc: float | Literal["auto", "none"] = parameter(
        "auto",
        0.0,
        1.0,
        "The GC share to expect: a number, none, or auto for the record's own.",
        words=("auto", "none"),
    )

    name = "longdust"
    only_for = Molecule.NUCLEOTIDE
    shortest_own_record = 10_000  # bases; fewer say too little about the GC share

    def __post_init__(self) -> None:
        if self.gc is None:
            object.__setattr__(self, "gc", "none")
        super().__post_init__()

    @property
    def varies_by_record(self) -> bool:  # type: ignore[override]
        return self.gc == "auto"

    def for_record(self, letters: Bytes) -> Longdust:
        from biomask.masking.kernels.longdust import count_bases

        if self.gc != "auto":
            return self
        strong, bases = count_bases(letters)
        return replace(self, gc=strong / bases if bases >= self.shortest_own_record else "none")

    def tasks(self, sequences: Sequences, molecule: Molecule, threads: int | None) -> list[Task]:
        from biomask.masking.kernels.longdust import tasks

        return tasks(self, sequences)

    def combine(self, results: Sequence[Regions]) -> Regions:
        return results[0].concatenated(results).merged()
