"""Building maskers from method names and parameters, as the command line gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from biomask.errors import ParameterError
from biomask.masking.dust import Dust
from biomask.masking.entropy import Entropy
from biomask.masking.masker import Masker
from biomask.masking.seg import Seg
from biomask.masking.selection import DEFAULTS, Maskers, completed, maskers_from
from biomask.masking.tantan import Tantan
from biomask.molecule import Molecule

METHODS: dict[str, type[Masker]] = {method.name: method for method in (Seg, Dust, Tantan, Entropy)}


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
        return completed(maskers_named(method, parameters))
    if "window" in parameters:
        raise ParameterError("window could be seg's or dust's here; say which with --method")
    maskers = several_maskers([x.name for x in DEFAULTS.values()], parameters, Molecule.PROTEIN)
    return dict(zip(DEFAULTS, maskers, strict=True))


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
