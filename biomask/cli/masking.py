"""The steps that the masking commands share: from options to masked batches."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from biomask.batches import Maskable
from biomask.cli.reporting import Report
from biomask.errors import ParameterError
from biomask.files import PathLike, display_name, is_stream, naming_errors, open_input
from biomask.masking.applying import hard_masked, replacement_table, soft_masked
from biomask.masking.entropy import Entropy
from biomask.masking.intervals import Intervals
from biomask.masking.masker import Masker
from biomask.masking.selection import AnyBatch, Maskers, mask_batches
from biomask.molecule import Molecule
from biomask.sequences import Sequences

Reader = Callable[[Sequence[PathLike], Sequence[str]], Iterable[AnyBatch]]


@contextmanager
def fitted(
    maskers: Maskers, paths: Sequence[str], read: Reader[AnyBatch], threads: int | None
) -> Iterator[tuple[Maskers, Iterable[AnyBatch]]]:
    """The maskers, after a first pass if they pool a cutoff, and the batches to mask."""
    names = [display_name(path) for path in paths]
    masker = maskers[Molecule.PROTEIN]
    if not (isinstance(masker, Entropy) and masker.cutoff == "pooled"):
        yield maskers, read(paths, names)
        return
    with ExitStack() as stack:
        files = [stack.enter_context(_spooled(x)) if is_stream(x) else x for x in paths]
        yield {**maskers, **masker.fit_batches(read(files, names), threads)}, read(files, names)


def masked_batches(
    maskers: Maskers,
    paths: Sequence[str],
    read: Reader[AnyBatch],
    threads: int | None,
    report: Report,
) -> Iterator[tuple[AnyBatch, Masker, Intervals]]:
    with fitted(maskers, paths, read, threads) as (ready, batches):
        for batch, masker, intervals in mask_batches(batches, ready, threads):
            letters, offsets = batch.sequences
            report.add(
                len(offsets) - 1, len(letters), int(np.sum(intervals[:, 2] - intervals[:, 1]))
            )
            yield batch, masker, intervals


def mask_style(
    soft: bool, char: str | None, reset_case: bool
) -> Callable[[Maskable, Intervals], Sequences]:
    """A function from a batch and its intervals to the masked letters."""
    if char is not None:
        if soft:
            raise ParameterError("--char is for a hard mask; leave out --soft or --char")
        replacement_table(char)  # refuse a bad one before any work

    def apply(batch: Maskable, intervals: Intervals) -> Sequences:
        if soft:
            lower_case = batch.input_is_lower_case
            return soft_masked(
                batch.sequences, intervals, reset_case=reset_case, input_is_lower_case=lower_case
            )
        return hard_masked(
            batch.sequences, intervals, batch.molecule, char=char, reset_case=reset_case
        )

    return apply


@contextmanager
def _spooled(path: str) -> Iterator[Path]:
    """A pipe's content in a temporary file, which can be read twice."""
    with tempfile.TemporaryDirectory(prefix="biomask-") as folder:
        copy = Path(folder, "input")
        with naming_errors(display_name(path)), open_input(path) as stream, copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield copy
