"""From a file of any supported format to records, or to batches."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from biomask.batches import Batch, Entry, batches_of, entry_of, id_of, title_of
from biomask.errors import BiomaskError, warn
from biomask.files import PathLike, as_text, display_name, naming_errors, open_input
from biomask.io.fasta import fasta_entries
from biomask.io.flatfiles import FLAT_FORMATS, flat_records
from biomask.io.paired import PairedIterator
from biomask.io.recognition import PAIRED, TSV, check_encoding, first_lines, recognise
from biomask.io.tsv import TsvIterator
from biomask.molecule import Molecule, named_molecule
from biomask.sequences import has_letters

_IMPLIED_MOLECULES = {"fastq": Molecule.NUCLEOTIDE, PAIRED: Molecule.PROTEIN, TSV: Molecule.PROTEIN}


def read_batches(
    paths: Sequence[PathLike],
    names: Sequence[str] = (),
    *,
    molecule: str | None = None,
    with_records: bool = False,
    keep_letterless: bool = False,
) -> Iterator[Batch]:
    """Batches from each file in turn, which messages call by `names` if those are given."""
    for path, name in zip(paths, names or map(display_name, paths), strict=True):
        with naming_errors(name), open_input(path) as stream:
            if not stream.peek().strip():
                warn(f"{name} is empty")
            format = recognise(stream)
            entries = _bare_entries(stream, format)
            if entries is None:
                records = records_in_text(as_text(stream), format)
                entries = map(_entry_or_blank if keep_letterless else entry_of, records)
            elif with_records:
                entries = ((title, text, _record(title, text)) for title, text, _ in entries)
            kind = named_molecule(molecule) or _IMPLIED_MOLECULES.get(format)
            yield from batches_of(entries, kind, name)


def format_of(path: PathLike) -> str:
    with naming_errors(display_name(path)), open_input(path) as stream:
        return recognise(stream)


def find_record(
    paths: Sequence[PathLike], wanted: str | None, molecule: str | None
) -> tuple[SeqRecord, Molecule]:
    """The record with this id, name or part of an id such as sp|P04156|PRIO_HUMAN; or the first."""
    for batch in read_batches(paths, molecule=molecule, with_records=True):
        for record in batch.records:
            if wanted in (None, record.id, record.name, *str(record.id).split("|")):
                return record, batch.molecule
    raise BiomaskError(f"{', '.join(map(display_name, paths))}: no record {wanted or 'at all'}")


def read_labelled(paths: Iterable[PathLike]) -> Iterator[SeqRecord]:
    """Records from TSV and paired files. What is not TSV is held to the paired file's rules."""
    for path in paths:
        with naming_errors(display_name(path)), open_input(path) as stream:
            lines = first_lines(stream)
            is_tsv = bool(lines) and not lines[0].isalpha() and recognise(stream) == TSV
            yield from records_in_text(as_text(stream), TSV if is_tsv else PAIRED)


def records_in_file(stream: io.BufferedReader, format: str | None) -> Iterator[SeqRecord]:
    check_encoding(stream)
    return records_in_text(as_text(stream), format or recognise(stream))


def records_in_text(text: IO[str], format: str) -> Iterator[SeqRecord]:
    if format == "fasta":
        return (_record(title, letters) for title, letters, _ in fasta_entries(text))
    if format == PAIRED:
        return PairedIterator(text)
    if format == TSV:
        return TsvIterator(text)
    if format in FLAT_FORMATS:
        return flat_records(text, format)
    records: Iterator[SeqRecord] = SeqIO.parse(text, format)
    return records


def _bare_entries(stream: io.BufferedReader, format: str) -> Iterator[Entry] | None:
    """Titles and letters, from the formats that can give them without building records."""
    if format == "fasta":
        return fasta_entries(as_text(stream))
    if format == "fastq":
        from biomask.io.fastq import fastq_entries

        return fastq_entries(stream)
    return None


def _record(title: str, letters: bytes) -> SeqRecord:
    name = id_of(title)
    return SeqRecord(Seq(letters), name, name, title)


def _entry_or_blank(record: SeqRecord) -> Entry:
    if has_letters(record):
        return entry_of(record)
    warn(f"record {record.id} has no letters, and is passed through without results")
    return title_of(record), b"", record
