"""`biomask plot`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from biomask.cli import options
from biomask.cli.reporting import reporting
from biomask.errors import ParameterError


@options.with_method_parameters
def plot(
    inputs: options.Inputs = None,
    *,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="A .png, .svg or .pdf file.")
    ] = None,
    record: Annotated[
        str | None, Option(metavar="ID", help="The record to draw. [default: the first]")
    ] = None,
    stretch: Annotated[
        str | None, Option("--range", metavar="FROM-TO", help="Positions, counted from 1.")
    ] = None,
    windows: Annotated[
        str | None, Option(metavar="N,N...", help="An entropy panel for each window length.")
    ] = None,
    exposure: Annotated[bool, Option(help="Show a protein's probability of burial.")] = True,
    model: options.Model = None,
    backbone: options.Backbone = None,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME,NAME...", help="Masks to show. [default: auto,entropy]"),
    ] = None,
    molecule: options.MoleculeName = "auto",
    parameters: options.Parameters,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Draw a record's entropy, masks and burial."""
    from biomask import plotting
    from biomask.exposure.loading import load_model
    from biomask.files import open_whole
    from biomask.io.reading import find_record
    from biomask.masking.by_name import several_maskers

    image_format = Path(output or "").suffix[1:].lower() or "png"
    if image_format not in ("png", "svg", "pdf"):
        raise ParameterError(f"the output must end in .png, .svg or .pdf, not .{image_format}")
    options.check_not_terminal(output)
    paths = options.input_paths(inputs)
    options.check_apart([output], paths)
    if parameters.get("cutoff") == "pooled":
        raise ParameterError("a figure shows one record; give --cutoff record or a number")
    start, end = _positions(stretch) if stretch else (0, None)
    lengths = _window_lengths(windows) if windows else None
    predictor = (
        load_model(model, backbone=backbone) if exposure and (model or backbone) else exposure
    )
    with reporting(quiet, output) as report, open_whole(output) as file:
        found, kind = find_record(paths, record, molecule)
        names = re.split(r"\s*,\s*", ",".join(method or ["auto", "entropy"]).lower())
        figure = plotting.plot(
            found,
            several_maskers(names, parameters, kind),
            windows=lengths,
            exposure=predictor,
            start=start,
            end=end,
            molecule=kind,
            threads=threads,
        )
        figure.savefig(file, format=image_format)
    report.note(f"drew {found.id}")


def _positions(stretch: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)(?:-|:|\.\.)(\d+)", re.sub(r"[,_\s]", "", stretch))
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ParameterError(f"--range must be like 101-200, counted from 1, not {stretch!r}")
    return int(match[1]) - 1, int(match[2])


def _window_lengths(windows: str) -> list[int]:
    try:
        return [int(window) for window in windows.split(",")]
    except ValueError:
        raise ParameterError(f"--windows must be like 4,12,24, not {windows!r}") from None
