"""FASTA: reading through SeqIO's parser, and writing a batch at a time."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from biomask.batches import Entry, id_of
from biomask.errors import BiomaskError, warn
from biomask.files import encode
from biomask.io.recognition import COMMENT_MARKS
from biomask.jit import kernel
from biomask.sequences import GAPS_AND_STOPS, Bytes, Ints, Sequences

_BLOCK_CHARACTERS = 1 << 16
_LETTERS = string.ascii_letters + GAPS_AND_STOPS.decode()
_LAYOUT = (string.digits + string.whitespace).encode()
# Punctuation, or words in mixed case that are not a sequence's blocks of ten.
_PROSE = re.compile(r"^[^>]*[,:=()/_][^>]*$|^[A-Z][a-z]{1,8} [^>]*$")
_NEWLINE, _HEADER_MARK = ord("\n"), ord(">")


def fasta_entries(text: IO[str]) -> Iterator[Entry]:
    """Titles and letters. Comment lines, spaces and position numbers are dropped."""
    lines = chain.from_iterable(_blocks_of_lines(text))
    for title, sequence in SimpleFastaParser(chain(_first_header(lines), lines)):
        letters = sequence.encode("utf-8", "replace")
        del sequence
        yield title, letters if letters.isalpha() else _cleaned(letters, title), None


def format_fasta(titles: Sequence[str], sequences: Sequences, width: int) -> memoryview:
    """FASTA text with `width` letters a line, or one line a record if `width` is 0."""
    headers = np.frombuffer(encode("\n".join(titles) + "\n"), np.uint8)
    width = width or max(1, len(sequences.letters))
    size = len(headers) + len(sequences.letters) + len(sequences.letters) // width + 2 * len(titles)
    text = np.empty(size, np.uint8)
    return text[: _lay_out(headers, *sequences, width, text)].data


def _first_header(lines: Iterator[str]) -> list[str]:
    """Read up to the first header. SeqIO would silently skip a sequence that lacks one."""
    skipped = None
    for line in filter(None, map(str.strip, lines)):
        if line.startswith(">"):
            if skipped:
                warn(f"skipped the text before the first FASTA header: {skipped!r}")
            return [line]
        skipped = skipped or line[:20]
        if not _PROSE.search(line):
            skipped = line[:20]
            break
    if skipped:
        raise BiomaskError(f"{skipped!r} comes before any header; FASTA starts with '>name'")
    return []


def _blocks_of_lines(text: IO[str]) -> Iterator[Iterable[str]]:
    """Non-empty lines other than comments. Inside a long sequence a whole block is one line."""
    while block := text.read(_BLOCK_CHARACTERS) + text.readline():
        if "\ufeff" in block:  # from files that were joined, or a handle that left it in
            block = block.replace("\ufeff", "")
        if not any(mark in block for mark in (">", *COMMENT_MARKS)):
            yield [block.replace("\n", "") or " "]
        else:
            lines = filter(None, map(str.lstrip, block.split("\n")))
            if any(mark in block for mark in COMMENT_MARKS):
                lines = filter(lambda line: line[0] not in COMMENT_MARKS, lines)
            yield lines


def _cleaned(sequence: bytes, title: str) -> bytes:
    letters = sequence.translate(None, _LAYOUT).replace("\N{NO-BREAK SPACE}".encode(), b"")
    if len(sequence) - len(sequence.translate(None, string.digits.encode())) > len(letters) + 2:
        raise BiomaskError(f"record {id_of(title)} holds numbers, not sequence letters")
    if strays := letters.translate(None, _LETTERS.encode()):
        stray = strays.decode(errors="replace")[0]
        hint = "; a header must start its own line" if stray == ">" else ""
        raise BiomaskError(
            f"record {id_of(title)} has {stray!r}, which is not a sequence letter, after "
            f"{letters.index(strays[:1])} letters{hint}"
        )
    return letters


@kernel
def _lay_out(headers: Bytes, letters: Bytes, offsets: Ints, width: int, text: Bytes) -> int:
    one = np.uint64(1)
    read = written = np.uint64(0)
    for number in range(len(offsets) - 1):
        character = _HEADER_MARK
        while character != _NEWLINE:
            text[written] = character
            character = headers[read]
            read, written = read + one, written + one
        text[written] = _NEWLINE
        written += one
        for start in range(offsets[number], offsets[number + 1], width):
            length = np.uint64(min(width, offsets[number + 1] - start))
            for column in range(length):
                text[written + column] = letters[np.uint64(start) + column]
            text[written + length] = _NEWLINE
            written += length + one
    return int(written)
