"""Choosing a masker for each kind of molecule, and running it over a stream of batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, TypeAlias, TypeVar

from biomask.batches import Maskable
from biomask.errors import BiomaskError, ParameterError
from biomask.masking.dust import Dust
from biomask.masking.entropy import Entropy
from biomask.masking.intervals import NO_INTERVALS, Intervals
from biomask.masking.masker import Masker, Task
from biomask.masking.seg import Seg
from biomask.masking.tantan import Tantan
from biomask.molecule import Molecule
from biomask.parallel import run_in_order

METHODS: dict[str, type[Masker]] = {method.name: method for method in (Seg, Dust, Tantan, Entropy)}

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


def maskers_named(method: str, parameters: Mapping[str, Any]) -> Maskers:
    """Build the named method; "auto" is each kind's default, if the parameters suit it."""
    if method != "auto":
        return maskers_from(_build(METHODS[method], parameters))
    maskers: dict[Molecule, Masker | str] = {}
    for molecule, default in DEFAULTS.items():
        try:
            maskers[molecule] = _build(type(default), parameters)
        except ParameterError as error:
            maskers[molecule] = str(error)
    if all(isinstance(masker, str) for masker in maskers.values()):
        # The method that takes the parameters has the more useful complaint.
        takers = [k for k, x in DEFAULTS.items() if set(parameters) <= set(_parameters_of(type(x)))]
        raise ParameterError(
            "; ".join(f"for {kind}s, {maskers[kind]}" for kind in takers or [Molecule.PROTEIN])
        )
    return maskers


def several_maskers(
    methods: Sequence[str], parameters: Mapping[str, Any], molecule: Molecule
) -> list[Masker]:
    """Build the named methods, giving each the parameters that it takes."""
    names = [DEFAULTS[molecule].name if name == "auto" else name for name in methods]
    if unknown := set(names) - set(METHODS):
        raise ParameterError(f"no method {unknown.pop()!r}; use auto, {', '.join(METHODS)}")
    classes = [METHODS[name] for name in names]
    taken = {name for method in classes for name in _parameters_of(method)}
    # A parameter that none takes is passed on too, to be refused in the usual words.
    return [
        _build(
            method,
            {k: v for k, v in parameters.items() if k in _parameters_of(method) or k not in taken},
        )
        for method in classes
    ]


def maskers_for_both(method: str, parameters: Mapping[str, Any]) -> dict[Molecule, Masker]:
    """For a genome and its proteins at once: what is asked for goes to the kind that it suits."""
    if parameters.get("cutoff") == "pooled":
        raise ParameterError("a pooled cutoff cannot be used for a genome and its proteins at once")
    if method != "auto":
        return _completed(maskers_named(method, parameters))
    if "window" in parameters:
        raise ParameterError("window could be seg's or dust's here; say which with --method")
    maskers = several_maskers([x.name for x in DEFAULTS.values()], parameters, Molecule.PROTEIN)
    return dict(zip(DEFAULTS, maskers, strict=True))


def _completed(maskers: Maskers) -> dict[Molecule, Masker]:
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

    usable = _completed(maskers)
    for batch, results in run_in_order(batches, tasks_of, threads):
        masker = usable[batch.molecule]
        yield batch, masker, masker.combine(results) if results else NO_INTERVALS


def _build(method: type[Masker], parameters: Mapping[str, Any]) -> Masker:
    for name in parameters:
        if name not in _parameters_of(method):
            owner = next(x for x in METHODS.values() if name in _parameters_of(x))
            raise ParameterError(
                f"{name} belongs to the {owner.name} method, not to {method.name}, which takes "
                f"{', '.join(_parameters_of(method))}"
            )
    return method(**parameters)


def _parameters_of(method: type[Masker]) -> list[str]:
    return [field.name for field in fields(method)]
