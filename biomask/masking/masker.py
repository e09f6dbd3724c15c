"""What every masker offers. Nothing here loads NumPy until it is asked to mask."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from biomask.core.errors import BiomaskError, ParameterError, check_range
from biomask.core.molecule import Molecule
from biomask.masking.parameters import check_parameters, parameters_of

if TYPE_CHECKING:
    from biomask.core.batches import Batch
    from biomask.core.regions import Regions
    from biomask.core.sequences import Bytes, Flags, SequenceLike, Sequences

Task = Callable[[], "Regions"]
PART_SEPARATOR = " | "
_MOST_PARTS = 32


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
        return Union((self,), min_length)

    def __or__(self, other: Masker) -> Masker:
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


@dataclass(frozen=True)
class Union(Masker):
    """What any of `members` masks, less the regions under `min_length` letters."""

    members: tuple[Masker, ...]
    min_length: int = 1

    def __post_init__(self) -> None:
        check_range("min_length", self.min_length, 1, whole=True)
        if len(self.members) == 1:  # only shortening, so the parts stay in view
            [inner] = self.members
            object.__setattr__(self, "members", inner.parts)
            object.__setattr__(self, "min_length", max(self.min_length, inner.least_length))
        if len(self.members) > _MOST_PARTS:
            raise ParameterError(f"a union takes at most {_MOST_PARTS} methods and region files")

    @property
    def name(self) -> str:  # type: ignore[override]
        return ",".join(part.name for part in self.members)

    @property
    def only_for(self) -> Molecule | None:  # type: ignore[override]
        kinds = {part.only_for for part in self.members} - {None}
        return kinds.pop() if len(kinds) == 1 else None

    @property
    def reads_case(self) -> bool:  # type: ignore[override]
        return any(part.reads_case for part in self.members)

    @property
    def needs_fitting(self) -> bool:  # type: ignore[override]
        return any(part.needs_fitting for part in self.members)

    @property
    def varies_by_record(self) -> bool:  # type: ignore[override]
        return any(part.varies_by_record for part in self.members)

    @cached_property
    def description(self) -> str:
        shortest = f" min_length={self.min_length}" if self.min_length > 1 else ""
        inner = (part.description.replace(PART_SEPARATOR, " + ") for part in self.members)
        return PART_SEPARATOR.join(text + shortest for text in inner)

    @property
    def parts(self) -> tuple[Masker, ...]:
        return self.members

    @property
    def least_length(self) -> int:
        return self.min_length

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(file for part in self.members for file in part.files)

    @property
    def ids(self) -> frozenset[str]:
        return frozenset().union(*(part.ids for part in self.members))

    def with_parts(self, change: Callable[[Masker], Masker]) -> Masker:
        parts = (part.with_parts(change) for part in self.members)
        return replace(self, members=tuple(dict.fromkeys(parts)))

    def suited_to(self, molecule: Molecule) -> Masker:
        # With a method for each kind, as in seg,dust, each record gets its own.
        has_own = any(part.only_for is molecule for part in self.members)
        wanted = (x for x in self.members if not has_own or x.only_for in (None, molecule))
        return replace(self, members=tuple(dict.fromkeys(x.suited_to(molecule) for x in wanted)))

    def for_record(self, letters: Bytes) -> Masker:
        return replace(self, members=tuple(part.for_record(letters) for part in self.members))

    def plan(self, batch: Batch, threads: int | None) -> Plan:
        from biomask.masking.running import Work

        work = Work.on(batch, self, threads)
        return Plan(work.tasks, lambda results: work.finish(results).regions)
