"""The library's counterparts of `SeqIO.parse`, `read` and `write`."""

import io
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import IO, Any, Self

from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

from biomask.core.errors import BiomaskError
from biomask.core.files import (
    PathLike,
    as_bytes,
    as_text,
    as_written_text,
    naming_errors,
    open_output,
)
from biomask.core.sequences import each_record
from biomask.io.formats.paired import PairedIterator, PairedWriter
from biomask.io.formats.tsv import TsvIterator
from biomask.io.formats.tsv_writing import TsvWriter
from biomask.io.recognition import Head
from biomask.io.source import Source
from biomask.io.table import FORMATS, PAIRED, TRACK_TABLE, formats_for, sequence_format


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
    """Read every record of a file, or raise `BiomaskError`.

    Args:
        handle: A path, compressed or not, or a handle in text mode.
        format: SeqIO's name for it; by default it is recognised from the content.

    Returns:
        An iterator of `SeqRecord`.

    Examples:
        >>> [len(record) for record in biomask.io.parse("data/prion.fasta")]
        [253]
    """
    if isinstance(handle, (str, os.PathLike)):
        return Records(_records_of(Source(handle), format))
    if handle.read(0) != "":
        raise TypeError("a handle must be open in text mode")
    return Records(_records_in_text(handle, format))


def _records_of(source: Source, format: str | None) -> Generator[SeqRecord, None, None]:
    with source.opened() as stream:
        yield from _records_in(stream, source.name, format)
    source.close()


def _records_in_text(text: IO[str], format: str | None) -> Generator[SeqRecord, None, None]:
    name = str(getattr(text, "name", "the text"))
    with naming_errors(name):
        yield from _records_in(as_bytes(text), name, format)


def _records_in(stream: io.BufferedReader, name: str, asked: str | None) -> Iterator[SeqRecord]:
    head = Head.of(stream, name)
    ours = (
        [x for x in formats_for("read_records") if asked in x.names]
        if asked
        else [sequence_format(head)]
    )
    read = ours[0].read_records if ours else None
    yield from read(stream, name) if read else SeqIO.parse(as_text(stream), asked)


def read(handle: PathLike | IO[str], format: str | None = None) -> SeqRecord:
    """Read a file's only record.

    Args:
        handle: A path, compressed or not, or a handle in text mode.
        format: SeqIO's name for it; by default it is recognised from the content.

    Returns:
        The record. It is an error if there are none, or several.

    Examples:
        >>> biomask.io.read("data/prion.fasta").id
        'sp|P04156|PRIO_HUMAN'
    """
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
    """Write records.

    Args:
        sequences: One record or many.
        handle: A handle in text mode, or a path. That is compressed by its suffix, must not be
            named for another format, and appears only once it is complete.
        format: SeqIO's name for it, "exposure", "exposure-tsv" or "summary".
        **options: "exposure" takes `ids=True`.

    Returns:
        The number of records.

    Examples:
        >>> biomask.io.write(biomask.soft_mask(prion), "masked.fasta.gz", "fasta")
        1
    """
    ours = next((x for x in FORMATS if format in x.names), None)
    with ExitStack() as stack:
        if isinstance(handle, (str, os.PathLike)):
            if ours:
                ours.check_name(handle)
            handle = stack.enter_context(as_written_text(stack.enter_context(open_output(handle))))
        if ours and (writer := ours.write_records or ours.write_tracks):
            return int(writer(each_record(sequences), handle, **options))
        return SeqIO.write(sequences, handle, format, **options)


def register() -> None:
    """Teach `SeqIO.parse`, `read`, `write` and `convert` "exposure" and "exposure-tsv".

    Examples:
        >>> biomask.io.register()
        >>> SeqIO.convert("data/chains.paired.txt", "exposure", "chains.fasta", "fasta")
        14
    """
    # Biopython has no public way to add a format.
    SeqIO._FormatToIterator.update({PAIRED.name: PairedIterator, TRACK_TABLE.name: TsvIterator})
    SeqIO._FormatToWriter.update({PAIRED.name: PairedWriter, TRACK_TABLE.name: TsvWriter})
