"""What every masker offers. Nothing here loads NumPy until it is asked to mask."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from biomask.core.errors import BiomaskError
from biomask.core.molecule import Molecule
from biomask.masking.parameters import check_parameters, parameters_of

if TYPE_CHECKING:
    from biomask.core.batches import Batch
    from biomask.core.regions import Regions
    from biomask.core.sequences import Bytes, Flags, SequenceLike, Sequences

Task = Callable[[], "Regions"]


class Plan(NamedTuple):
    """Independent shares of the work on a batch, and how their results, in order, become one."""

    tasks: Sequence[Task]
    combine: Callable[[Sequence[Regions]], Regions]


@dataclass(frozen=True)
class Masker(ABC):
    """A way to find regions. Maskers are immutable, picklable and thread-safe.

    `first | second` masks what either does, in one pass.

    Examples:
        >>> (biomask.Dust() | biomask.Tantan()).name
        'dust,tantan'
    """

    name: ClassVar[str]
    only_for: ClassVar[Molecule | None] = None
    reads_case: ClassVar[bool] = False
    needs_fitting: ClassVar[bool] = False
    varies_by_record: ClassVar[bool] = False
    shortest_own_record: ClassVar[int] = 0  # that can get parameters of its own

    def __post_init__(self) -> None:
        check_parameters(self)

    def intervals(
        self, sequence: SequenceLike, *, molecule: str | None = None, threads: int | None = None
    ) -> list[tuple[int, int]]:
        """Find the regions to mask.

        Args:
            sequence: A `SeqRecord`, `Seq`, `str` or `bytes`.
            molecule: "dna" or "protein". A sequence that could be either, such as poly-A, is by
                default taken as the kind that the method is for.
            threads: For a long sequence; by default all usable cores.

        Returns:
            Sorted (start, end) pairs, counted from 0 with the end excluded.

        Examples:
            >>> biomask.Dust().intervals("ACGTCAGTAAAAAAAAAACGTCAGTC")
            [(8, 18)]
        """
        from biomask.masking.running import mask_alone

        return list(mask_alone(sequence, self, molecule, threads).regions)

    def intervals_of_each(
        self,
        sequences: Iterable[SequenceLike],
        *,
        molecule: str | None = None,
        threads: int | None = None,
    ) -> Iterator[list[tuple[int, int]]]:
        """Find the regions of many sequences, lazily, and far faster than in a loop.

        Args:
            sequences: Records, `Seq`, `str` or `bytes`.
            molecule: As for `intervals`.
            threads: By default all usable cores.

        Returns:
            What `intervals` gives for each sequence, in order.

        Examples:
            >>> list(biomask.Dust().intervals_of_each(["GATTACA", "CAAAAAAAAG"]))
            [[], [(1, 9)]]
        """
        from biomask.masking.many import intervals_of_each

        return intervals_of_each(sequences, self, molecule, threads)

    def at_least(self, min_length: int) -> Masker:
        """Drop short regions.

        Args:
            min_length: The fewest letters in a region that is kept, after any union.

        Returns:
            A new masker.

        Examples:
            >>> biomask.Dust().at_least(9).intervals("CAAAAAAAAG")
            []
        """
        from biomask.masking.union import Union

        return Union((self,), min_length)

    def __or__(self, other: Masker) -> Masker:
        from biomask.masking.union import Union

        if not isinstance(other, Masker):
            return NotImplemented
        sides = (x.parts if x.least_length == 1 else (x,) for x in (self, other))
        return Union(tuple(dict.fromkeys(part for side in sides for part in side)))

    @cached_property
    def description(self) -> str:
        """The method and its parameters, such as "dust window=64 level=20 linker=1"."""
        return " ".join([self.name, *(f"{k}={v}" for k, v in self.parameters.items())])

    @property
    def parameters(self) -> dict[str, object]:
        values = {name: getattr(self, name) for name in parameters_of(self)}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def parts(self) -> tuple[Masker, ...]:
        """What it is a union of."""
        return (self,)

    @property
    def least_length(self) -> int:
        return 1

    @property
    def files(self) -> tuple[Path, ...]:
        """What it was read from, which no output may replace."""
        return ()

    @property
    def ids(self) -> frozenset[str]:
        """The records that it names."""
        return frozenset()

    def with_parts(self, change: Callable[[Masker], Masker]) -> Masker:
        return change(self)

    def suited_to(self, molecule: Molecule) -> Masker:
        """With all settled that depends on the kind of molecule, or an error for the wrong one."""
        if self.only_for not in (None, molecule):
            usual = "seg" if molecule is Molecule.PROTEIN else "dust"
            raise BiomaskError(
                f"{self.name} masks {self.only_for}s: use {usual}, tantan or entropy, or set the "
                "molecule if it is misjudged"
            )
        return self

    def for_record(self, letters: Bytes) -> Masker:
        """With all settled that depends on the record, if it `varies_by_record`."""
        return self

    def fitted_to(self, batches: Iterable[Batch], threads: int | None) -> Masker:
        """After a first pass over the input, if it `needs_fitting`."""
        return self

    @abstractmethod
    def plan(self, batch: Batch, threads: int | None) -> Plan:
        """The work of finding a batch's regions."""


@dataclass(frozen=True)
class Method(Masker):
    """A masker that flags letters. Gaps, long records and threads are dealt with for it."""

    @property
    def context(self) -> int | None:
        """How far away a letter can affect another's masking; `None` if there is no bound."""
        return None

    def flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        """Whether each letter is masked. A method gives this, or else its own `tasks`."""
        raise NotImplementedError

    def tasks(self, sequences: Sequences, molecule: Molecule, threads: int | None) -> list[Task]:
        from biomask.masking.pieces import pieces_of

        return [x.task(self.flags, molecule) for x in pieces_of(sequences, self.context)]

    def combine(self, results: Sequence[Regions]) -> Regions:
        return results[0] if len(results) == 1 else results[0].concatenated(results).merged()

    def plan(self, batch: Batch, threads: int | None) -> Plan:
        tasks = self.tasks(batch.gaps.removed_from_each(batch.sequences), batch.molecule, threads)
        return Plan(tasks, lambda results: batch.in_columns(self.combine(results)))
