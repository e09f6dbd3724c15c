"""Stockholm, Clustal and A3M.

A masked alignment is its own text with the letters changed, so all of its markup stays.
"""

import io
import re
from collections.abc import Iterator

from Bio import AlignIO
from Bio.SeqRecord import SeqRecord

from biomask.core.errors import BiomaskError
from biomask.core.files import as_text
from biomask.io.formats.fasta import entries_from, record_of
from biomask.io.recognition import CLUSTAL_HEADERS

Row = tuple[str, str]  # its letters before and after masking

_LOST_TRACK = "a row is indented, or its name is repeated or starts with #; write .fasta instead"
_ROW = re.compile(r"([^#\s]\S*)(\s+)(\S+)(.*)", re.DOTALL)
_NOT_A_SEQUENCE = re.compile(r">(ss_pred|ss_conf|ss_dssp|sa_dssp|aa_dssp|aa_pred)\b")  # HH-suite's
_LETTERS = re.compile(r"(?m)^\0?\s*[>#;].*|([A-Za-z*.-]+)")  # but for headers and comments
_STRAY = re.compile(rb"[^A-Za-z*.-]")


def read_stockholm(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    lines = list[str]()
    for line in filter(None, (line.strip("\ufeff \t\n") for line in as_text(stream))):
        lines.append(line)
        if line == "//":
            yield from _rows("\n".join(lines) + "\n", "stockholm")
            lines.clear()
    if any(not line.startswith("#") or line.startswith("# STOCK") for line in lines):
        raise BiomaskError("the last alignment is cut off: it has no closing //")


def read_clustal(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    return _rows(as_text(stream).read().lstrip(), "clustal")


def _rows(text: str, format: str) -> Iterator[SeqRecord]:
    try:
        records = [x for alignment in AlignIO.parse(io.StringIO(text), format) for x in alignment]
    except (ValueError, AssertionError, IndexError) as error:
        raise BiomaskError(f"the alignment is cut off or malformed: {error}") from error
    for record in records:
        if stray := _STRAY.search(bytes(record.seq)):
            raise BiomaskError(
                f"row {record.id} has {stray[0].decode('latin-1')!r}, which is no letter"
            )
    return iter(records)


def rewrite_blocks(text: str, masked: Iterator[Row]) -> Iterator[str]:
    """For the formats whose lines hold a name and a part of its row. Gaps keep their sign."""
    rows: dict[str, tuple[io.StringIO, io.StringIO]] = {}
    header = next(
        (x for x in text.lstrip().splitlines()[:1] if x.startswith(CLUSTAL_HEADERS)), "//"
    )
    for line in text.splitlines(keepends=True):
        if line.strip() == header:
            rows.clear()
        elif row := _ROW.match(line):
            name, space, letters, rest = row.groups()
            if name not in rows:
                before, after = next(masked, ("", ""))
                rows[name] = io.StringIO(before.replace(".", "-")), io.StringIO(after)
            original, changed = (x.read(len(letters)) for x in rows[name])
            if original != letters.replace(".", "-"):
                raise BiomaskError(_LOST_TRACK)
            if "." in letters:
                pairs = zip(letters, changed, strict=True)
                changed = "".join(old if old == "." else new for old, new in pairs)
            line = name + space + changed + rest
        yield line
    if next(masked, None):
        raise BiomaskError(_LOST_TRACK)


def read_a3m(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    parts = _a3m_parts(as_text(stream).read())
    text = io.StringIO("".join(part.replace("\0", "") for part, is_row in parts if is_row))
    if header := text.readline():
        yield from (record_of(title, letters) for title, letters, _ in entries_from(header, text))


def rewrite_a3m(text: str, masked: Iterator[Row]) -> Iterator[str]:
    for part, is_row in _a3m_parts(text):
        yield _with_letters(part, io.StringIO(next(masked)[1])) if is_row else part


def _with_letters(record: str, row: io.StringIO) -> str:
    return _LETTERS.sub(lambda found: row.read(len(found[1])) if found[1] else found[0], record)


def _a3m_parts(text: str) -> Iterator[tuple[str, bool]]:
    """Each record's text, and whether it is a sequence."""
    for part in re.split(r"(?m)^(?=\0?>)", text):
        yield part, part.lstrip("\0").startswith(">") and not _NOT_A_SEQUENCE.match(part)
