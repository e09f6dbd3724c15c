"""GenBank, EMBL and Swiss-Prot through SeqIO, with the checks that SeqIO leaves out."""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

from biomask.errors import BiomaskError

FLAT_FORMATS = {"genbank": "LOCUS ", "gb": "LOCUS ", "embl": "ID   ", "swiss": "ID   "}
_RECORD_STARTS = (">", "@", *FLAT_FORMATS.values())
_DECLARED_LENGTH = re.compile(r"\s(\d+) (?:bp|aa)\b", re.IGNORECASE)


def flat_records(text: IO[str], format: str) -> Iterator[SeqRecord]:
    """Every record whole, or an error that says where the file goes wrong."""
    lines = _RecordLines(text, FLAT_FORMATS[format])
    place = "the first record"
    try:
        for record in SeqIO.parse(lines, format):
            if lines.declared_length not in (None, len(record)):  # Biopython only warns
                raise BiomaskError(
                    f"record {record.id} is cut off or malformed: it declares "
                    f"{lines.declared_length:,} letters and has {len(record):,}"
                )
            yield record
            place = f"the record after {record.id}"
    except BiomaskError:
        raise
    except (ValueError, AssertionError, IndexError) as error:
        raise BiomaskError(f"{place} is cut off or malformed: {error}") from error


class _RecordLines(io.StringIO):
    """Only the lines of records.

    Between records, SeqIO either stops at a blank line or skips anything, sequences included.
    """

    def __init__(self, text: IO[str], opening: str) -> None:
        super().__init__()
        self.declared_length: int | None = None
        self._lines = self._of_records(text, opening)
        self.readline = partial(next, self._lines, "")  # type: ignore[method-assign]

    def __next__(self) -> str:  # type: ignore[override]
        return next(self._lines)

    def _of_records(self, text: IO[str], opening: str) -> Iterator[str]:
        for outside in text:
            first = outside.lstrip("\ufeff")
            if first.startswith(opening):
                declared = _DECLARED_LENGTH.search(first)
                self.declared_length = int(declared[1]) if declared else None
                yield first
                for line in text:
                    yield line
                    if line.startswith("//"):
                        break
            elif first.startswith(_RECORD_STARTS):
                raise BiomaskError(
                    f"{first[:20].strip()!r} starts a record in another format; give each format "
                    "its own file"
                )
