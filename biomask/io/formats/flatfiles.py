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
_END, _PADDING = "//", "\ufeff \t"
_BLOCK, _LONGEST_OPENING = 1 << 18, 1000  # characters


def read_records(format: str, stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    """Every record whole, or an error that says where the file goes wrong.

    SeqIO gets one at a time: between records, it either stops at a blank line or skips anything.
    """
    one_record = io.StringIO()
    parser = SeqIO.parse(one_record, format)
    for number, text, is_closed in _record_texts(as_text(stream), _OPENINGS[format]):
        declared = _DECLARED_LENGTH.search(text[:_LONGEST_OPENING].partition("\n")[0])
        one_record.write(f"{text}\n{_END}\n" if is_closed else text)
        one_record.seek(0)
        del text  # a chromosome's is large
        try:
            record = next(parser)
            if declared and int(declared[1]) != len(record):  # Biopython only warns
                raise ValueError(
                    f"{record.id} declares {int(declared[1]):,} letters and has {len(record):,}"
                )
            if not is_closed and not (declared and has_letters(record)):
                raise ValueError(f"it has no closing {_END}")
        except (ValueError, AssertionError, IndexError, StopIteration) as error:
            raise BiomaskError(
                f"the record at line {number} is cut off or malformed: {error}"
            ) from error
        one_record.truncate(one_record.seek(0))
        yield record


def read_pir(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    records: Iterator[SeqRecord] = SeqIO.parse(as_text(stream), "pir")
    return records


def _record_texts(file: IO[str], opening: str) -> Iterator[tuple[int, str, bool]]:
    """Each record's first line number, its text, and whether `//` follows."""
    start_of_record = re.compile(f"^[{_PADDING}]*(?={opening})", re.MULTILINE)
    number = 1
    for text, is_closed in _between_ends(file):
        start = start_of_record.search(text)
        outside = text[: start.end()] if start else f"{text}\n{_END * is_closed}"
        if not outside.isspace():
            _check_outside(outside, number)
        number += outside.count("\n")
        if start:
            texts = [text[start.end() :]]  # to hand over, and keep no copy of a chromosome
            del text, start
            if (inner := texts[0].find(f"\n{opening}")) >= 0:
                number += texts[0].count("\n", 0, inner + 1)
                raise BiomaskError(
                    f"line {number}: a record starts inside another, which is cut off or lacks "
                    f"its {_END}"
                )
            first, number = number, number + texts[0].count("\n") + 1
            yield first, texts.pop(), is_closed


def _between_ends(file: IO[str]) -> Iterator[tuple[str, bool]]:
    """The file, split at each `//` that opens a line. Joined files may go on in the same line."""
    blocks: list[str] = []

    def taken(last: str) -> str:
        text = "".join([*blocks, last])
        blocks.clear()
        return text

    rest = ""
    while block := file.read(_BLOCK):
        *parts, last = (rest + block).split(f"\n{_END}")
        for part in parts:
            yield taken(part), True
        blocks.append(last[: -len(_END)])
        rest = last[-len(_END) :]  # it may be the start of a mark
    yield taken(rest), False


def _check_outside(text: str, first_number: int) -> None:
    """Between records there are only comments, though the first may have a preamble."""
    for number, line in enumerate(text.split("\n"), first_number):
        line = line.lstrip(_PADDING).rstrip()
        if line.startswith(_RECORD_STARTS):
            raise BiomaskError(
                f"line {number}: {line[:20].strip()!r} starts a record in another format; give "
                "each format its own file"
            )
        is_stray = line and not line.startswith(COMMENT_MARKS)
        if is_stray and (first_number > 1 or line.startswith((_END, "ORIGIN"))):
            raise BiomaskError(
                f"line {number}: {line[:20].strip()!r} is part of no record; is one cut off?"
            )
