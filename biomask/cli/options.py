"""Options that several commands share."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from biomask.errors import ParameterError

Inputs = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="Input files, compressed or not. [default: standard input]"),
]
Output = Annotated[
    str | None,
    Option("--output", "-o", metavar="FILE", help="Write here, compressing by the suffix."),
]
Threads = Annotated[int | None, Option(min=1, help="Threads to use. [default: all cores]")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress and no summary.")]
MoleculeName = Annotated[
    Literal["auto", "dna", "rna", "nucleotide", "protein"],
    Option("--molecule", case_sensitive=False, help="The kind of sequence."),
]
Soft = Annotated[bool, Option("--soft", help="Mask in lower case.")]
Char = Annotated[str | None, Option(help="The letter for a hard mask. [default: X, or N in DNA]")]
ResetCase = Annotated[bool, Option("--reset-case", help="Drop any soft mask in the input.")]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME|FILE", help="neural, hmm, esm, esm-35m, esm-8m or a file. [default: neural]"
    ),
]
Backbone = Annotated[
    str | None, Option(metavar="FOLDER", help="esm: read ESM-2 from this folder or hub name.")
]
Decode = Annotated[
    Literal["viterbi", "posterior"] | None, Option(help="hmm: how to label. [default: viterbi]")
]
LabelFormat = Annotated[
    Literal["paired", "tsv"] | None,
    Option(help="tsv adds real values. [default: tsv if -o ends in .tsv, else paired]"),
]


def _parameter(kind: type, help: str) -> Any:
    return Annotated[kind | None, Option(help=help)]


_METHOD_PARAMETERS = {
    "window": _parameter(int, "Window length. [default: 64 for dust, else 12]"),
    "locut": _parameter(float, "seg: bits of entropy that start a region. [default: 2.2]"),
    "hicut": _parameter(float, "seg: bits of entropy that extend a region. [default: 2.5]"),
    "max_trim": _parameter(int, "seg: limit on trimming a region. [default: 50]"),
    "level": _parameter(int, "dust: ten times the score to exceed. [default: 20]"),
    "linker": _parameter(int, "dust: join regions fewer than this apart. [default: 1]"),
    "cutoff": _parameter(str, "entropy: record, pooled or a number. [default: record]"),
    "vote": _parameter(float, "entropy: share of low windows to exceed. [default: 0.25]"),
    "repeat_start": _parameter(float, "tantan: chance that a repeat starts. [default: 0.005]"),
    "repeat_end": _parameter(float, "tantan: chance that a repeat ends. [default: 0.05]"),
    "max_period": _parameter(int, "tantan: longest period. [default: 100, or 50 in proteins]"),
    "decay": _parameter(float, "tantan: weight of each longer period. [default: 0.9]"),
    "threshold": _parameter(float, "tantan: repeat probability to mask at. [default: 0.5]"),
}
Method = Annotated[
    Literal["auto", "entropy", "seg", "dust", "tantan"],
    Option(case_sensitive=False, help="auto is seg for proteins and dust for nucleotides."),
]
Parameters = dict[str, Any]


def with_method_parameters(command: Callable[..., None]) -> Callable[..., None]:
    """Offer every method's options in place of `parameters`, which gets those that were given."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        values = {name: options.pop(name) for name in _METHOD_PARAMETERS}
        given = {name: value for name, value in values.items() if value is not None}
        with suppress(KeyError, ValueError):  # it may be absent, or a word
            given["cutoff"] = float(given["cutoff"])
        command(**options, parameters=given)

    shown = []
    for parameter in inspect.signature(command).parameters.values():
        if parameter.name == "parameters":
            shown += [
                parameter.replace(name=name, annotation=annotation, default=None)
                for name, annotation in _METHOD_PARAMETERS.items()
            ]
        else:
            shown.append(parameter)
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return run


def input_paths(inputs: list[str] | None) -> list[str]:
    if not inputs and sys.stdin is not None and sys.stdin.isatty():
        raise ParameterError("give an input file, or pipe one in")
    for path in inputs or ():
        if path != "-":
            os.stat(path)  # a missing file should not wait for those before it
    return inputs or ["-"]


def check_apart(outputs: Iterable[str | None], inputs: Iterable[str] = ()) -> None:
    """Refuse outputs that would overwrite each other or one of `inputs`."""
    taken = {os.path.realpath(path) for path in inputs if path != "-"}
    for path in filter(None, outputs):
        place = path if path == "-" else os.path.realpath(path)
        if place in taken and place != os.devnull:
            name = "standard output" if path == "-" else path
            raise ParameterError(f"{name} is in use as an input or another output")
        taken.add(place)


def check_replaces_its_like(output: str | None, inputs: Iterable[str], format: str) -> None:
    """Let the output replace an input only if that is in `format` too, and so loses nothing."""
    from biomask.files import is_stream
    from biomask.io.reading import format_of

    same = [x for x in inputs if output and os.path.realpath(x) == os.path.realpath(output)]
    check_apart([output], [x for x in same if not is_stream(x) and format_of(x) != format])


def check_not_terminal(output: str | None) -> None:
    if output in (None, "-") and sys.stdout.isatty():
        raise ParameterError("the result is not text; give a file for it with -o")


def has_suffix(path: str | None, *suffixes: str) -> bool:
    """Whether the file name ends in one of `suffixes`, perhaps before a compression suffix."""
    return any(suffix.lower() in suffixes for suffix in Path(path or "").suffixes[-2:])


def limit_pytorch_threads(threads: int | None) -> None:
    """PyTorch runs its own threads, and reads this when it is imported."""
    if threads:
        os.environ["OMP_NUM_THREADS"] = str(threads)
