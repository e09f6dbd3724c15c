"""The library's counterparts of `SeqIO.parse`, `read` and `write`."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from typing import IO, Any, Self

from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

from biomask.errors import BiomaskError
from biomask.files import (
    STANDARD_STREAM,
    PathLike,
    display_name,
    naming_errors,
    open_input,
    open_text_output,
)
from biomask.io.genbank import GenBankWriter
from biomask.io.paired import PairedIterator, PairedWriter
from biomask.io.reading import records_in_file, records_in_text
from biomask.io.recognition import PAIRED, TSV
from biomask.io.tsv import TsvIterator, TsvWriter
from biomask.records.stream import each_record

_WRITERS: dict[str, Any] = {
    PAIRED: PairedWriter,
    TSV: TsvWriter,
    "genbank": GenBankWriter,
    "gb": GenBankWriter,
}


class Records(Iterator[SeqRecord]):
    """As SeqIO's iterators, this can be used in `with` to close its file early."""

    def __init__(self, records: Generator[SeqRecord, None, None]) -> None:
        self._records = records

    def __next__(self) -> SeqRecord:
        return next(self._records)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._records.close()


def parse(handle: PathLike | IO[str], format: str | None = None) -> Records:
    """The records of a file, compressed or not, or of a text handle.

    A file's format is recognised from its content if none is given.
    """
    if isinstance(handle, (str, os.PathLike)):
        if handle != STANDARD_STREAM:
            os.stat(handle)  # a missing file should fail here, and not at the first record
        return Records(_records_at(handle, format))
    if format is None or handle.read(0) != "":
        raise TypeError("a handle must be open in text mode, and needs a format")
    return Records(record for record in records_in_text(handle, format))


def _records_at(path: PathLike, format: str | None) -> Generator[SeqRecord, None, None]:
    with naming_errors(display_name(path)), open_input(path) as stream:
        yield from records_in_file(stream, format)


def read(handle: PathLike | IO[str], format: str | None = None) -> SeqRecord:
    """The only record of a file."""
    with parse(handle, format) as parsed:
        records = list(islice(parsed, 2))
    if len(records) != 1:
        found = "more than one" if records else "none"
        raise BiomaskError(f"{getattr(handle, 'name', handle)}: expected one record, found {found}")
    return records[0]


def write(
    sequences: Iterable[SeqRecord] | SeqRecord,
    handle: PathLike | IO[str],
    format: str,
    **options: Any,
) -> int:
    """Write records and return their number. The "exposure" format takes `ids=True`.

    A path is compressed by its suffix, and appears only once it is complete.
    """
    is_path = isinstance(handle, (str, os.PathLike))
    with open_text_output(handle) if is_path else nullcontext(handle) as text:  # type: ignore[arg-type]
        if format in _WRITERS:
            return int(_WRITERS[format](text, **options).write_file(each_record(sequences)))
        return SeqIO.write(sequences, text, format, **options)


def register() -> None:
    """Teach `SeqIO.parse`, `read`, `write` and `convert` "exposure" and "exposure-tsv"."""
    # Biopython has no public way to add a format.
    SeqIO._FormatToIterator.update({PAIRED: PairedIterator, TSV: TsvIterator})
    SeqIO._FormatToWriter.update({PAIRED: PairedWriter, TSV: TsvWriter})
