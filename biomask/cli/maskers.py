"""The options that choose maskers, made from the methods' declarations."""

import functools
import operator
from collections.abc import Iterable
from typing import Annotated, Any

from typer import Option

from biomask import io
from biomask.cli.options import files, number
from biomask.masking.choosing import AUTO, METHODS, maskers_named
from biomask.masking.masker import Masker
from biomask.masking.parameters import parameters_of


def masker_options(default: str) -> dict[str, Any]:
    names = ", ".join([AUTO, *METHODS])
    help = f"One or more of {names}. auto is seg for proteins and dust for nucleotides."
    return {
        "method": Annotated[
            list[str] | None, Option(metavar="NAME,NAME...", help=f"{help} [default: {default}]")
        ],
        "add_regions": files("Also mask the regions in BED, GFF3 or RepeatMasker's .out."),
        "min_length": number(int, "Drop regions shorter than this."),
        **parameter_options(METHODS.values()),
    }


def parameter_options(methods: Iterable[type[Masker]]) -> dict[str, Any]:
    """An option for each parameter, whose help speaks for every method that has it."""
    methods, types, helps = list(methods), dict[str, type](), dict[str, list[str]]()
    for method in methods:
        for name, declared in parameters_of(method).items():
            types[name] = declared.type if types.get(name, declared.type) is declared.type else str
            owner = f"{method.name}: " * (len(methods) > 1)
            helps.setdefault(name, []).append(
                f"{owner}{declared.help} [default: {declared.shown_default}]"
            )
    return {name: number(kind, " ".join(helps[name])) for name, kind in types.items()}


def take_masker(given: dict[str, Any]) -> Masker:
    """Remove the masker's options from `given`, and build it."""
    least = given.pop("min_length", None)
    masker = functools.reduce(operator.or_, _take(given, AUTO, cds=given.get("cds", False)))
    return masker if least is None else masker.at_least(least)


def take_maskers(given: dict[str, Any], default: str) -> list[Masker]:
    """The same, keeping them apart."""
    least = given.pop("min_length", None)
    return [
        x if least is None else x.at_least(least) for x in _take(given, default, may_share=True)
    ]


def _take(given: dict[str, Any], default: str, **how: bool) -> list[Masker]:
    parameters = {
        name: given.pop(name) for name in parameter_options(METHODS.values()) if name in given
    }
    maskers = maskers_named(given.pop("method", default), parameters, **how)
    return [*maskers, *(io.read_regions(path) for path in given.pop("add_regions", ()))]
