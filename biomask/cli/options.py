"""Options that several commands share."""

import sys
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from typer import Argument, Option

from biomask.core.errors import ParameterError
from biomask.core.molecule import MOLECULE_NAMES
from biomask.io.table import Role, formats_for
from biomask.prediction import DEFAULT_MODEL, PACKAGED_MODELS


def flag(name: str, help: str) -> Any:
    return Annotated[bool, Option(name, help=help)]


def text(metavar: str, help: str, *names: str) -> Any:
    return Annotated[str | None, Option(*names, metavar=metavar, help=help)]


def number(kind: type, help: str, *names: str) -> Any:
    return Annotated[kind | None, Option(*names, help=help)]


def files(help: str) -> Any:
    return Annotated[list[str] | None, Option(metavar="FILE", help=f"{help} Repeatable.")]


def choice(words: Iterable[str], help: str) -> Any:
    return Annotated[Literal[*words] | None, Option(case_sensitive=False, help=help)]


def format_option(role: Role, default: str, *more: str) -> Any:
    names = [*(format.names[-1] for format in formats_for(role)), *more]
    return choice(names, f"What to write. [default: by the suffix of -o, else {default}]")


_RSA_THRESHOLD = "Residues with RSA below this are buried. [default: the model's, 0.07]"
# By the name of the parameter, which is the pipeline's too.
SHARED: dict[str, Any] = {
    "inputs": Annotated[
        list[str] | None,
        Argument(
            metavar="[FILE]...", help="Input files, compressed or not. [default: standard input]"
        ),
    ],
    "output": text("FILE", "Write here, compressing by the suffix.", "--output", "-o"),
    "output_dir": text("FOLDER", "Write an output for each input here."),
    "soft": flag("--soft", "Mask in lower case."),
    "hard": flag("--hard", "Mask with X or N."),
    "char": text("LETTER", "The letter for a hard mask. [default: X, or N in DNA]"),
    "reset_case": flag("--reset-case", "Drop any soft mask in the input."),
    "keep_case": flag("--keep-case", "Take lower case as a mask even if there is no upper case."),
    "molecule": choice(["auto", *MOLECULE_NAMES], "The kind of sequence. [default: auto]"),
    "model": text(
        "NAME|FILE", f"{', '.join(PACKAGED_MODELS)} or a file. [default: {DEFAULT_MODEL}]"
    ),
    "backbone": text("FOLDER", "esm: read ESM-2 from this folder or hub name."),
    "decode": choice(["viterbi", "posterior"], "hmm: how to label. [default: viterbi]"),
    "threshold": number(float, _RSA_THRESHOLD, "--threshold", "--rsa-threshold"),
    "rsa_threshold": number(float, _RSA_THRESHOLD),
    "track": text("NAME", "The numeric track for the B-factor column. [default: rsa]"),
    "as_deposited": flag("--as-deposited", "Measure the file's coordinates, not the assembly."),
    "chains": text("A,B...", "Keep only these chains of a structure."),
    "ligands": flag("--ligands", "Let ligands and ions bury residues."),
    "threads": Annotated[int | None, Option(min=1, help="Threads to use. [default: all cores]")],
    "report": text("FILE", "Write a summary as JSON. MultiQC shows one named *_mqc.json."),
    "quiet": Annotated[bool, Option("--quiet", "-q", help="Show no progress and no summary.")],
}


def input_paths(inputs: list[str] | None) -> list[str]:
    if not inputs and sys.stdin is not None and sys.stdin.isatty():
        raise ParameterError("give an input file, or pipe one in")
    return inputs or ["-"]


def check_not_terminal(output: str | None) -> None:
    if output in (None, "-") and sys.stdout is not None and sys.stdout.isatty():
        raise ParameterError("the result is not text; give a file for it with -o")
