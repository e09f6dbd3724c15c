"""FASTA as people save it, read and written a block at a time."""

import io
import re
import string
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import IO, Any

import numpy as np
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Entry, id_of
from biomask.core.errors import BiomaskError, warn
from biomask.core.files import as_text, decode, encode
from biomask.core.jit import copy_bytes, kernel
from biomask.core.sequences import GAPS_AND_STOPS, Bytes, Flags, Ints, Sequences, as_array
from biomask.io.recognition import COMMENT_MARKS

_BLOCK_CHARACTERS = 1 << 18
_LINES_AT_ONCE = 1 << 14
_LETTERS = string.ascii_letters.encode() + GAPS_AND_STOPS
_LAYOUT = (string.digits + string.whitespace).encode()
# Punctuation, or words in mixed case that are not a sequence's blocks of ten.
_PROSE = re.compile(r"^[^>]*[,:=()/_][^>]*$|^[A-Z][a-z]{1,8} [^>]*$")
_COMMENT, _INDENT = re.compile(rb"(?m)^[^\S\n]*[;#].*"), re.compile(rb"\n[^\S\n]+>")
_NEWLINE, _HEADER_MARK = b"\n>"


def read_records(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    return (record_of(title, letters) for title, letters, _ in read_entries(stream))


def read_records_after_gff(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    """The sequences at the end of a GFF3 file."""
    text = as_text(stream)
    first = next((line for line in text if line.startswith(">")), None)
    if first is None:
        raise BiomaskError("this is GFF3 with no ##FASTA section, so it has no sequences")
    return (record_of(title, letters) for title, letters, _ in entries_from(first, text))


def record_of(title: str, letters: bytes | bytearray) -> SeqRecord:
    """Takes `letters` over."""
    name = id_of(title)
    record = SeqRecord(Seq(bytes(letters)), name, name, title)
    if isinstance(letters, bytearray):
        letters.clear()  # a chromosome is not worth keeping twice
    return record


def read_entries(stream: io.BufferedReader) -> Iterator[Entry]:
    """Titles and letters. Comment lines, spaces and position numbers are dropped."""
    text = as_text(stream)
    first = _first_header(text)
    return entries_from(first, text) if first else iter(())


def entries_from(header: str, text: IO[str]) -> Iterator[Entry]:
    """A record that spans blocks grows in place, so a chromosome is held only once."""
    title, digits = header.strip()[1:], 0
    letters: Any = bytearray()
    while block := text.read(_BLOCK_CHARACTERS):
        if "\n" in block or not block.isalpha():  # a chromosome on one line needs no whole lines
            block += text.readline()
        data = encode("\n" + block.replace("\ufeff", ""))
        if _may_have_comments(data):
            data = _COMMENT.sub(b"", data)
        rest, *records = _split_at_headers(data)
        for number, record in enumerate([rest, *records]):
            if number:
                yield title, _checked(letters, digits, title), None
                line, _, record = record.partition(b"\n")
                title, letters, digits = (
                    decode(line).rstrip(),
                    b"" if number < len(records) else bytearray(),
                    0,
                )
            more = record.replace(b"\n", b"")
            if not more.isalpha():
                digits += len(more) - len(more.translate(None, string.digits.encode()))
                more = _cleaned(more, title, len(letters))
            letters += more
    yield title, _checked(letters, digits, title), None


def _split_at_headers(data: bytes) -> list[bytes]:
    characters = as_array(data)
    [marks] = (characters == _HEADER_MARK).nonzero()  # far quicker than `split`
    if (characters[marks - 1] != _NEWLINE).any():
        return _INDENT.sub(b"\n>", data).split(b"\n>")
    return [data[mark + 1 : stop] for mark, stop in pairwise([-1, *marks.tolist(), len(data)])]


def _may_have_comments(data: bytes) -> bool:
    return any(mark in data for mark in (b";", b"#")) and bool(re.search(rb"\n\s*[;#]", data))


def format_fasta(
    titles: Sequence[str], sequences: Sequences, width: int, chosen: Flags | None = None
) -> Iterator[memoryview]:
    """Blocks of text with `width` letters a line, or one line a record if `width` is 0."""
    if chosen is None:
        chosen = np.ones(len(titles), np.bool_)
    letters = sequences.letters
    headers = np.frombuffer(encode(">" + "\n>".join(titles) + "\n"), np.uint8)
    step = max(1, len(letters)) if len(titles) > 1 or not width else width * _LINES_AT_ONCE
    for start in range(0, max(1, len(letters)), step):  # a chromosome goes in parts
        part = (
            sequences if step >= len(letters) else Sequences.single(letters[start : start + step])
        )
        line = width or max(1, len(letters))
        text = np.empty(
            len(headers) + len(part.letters) + len(part.letters) // line + len(titles), np.uint8
        )
        yield text[: _lay_out(headers[: 0 if start else None], *part, line, chosen, text)].data


def _first_header(text: IO[str]) -> str:
    """Read up to the first header. SeqIO would silently skip a sequence that lacks one."""
    skipped = None
    lines = (line.replace("\ufeff", "").strip() for line in text)
    for line in (x for x in lines if x and not x.startswith(COMMENT_MARKS)):
        if line.startswith(">"):
            if skipped:
                warn(f"skipped the text before the first FASTA header: {skipped!r}")
            return line
        skipped = skipped or line[:20]
        if not _PROSE.search(line):
            skipped = line[:20]
            break
    if skipped:
        raise BiomaskError(f"{skipped!r} comes before any header; FASTA starts with '>name'")
    return ""


def _checked(letters: bytes | bytearray, digits: int, title: str) -> bytes | bytearray:
    if digits > len(letters) + 2:
        raise BiomaskError(f"record {id_of(title)} holds numbers, not sequence letters")
    return letters


def _cleaned(sequence: bytes, title: str, before: int) -> bytes:
    letters = sequence.translate(None, _LAYOUT).replace("\N{NO-BREAK SPACE}".encode(), b"")
    if strays := letters.translate(None, _LETTERS):
        stray = strays.decode(errors="replace")[0]
        hint = "; a header must start its own line" if stray == ">" else ""
        raise BiomaskError(
            f"record {id_of(title)} has {stray!r}, which is not a sequence letter, after "
            f"{before + letters.index(strays[:1])} letters{hint}"
        )
    return letters


@kernel
def _lay_out(
    headers: Bytes, letters: Bytes, offsets: Ints, width: int, chosen: Flags, text: Bytes
) -> int:
    read = written = 0
    for number in range(len(offsets) - 1):
        first = read
        while read < len(headers) and (read == first or headers[np.uint64(read - 1)] != _NEWLINE):
            read += 1
        if not chosen[number]:
            continue
        copy_bytes(text, written, headers, first, read - first)
        written += read - first
        for start in range(offsets[number], offsets[number + 1], width):
            length = min(width, offsets[number + 1] - start)
            copy_bytes(text, written, letters, start, length)
            text[np.uint64(written + length)] = _NEWLINE
            written += length + 1
    return written
