"""Several maskers as one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from biomask.core.batches import Batch
from biomask.core.errors import ParameterError, check_range
from biomask.core.molecule import Molecule
from biomask.core.sequences import Bytes
from biomask.masking.masker import Masker, Plan
from biomask.masking.running import PART_SEPARATOR, Work

_MOST_PARTS = 32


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
        work = Work.on(batch, self, threads)
        return Plan(work.tasks, lambda results: work.finish(results).regions)
