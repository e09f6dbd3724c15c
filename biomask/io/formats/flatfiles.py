"""GenBank, EMBL, Swiss-Prot and PIR through SeqIO, with the checks that SeqIO leaves out."""

import io
import re
from collections.abc import Iterator
from typing import IO

from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

from biomask.core.errors import BiomaskError
from biomask.core.files import as_text
from biomask.core.sequences import has_letters
from biomask.io.recognition import COMMENT_MARKS

_OPENINGS = {"genbank": "LOCUS ", "embl": "ID   ", "swiss": "ID   "}
_RECORD_STARTS = (">", "@", *_OPENINGS.values())
_DECLARED_LENGTH = re.compile(r"\s(\d+) (?:bp|aa)\b", re.IGNORECASE)
_END = "//"


def read_records(format: str, stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    """Every record whole, or an error that says where the file goes wrong.

    SeqIO gets one at a time: between records, it either stops at a blank line or skips anything.
    """
    for number, lines in _record_lines(as_text(stream), _OPENINGS[format]):
        declared = _DECLARED_LENGTH.search(lines[0])
        try:
            record = SeqIO.read(io.StringIO("".join(lines)), format)
            if declared and int(declared[1]) != len(record):  # Biopython only warns
                raise ValueError(
                    f"{record.id} declares {int(declared[1]):,} letters and has {len(record):,}"
                )
            if not lines[-1].startswith(_END) and not (declared and has_letters(record)):
                raise ValueError(f"it has no closing {_END}")
        except (ValueError, AssertionError, IndexError) as error:
            raise BiomaskError(
                f"the record at line {number} is cut off or malformed: {error}"
            ) from error
        lines.clear()
        yield record


def read_pir(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    records: Iterator[SeqRecord] = SeqIO.parse(as_text(stream), "pir")
    return records


def _record_lines(text: IO[str], opening: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number, and its lines. Only the first may have a preamble."""
    number, is_preamble = 0, True
    for outside in text:
        number += 1
        first = outside.lstrip("\ufeff \t")
        while first.startswith(opening):
            lines, first, is_preamble = [first], "", False
            for line in text:
                if line.startswith(_END):  # files that were joined may go on in the same line
                    lines.append(_END + "\n")
                    first = line[len(_END) :].lstrip("\ufeff \t")
                    break
                if line.startswith(opening):
                    raise BiomaskError(
                        f"line {number + len(lines)}: a record starts inside another, which is "
                        f"cut off or lacks its {_END}"
                    )
                lines.append(line)
            start, number = number, number + len(lines) - 1
            yield start, lines
        if first.startswith(_RECORD_STARTS):
            raise BiomaskError(
                f"line {number}: {first[:20].strip()!r} starts a record in another format; give "
                "each format its own file"
            )
        is_stray = first.strip() and not first.startswith(COMMENT_MARKS)
        if is_stray and (not is_preamble or first.startswith((_END, "ORIGIN"))):
            raise BiomaskError(
                f"line {number}: {first[:20].strip()!r} is part of no record; is one cut off?"
            )
