"""The table of methods, and maskers built from the command line's names and parameters."""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from biomask.core.errors import BiomaskError, ParameterError
from biomask.core.molecule import Molecule
from biomask.masking.masker import Masker, Plan
from biomask.masking.methods.dust import Dust
from biomask.masking.methods.entropy import Entropy
from biomask.masking.methods.existing import LowerCase, NoMask
from biomask.masking.methods.longdust import Longdust
from biomask.masking.methods.seg import Seg
from biomask.masking.methods.tantan import Tantan
from biomask.masking.parameters import parameters_of

if TYPE_CHECKING:
    from biomask.core.batches import Batch

AUTO = "auto"
METHODS: dict[str, type[Masker]] = {
    method.name: method for method in (Seg, Dust, Longdust, Tantan, Entropy, LowerCase, NoMask)
}
_USUAL: dict[Molecule, type[Masker]] = {Molecule.PROTEIN: Seg, Molecule.NUCLEOTIDE: Dust}


@dataclass(frozen=True)
class ByMolecule(Masker):
    """A masker for each kind of molecule, or the reason why that kind cannot be masked as asked."""

    choices: tuple[tuple[Molecule, Masker | str], ...]

    name = AUTO

    def suited_to(self, molecule: Molecule) -> Masker:
        choice = dict(self.choices).get(molecule) or _USUAL[molecule]()
        if isinstance(choice, str):
            raise BiomaskError(choice)
        return choice.suited_to(molecule)

    def plan(self, batch: Batch, threads: int | None) -> Plan:
        return self.suited_to(batch.molecule).plan(batch, threads)


DEFAULT = ByMolecule(())


def masker_named(
    methods: str | Iterable[str] = AUTO, *, cds: bool = False, **parameters: Any
) -> Masker:
    """Build a masker as `--method` does.

    Args:
        methods: Names, in a list or joined by commas. "auto" is SEG for proteins and DUST for
            nucleotides. A name may carry its own parameters, as in "dust:window=32:level=15".
        cds: Whether it is for a genome and its proteins at once. The parameters of "auto" then go
            to whichever of SEG and DUST has them.
        **parameters: Each goes to the method that has it. It is an error if several do, or none.

    Returns:
        The union of the methods.

    Examples:
        >>> biomask.masker_named("dust,tantan", level=30).parts[0]
        Dust(window=64, level=30, linker=1)
    """
    return functools.reduce(operator.or_, maskers_named(methods, parameters, cds=cds))


def maskers_named(
    methods: str | Iterable[str],
    parameters: Mapping[str, Any],
    *,
    cds: bool = False,
    may_share: bool = False,
) -> list[Masker]:
    """The methods apart. With `may_share`, a parameter goes to all that have it."""
    text = methods if isinstance(methods, str) else ",".join(methods)
    specs = [x.split(":") for x in dict.fromkeys(re.split(r"\s*,\s*", text.strip().lower()))]
    for name, *_ in specs:
        if name != AUTO and name not in METHODS:
            raise ParameterError(f"no method {name!r}; use {AUTO}, {', '.join(METHODS)}")
    settings = [dict(_setting(text) for text in own) for _, *own in specs]
    for key, value in parameters.items():
        takers = [n for n, (name, *_) in enumerate(specs) if key in _parameter_names(name)]
        if len(takers) > 1 and not may_share:
            first, second = (specs[n][0] for n in takers[:2])
            raise ParameterError(
                f"{key} could be {first}'s or {second}'s; attach it, as in {first}:{key}={value}"
            )
        for number in takers or [0]:  # one that none takes is refused in the usual words
            settings[number].setdefault(key, value)
    return [
        _usual(given, cds) if name == AUTO else _build(METHODS[name], given)
        for (name, *_), given in zip(specs, settings, strict=True)
    ]


def for_genome_and_proteins(masker: Masker) -> Masker:
    """Where a method does not suit a kind of molecule, that kind gets its default."""
    if masker.needs_fitting:
        raise ParameterError("a pooled cutoff cannot be used for a genome and its proteins at once")
    return masker.with_parts(lambda x: ByMolecule(((x.only_for, x),)) if x.only_for else x)


def _setting(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    return name.replace("-", "_"), value


def _parameter_names(method: str) -> list[str]:
    methods = _USUAL.values() if method == AUTO else [METHODS[method]]
    return [name for each in methods for name in parameters_of(each)]


def _usual(given: Mapping[str, Any], cds: bool) -> Masker:
    if not given:
        return DEFAULT
    if cds:
        parts = maskers_named([method.name for method in _USUAL.values()], given)
        return ByMolecule(tuple(zip(_USUAL, parts, strict=True)))
    choices: dict[Molecule, Masker | str] = {}
    for molecule, method in _USUAL.items():
        try:
            choices[molecule] = _build(method, given)
        except ParameterError as error:
            choices[molecule] = str(error)
    if all(isinstance(choice, str) for choice in choices.values()):
        # The method that takes the parameters has the more useful complaint.
        takers = [kind for kind, x in _USUAL.items() if set(given) <= set(parameters_of(x))]
        reasons = (f"for {kind}s, {choices[kind]}" for kind in takers or [Molecule.PROTEIN])
        raise ParameterError("; ".join(reasons))
    return ByMolecule(tuple(choices.items()))


def _build(method: type[Masker], given: Mapping[str, Any]) -> Masker:
    declared = parameters_of(method)
    for name in given.keys() - declared.keys():
        owners = " or ".join(x.name for x in METHODS.values() if name in parameters_of(x))
        raise ParameterError(
            f"{name} belongs to {f'the {owners}' if owners else 'no'} method, not to "
            f"{method.name}, which takes {', '.join(declared) or 'nothing'}"
        )
    return method(**{name: declared[name].parsed(value) for name, value in given.items()})
