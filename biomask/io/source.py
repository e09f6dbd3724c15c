"""An input file or pipe: from its name to its format, its records and its batches."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch, Entry, batches_of, entry_of, title_of
from biomask.core.errors import warn
from biomask.core.files import (
    STANDARD_STREAM,
    PathLike,
    display_name,
    is_stream,
    naming_errors,
    open_input,
)
from biomask.core.molecule import Molecule
from biomask.core.sequences import has_letters
from biomask.io.recognition import Head
from biomask.io.table import PAIRED, Format, recognise, sequence_format


class Source:
    """A file is opened afresh each time. A pipe is opened once, and held from look to read."""

    def __init__(self, path: PathLike) -> None:
        if path != STANDARD_STREAM:
            os.stat(path)  # a missing file should not wait for those before it
        self.path, self.name = path, display_name(path)
        self.content: PathLike = path  # where it can be read
        self._held, self._pipe = ExitStack(), list[io.BufferedReader]()

    def close(self) -> None:
        self._held.close()

    @contextmanager
    def opened(self) -> Iterator[io.BufferedReader]:
        with naming_errors(self.name), ExitStack() as stack:
            if not is_stream(self.content):
                yield stack.enter_context(open_input(self.content))
                return
            if not self._pipe:
                self._pipe.append(self._held.enter_context(open_input(self.content)))
            yield self._pipe[0]

    def make_rereadable(self) -> None:
        """Copy a pipe to a temporary file."""
        if is_stream(self.content):
            folder = self._held.enter_context(tempfile.TemporaryDirectory(prefix="biomask-"))
            with self.opened() as stream, Path(folder, "input").open("wb") as file:
                shutil.copyfileobj(stream, file)
            self.content = Path(folder, "input")

    @property
    def format(self) -> Format:
        return self._first_look[0]

    @property
    def is_empty(self) -> bool:
        return self._first_look[1]

    @cached_property
    def _first_look(self) -> tuple[Format, bool]:
        with self.opened() as stream:
            head = Head.of(stream, self.name)
            if not head.data:
                warn(f"{self.name} is empty")
            return sequence_format(head), not head.data

    def labelled_records(self) -> Iterator[SeqRecord]:
        """What is neither a table nor a structure is held to the paired file's rules."""
        with self.opened() as stream:
            format = recognise(Head.of(stream, self.name)) or PAIRED
            assert PAIRED.read_records
            read = format.read_records if format.molecule is Molecule.PROTEIN else None
            yield from (read or PAIRED.read_records)(stream, self.name)

    def batches(
        self,
        molecule: Molecule | None = None,
        if_unclear: Molecule | None = None,
        *,
        with_records: bool = False,
        keep_letterless: bool = False,
    ) -> Iterator[Batch]:
        format = self.format
        with self.opened() as stream:
            if format.read_reads and molecule is not Molecule.PROTEIN:
                for reads in format.read_reads(stream, self.name):
                    yield reads.with_records() if with_records else reads
                return
            if format.read_entries and not with_records:
                entries = format.read_entries(stream)
            else:
                assert format.read_records
                records = format.read_records(stream, self.name)
                entries = map(_entry_or_blank if keep_letterless else entry_of, records)
            yield from batches_of(entries, molecule or format.molecule, self.name, if_unclear)


def _entry_or_blank(record: SeqRecord) -> Entry:
    if has_letters(record):
        return entry_of(record)
    warn(f"record {record.id} has no letters, and is passed through without results")
    return title_of(record), b"", record
