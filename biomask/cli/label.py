"""`biomask label`."""

import signal
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from biomask.cli import options
from biomask.cli.exposure import write_labels
from biomask.cli.reporting import reporting, say
from biomask.errors import BiomaskError, check_range

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from Bio.SeqRecord import SeqRecord

_FEW_FILES = 8  # quicker to label than to start processes for


def label(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="[PATH]...", help="PDB or mmCIF files, or folders of them."),
    ] = None,
    output: options.Output = None,
    threshold: Annotated[float, Option(help="Residues with RSA below this are buried.")] = 0.07,
    format: options.LabelFormat = None,
    ids: Annotated[bool, Option(help="paired: put a >id line before each pair.")] = False,
    alone: Annotated[bool, Option("--alone", help="Measure each chain by itself.")] = False,
    keep_going: Annotated[
        bool, Option("--keep-going", help="Warn of a file that cannot be labelled, and go on.")
    ] = False,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Label residues from structures, to train or evaluate on."""
    from biomask.files import is_stream
    from biomask.parallel import run_in_order

    check_range("threshold", threshold, 0, 1)
    paths = [file for path in options.input_paths(inputs) for file in _structure_files(path)]
    options.check_apart([output], paths)

    workers = 1 if len(paths) < _FEW_FILES or any(map(is_stream, paths)) else threads

    def records() -> Iterator["SeqRecord"]:
        attempt = partial(_attempt, threshold=threshold, alone=alone)
        results = run_in_order(paths, lambda path: [partial(attempt, path)], workers, _processes)
        for _, [result] in results:
            if isinstance(result, list):
                yield from result
            elif keep_going:
                say(f"warning: {result}")
            else:
                hint = " (--keep-going passes over such files)" if len(paths) > 1 else ""
                raise BiomaskError(result + hint)
        if not report.records:
            raise BiomaskError("no file could be labelled")

    with reporting(quiet, output) as report:
        write_labels(records(), output, format, ids, report)
    report.finish("buried", "residue", "chain")


def _processes(count: int) -> "Executor":
    """Processes and not threads, because the geometry library keeps the GIL."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    leave_interrupts_to_us = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    return ProcessPoolExecutor(count, get_context("spawn"), leave_interrupts_to_us)


def _structure_files(path: str) -> list[str]:
    from biomask.records.labelling import STRUCTURE_SUFFIX

    if not Path(path).is_dir():
        return [path]
    found = (
        x for x in Path(path).rglob("[!.]*") if STRUCTURE_SUFFIX.search(x.name) and x.is_file()
    )
    if files := sorted(map(str, found)):
        return files
    raise BiomaskError(f"{path}: this folder has no .pdb, .ent, .cif or .mmcif files")


def _attempt(path: str, threshold: float, alone: bool) -> "list[SeqRecord] | str":
    """The file's chains, or what is wrong with it."""
    from biomask.records.labelling import label

    try:
        return label(path, threshold=threshold, alone=alone)
    except BiomaskError as error:
        return str(error)
    except OSError as error:
        return f"{path}: {error.strerror}"
