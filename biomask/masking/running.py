"""Running a masker over batches, and what comes of it."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Self

import numpy as np

from biomask.core.batches import Batch
from biomask.core.case import AnyBatch
from biomask.core.errors import BiomaskError, warn
from biomask.core.molecule import Molecule
from biomask.core.parallel import run_all, run_in_order
from biomask.core.regions import FOUND_BY, NO_REGIONS, Regions
from biomask.core.sequences import Ints, SequenceLike
from biomask.masking.choosing import DEFAULT
from biomask.masking.masker import Masker, Plan, Task

PART_SEPARATOR = " | "
_NOTHING = Plan([], lambda _: NO_REGIONS)


@dataclass(frozen=True)
class Mask(Generic[AnyBatch]):
    """A batch's regions. Those of a union say which of its parts found them."""

    batch: AnyBatch
    masker: Masker
    regions: Regions
    by_part: Sequence[Regions]

    @property
    def found_by(self) -> Ints:
        return self.regions.attributes.get(FOUND_BY, np.ones(len(self.regions), np.int64))

    def masker_of(self, number: int) -> Masker:
        """With the parameters that one record got."""
        if not self.masker.varies_by_record:
            return self.masker
        return self.masker.for_record(self.batch.sequences.select(number, number + 1).letters)

    def descriptions(self) -> tuple[list[str], Ints]:
        """Texts for the methods and parameters that found regions, and each region's text."""
        numbers = self.regions.numbers * self.masker.varies_by_record
        cases, picks = np.unique(numbers << 32 | self.found_by, return_inverse=True)
        whole = functools.cache(lambda number: self.masker_of(number).description)
        return [parts_described(whole(x >> 32), x & 0xFFFFFFFF) for x in cases.tolist()], picks

    def names(self) -> tuple[list[str], Ints]:
        """As `descriptions`, without the parameters."""
        cases, picks = np.unique(self.found_by, return_inverse=True)
        names = [part.name for part in self.masker.parts]
        return [",".join(_picked(names, bits)) for bits in cases.tolist()], picks


def parts_described(description: str, found_by: int) -> str:
    return PART_SEPARATOR.join(_picked(description.split(PART_SEPARATOR), found_by))


def _picked(texts: list[str], bits: int) -> list[str]:
    return [text for place, text in enumerate(texts) if bits >> place & 1]


@dataclass(frozen=True)
class Work(Generic[AnyBatch]):
    """The plans of a masker's parts for one batch."""

    batch: AnyBatch
    masker: Masker
    plans: list[Plan]

    @classmethod
    def on(cls, batch: AnyBatch, masker: Masker, threads: int | None) -> Self:
        is_empty = not len(batch.sequences.letters)  # and so suits any method
        try:
            masker = _suited(masker, batch.molecule)
        except BiomaskError as error:
            if not is_empty:
                raise BiomaskError(
                    f"{batch.describe()} is a {batch.molecule} sequence, and {error}"
                ) from None
        plans = [
            _NOTHING if is_empty and not x.ids else x.plan(batch, threads) for x in masker.parts
        ]
        return cls(batch, masker, plans)

    @property
    def tasks(self) -> list[Task]:
        return [task for plan in self.plans for task in plan.tasks]

    def finish(self, results: Sequence[Regions]) -> Mask[AnyBatch]:
        each = iter(results)
        parts = [plan.combine(list(islice(each, len(plan.tasks)))) for plan in self.plans]
        regions = parts[0]
        if len(parts) > 1:
            marked = [x.having(found_by=np.full(len(x), 1 << n)) for n, x in enumerate(parts)]
            regions = Regions.concatenated(marked).merged()
        if self.masker.least_length > 1:
            regions = regions[self.batch.lengths_of(regions) >= self.masker.least_length]
        return Mask(self.batch, self.masker, regions, parts)


@functools.lru_cache(maxsize=16)
def _suited(masker: Masker, molecule: Molecule) -> Masker:
    return masker.suited_to(molecule)


def masker_from(masker: Masker | None) -> Masker:
    if masker is not None and not isinstance(masker, Masker):
        raise TypeError(f"expected a masker such as biomask.Seg(), not {masker!r}")
    return masker or DEFAULT


def mask_batch(batch: AnyBatch, masker: Masker, threads: int | None) -> Mask[AnyBatch]:
    work = Work.on(batch, masker, threads)
    return work.finish(run_all(work.tasks, threads))


def mask_alone(
    sequence: SequenceLike, masker: Masker | None, molecule: str | None, threads: int | None
) -> Mask[Batch]:
    masker = masker_from(masker)
    return mask_batch(Batch.of(sequence, molecule, masker.only_for), masker, threads)


def mask_batches(
    batches: Iterable[AnyBatch], masker: Masker, threads: int | None
) -> Iterator[Mask[AnyBatch]]:
    """Each batch's mask, in order."""
    works = (Work.on(batch, masker, threads) for batch in batches)
    for work, results in run_in_order(works, lambda work: work.tasks, threads):
        yield work.finish(results)
        del work  # a chromosome should go before the next is read


class UnmatchedIds:
    """The ids in a masker's region files that no record has had so far."""

    def __init__(self, masker: Masker) -> None:
        self._left = {part: set(part.ids) for part in masker.parts if part.ids}

    def see(self, batch: Batch) -> None:
        for ids in self._left.values():
            ids.difference_update(batch.ids)

    def report(self) -> None:
        for part, ids in self._left.items():
            examples = ", ".join(sorted(ids)[:3])
            if len(ids) == len(part.ids):
                raise BiomaskError(f"none of the ids in {part.name} ({examples}) names a record")
            if ids:
                warn(f"{len(ids):,} of the ids in {part.name} name no record, such as {examples}")
