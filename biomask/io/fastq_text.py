"""FASTQ as people save it, turned into the strict form that dnaio reads, and back."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import numpy as np

from biomask.files import as_text, encode
from biomask.io.recognition import COMMENT_MARKS
from biomask.sequences import as_array

_BLOCK_CHARACTERS = 1 << 17
# dnaio takes only ASCII, so other bytes pass through it as DEL and two hex digits.
_ESCAPE = b"\x7f"
_NEEDS_ESCAPE, _ESCAPED = re.compile(rb"[\x7f-\xff]"), re.compile(rb"\x7f(..)")


class PlainFastq(io.RawIOBase):
    """A FASTQ file as dnaio wants it: ASCII, Unix line ends, and nothing around the reads."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._blocks = _plain_blocks(as_text(stream))
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._unread = self._unread or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size


def _plain_blocks(text: IO[str]) -> Iterator[bytes]:
    """Blocks of whole reads."""
    while block := text.read(_BLOCK_CHARACTERS):
        data = encode(block)
        line_ends = as_array(data) == ord("\n")
        is_last = len(block) < _BLOCK_CHARACTERS  # where stray lines are most at home
        if block[0] == "@" and not is_last and not (line_ends[1:] & line_ends[:-1]).any():
            started = int(np.count_nonzero(line_ends[:-1])) + 1
            rest = islice(text, -started % 4 + (block[-1] != "\n"))
            parts = [data, encode("".join(rest))]
        else:
            parts = [encode(_without_blank_lines(block + text.readline(), text))]
        for part in filter(None, parts):
            needs_escapes = not part.isascii() or _ESCAPE in part
            yield _NEEDS_ESCAPE.sub(_escaped, part) if needs_escapes else part


def _without_blank_lines(block: str, following: IO[str]) -> str:
    """Drop blank and comment lines between reads. Inside one, a blank line is an empty read's."""
    lines, kept = io.StringIO(block), []
    for header in lines:
        if header.strip() and not header.startswith(COMMENT_MARKS):
            kept += [header, *islice(chain(lines, following), 3)]
    return "".join(kept)


def _escaped(match: re.Match[bytes]) -> bytes:
    return _ESCAPE + match[0].hex().encode()


def unescaped(data: bytes) -> bytes:
    if _ESCAPE not in data:
        return data
    return _ESCAPED.sub(lambda match: bytes.fromhex(match[1].decode()), data)
