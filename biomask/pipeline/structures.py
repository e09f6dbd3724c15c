"""Structures as a job's inputs: finding them, measuring them in parallel, and painting them."""

import os
import re
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import IO

from Bio.SeqRecord import SeqRecord

from biomask.core.errors import BiomaskError, ParameterError, warn
from biomask.core.files import PathLike, decode, encode
from biomask.core.parallel import run_in_order
from biomask.io.source import Source
from biomask.io.table import MMCIF, Format
from biomask.pipeline.job import Inputs
from biomask.prediction.tracks import TRACKS, Track
from biomask.structure.burial import MeasuredChain, measure_or_explain
from biomask.structure.painting import painted
from biomask.structure.reading import Place
from biomask.structure.surroundings import Surroundings

_SUFFIX = re.compile(r"\.(pdb\d*|ent|cif|mmcif|bcif)(\.(gz|bgz|bz2|xz|zst))?$", re.IGNORECASE)
_FEW_FILES = 8  # quicker to measure than to start processes for


def with_folders_opened(inputs: Inputs) -> list[PathLike]:
    paths: list[PathLike] = []
    for path in [inputs] if isinstance(inputs, (str, os.PathLike)) else inputs:
        if not Path(path).is_dir():
            paths.append(path)
        elif files := [
            x for x in Path(path).rglob("[!.]*") if _SUFFIX.search(x.name) and x.is_file()
        ]:
            paths += sorted(map(str, files))
        else:
            raise BiomaskError(f"{path}: this folder has no .pdb, .ent, .cif or .mmcif files")
    return paths


def measured(
    sources: Sequence[Source], surroundings: Surroundings, keep_going: bool, threads: int | None
) -> Iterator[tuple[Source, list[MeasuredChain]]]:
    for source in sources:
        source.make_rereadable()
    tasks = {x: [partial(measure_or_explain, x.content, x.name, surroundings)] for x in sources}
    workers = 1 if len(sources) < _FEW_FILES else threads
    failures = 0
    for source, [result] in run_in_order(sources, tasks.__getitem__, workers, _processes):
        if not isinstance(result, str):
            yield source, result
        elif keep_going:
            failures += 1
            warn(result)
        else:
            raise BiomaskError(
                result + " (label --keep-going passes over such files)" * (len(sources) > 1)
            )
    if failures == len(sources):
        raise BiomaskError("no file could be labelled")


def numeric_track(name: str) -> Track:
    numeric = {track.column: track for track in TRACKS.values() if not track.is_text}
    if name not in numeric:
        raise ParameterError(f"track must be one of {', '.join(numeric)}, not {name!r}")
    return numeric[name]


def write_painted(
    source: Source,
    chains: Sequence[MeasuredChain],
    records: Sequence[SeqRecord],
    key: str,
    format: Format,
    file: IO[bytes],
) -> None:
    values: dict[Place, float] = {}
    for chain, record in zip(chains, records, strict=True):
        if key not in record.letter_annotations:
            raise ParameterError(f"there is no {key} to write; choose another --track")
        values |= dict(zip(chain.places, record.letter_annotations[key], strict=True))
    with source.opened() as stream:
        text = painted(decode(stream.read()), values, as_mmcif=format is MMCIF)
    file.write(encode(text))


def _processes(count: int) -> Executor:
    """Processes and not threads, because the geometry library keeps the GIL."""
    from loky import ProcessPoolExecutor  # unlike the standard one, it does not rerun the script

    leave_interrupts_to_us = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    pool: Executor = ProcessPoolExecutor(count, initializer=leave_interrupts_to_us)
    return pool
