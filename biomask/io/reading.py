"""From a file of any supported format to records, or to batches."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from Bio import BiopythonParserWarning, SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from biomask.batches import Batch, Entry, batches_of, entry_of, id_of, title_of
from biomask.errors import BiomaskError, BiomaskWarning
from biomask.files import PathLike, as_text, display_name, naming_errors, open_input
from biomask.io.fasta import fasta_entries
from biomask.io.paired import PairedIterator
from biomask.io.recognition import COMMENT_MARKS, PAIRED, TSV, first_lines, recognise
from biomask.io.tsv import TsvIterator
from biomask.molecule import Molecule, named_molecule

_IMPLIED_MOLECULES = {"fastq": Molecule.NUCLEOTIDE, PAIRED: Molecule.PROTEIN, TSV: Molecule.PROTEIN}
_WRONG_LENGTH = "Expected sequence length"  # Biopython only warns of a cut-off record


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
            if not stream.peek():
                warnings.warn(f"{name} is empty", BiomaskWarning, stacklevel=1)
            format = recognise(stream)
            entries = _bare_entries(stream, format)
            if entries is None:
                records = records_in_text(as_text(stream), format)
                entries = map(_entry_or_blank if keep_letterless else entry_of, records)
            elif with_records:
                entries = ((title, text, _record(title, text)) for title, text, _ in entries)
            kind = named_molecule(molecule) or _IMPLIED_MOLECULES.get(format)
            yield from batches_of(entries, kind, name)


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
    first_lines(stream)  # refuses UTF-16
    return records_in_text(as_text(stream), format or recognise(stream))


def records_in_text(text: IO[str], format: str) -> Iterator[SeqRecord]:
    if format == "fasta":
        return (_record(title, letters) for title, letters, _ in fasta_entries(text))
    if format == PAIRED:
        return PairedIterator(text)
    if format == TSV:
        return TsvIterator(text)
    return _whole_records(SeqIO.parse(_WithoutBlanks(text) if format == "swiss" else text, format))


class _WithoutBlanks(io.StringIO):
    """Biopython's Swiss-Prot parser, unlike its others, stops at a blank or comment line."""

    def __init__(self, text: IO[str]) -> None:
        self._lines = (x for x in text if x.strip() and not x.startswith(COMMENT_MARKS))
        super().__init__()

    def __next__(self) -> str:  # type: ignore[override]
        return next(self._lines)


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
    if record.seq is not None and record.seq.defined:
        return entry_of(record)
    message = f"record {record.id} has no letters, and is passed through without results"
    warnings.warn(message, BiomaskWarning, stacklevel=1)
    return title_of(record), b"", record


def _whole_records(records: Iterator[SeqRecord]) -> Iterator[SeqRecord]:
    place = "the first record"
    while True:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("error", _WRONG_LENGTH, BiopythonParserWarning)
                record = next(records)
        except StopIteration:
            return
        except (ValueError, AssertionError, IndexError, BiopythonParserWarning) as error:
            raise BiomaskError(f"{place} is cut off or malformed: {error}") from error
        yield record
        place = f"the record after {record.id}"
