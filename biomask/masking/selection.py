"""Choosing a masker for each kind of molecule, and running it over a stream of batches."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias, TypeVar

from biomask.batches import Maskable
from biomask.errors import BiomaskError
from biomask.masking.dust import Dust
from biomask.masking.intervals import NO_INTERVALS, Intervals
from biomask.masking.masker import Masker, Task
from biomask.masking.seg import Seg
from biomask.molecule import Molecule
from biomask.parallel import run_in_order

# A masker for each kind, or the reason why that kind cannot be masked as asked.
Maskers: TypeAlias = Mapping[Molecule, Masker | str]
DEFAULTS: Mapping[Molecule, Masker] = {Molecule.PROTEIN: Seg(), Molecule.NUCLEOTIDE: Dust()}


AnyBatch = TypeVar("AnyBatch", bound=Maskable)


def maskers_from(masker: Masker | None) -> Maskers:
    if masker is None:
        return DEFAULTS
    if not isinstance(masker, Masker):
        raise TypeError(f"expected a masker such as biomask.Seg(), not {masker!r}")
    return dict.fromkeys(Molecule, masker)


def completed(maskers: Maskers) -> dict[Molecule, Masker]:
    """The same, with the default for any kind that has no fitting masker."""
    return {
        kind: masker if isinstance(masker, Masker) and masker.fits(kind) else DEFAULTS[kind]
        for kind, masker in maskers.items()
    }


def masker_for(maskers: Maskers, molecule: Molecule, subject: str) -> Masker:
    masker = maskers[molecule]
    if isinstance(masker, str):
        raise BiomaskError(f"{subject} is a {molecule} sequence, and {masker}")
    masker.check_fits(molecule, subject)
    return masker


def mask_batches(
    batches: Iterable[AnyBatch], maskers: Maskers, threads: int | None
) -> Iterator[tuple[AnyBatch, Masker, Intervals]]:
    """Yield each batch with the masker that it got and its intervals."""

    def tasks_of(batch: AnyBatch) -> list[Task]:
        if not len(batch.sequences.letters):  # empty records suit any method
            return []
        masker = masker_for(maskers, batch.molecule, batch.describe())
        return masker.tasks(batch.sequences, batch.molecule, threads)

    usable = completed(maskers)
    for batch, results in run_in_order(batches, tasks_of, threads):
        masker = usable[batch.molecule]
        yield batch, masker, masker.combine(results) if results else NO_INTERVALS
