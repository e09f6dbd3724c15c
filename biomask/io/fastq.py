"""FASTQ reads, singly or in pairs, through dnaio."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, compress, islice, repeat
from operator import attrgetter
from typing import IO

import dnaio
import numpy as np
from dnaio import SequenceRecord

from biomask.batches import BATCH_LETTERS, LOOK_AHEAD_RECORDS, Entry, id_of, is_lower_case
from biomask.errors import BiomaskError
from biomask.files import PathLike, as_text, decode, encode, naming_errors, open_input
from biomask.io.recognition import COMMENT_MARKS, recognise
from biomask.molecule import Molecule
from biomask.sequences import Flags, Sequences, as_array, offsets_of

_BLOCK_CHARACTERS = 1 << 17
_MOST_READS = 20_000  # in a batch
# dnaio takes only ASCII, so other bytes pass through it as DEL and two hex digits.
_ESCAPE = b"\x7f"
_NEEDS_ESCAPE, _ESCAPED = re.compile(rb"[\x7f-\xff]"), re.compile(rb"\x7f(..)")


@dataclass(frozen=True)
class ReadBatch:
    """Reads from each mate's file. `sequences` has the first file's, then the second's."""

    mates: list[list[SequenceRecord]]
    sequences: Sequences
    input_is_lower_case: bool
    repeats_names: list[bool]  # whether each file has the name again on its "+" lines
    source: str
    molecule = Molecule.NUCLEOTIDE

    def describe(self) -> str:
        return f"{self.source}: read {id_of(self.mates[0][0].name)}"


def fastq_entries(stream: io.BufferedReader) -> Iterator[Entry]:
    for read in _open_reads(stream):
        name = decode(_unescaped(read.name.encode())) if "\x7f" in read.name else read.name
        yield name, read.sequence.encode(), None


def read_fastq(
    paths: Sequence[PathLike], names: Sequence[str], paired: bool
) -> Iterator[ReadBatch]:
    """Batches from each file in turn, or from a pair of files in step."""
    if paired:
        yield from _read_in_step(paths, names)
    else:
        for path, name in zip(paths, names, strict=True):
            yield from _read_in_step([path], [name])


def _read_in_step(paths: Sequence[PathLike], names: Sequence[str]) -> Iterator[ReadBatch]:
    with ExitStack() as files:
        readers = []
        for path, name in zip(paths, names, strict=True):
            with naming_errors(name):
                readers.append(_open_reads(files.enter_context(open_input(path))))
        streams = [iter(reader) for reader in readers]
        count, done, lower_case = LOOK_AHEAD_RECORDS, 0, None
        while True:
            mates = []
            for stream, name in zip(streams, names, strict=True):
                with naming_errors(name):
                    mates.append(list(islice(stream, count)))
            if len(mates) == 2:
                _check_mates(mates, names, done)
            if not mates[0]:
                return
            sequences = _sequences_of(mates)
            if lower_case is None:
                lower_case = is_lower_case([sequences.letters.tobytes()])
            repeats_names = [bool(reader.two_headers) for reader in readers]
            yield ReadBatch(mates, sequences, lower_case, repeats_names, names[0])
            done += len(mates[0])
            count = min(_MOST_READS, 1 + count * BATCH_LETTERS // (1 + len(sequences.letters)))


def set_letters(batch: ReadBatch, masked: Sequences) -> None:
    """Give the reads their masked letters, visiting only those that change."""
    letters, offsets = masked
    [differences] = (letters != batch.sequences.letters).nonzero()
    [changed] = np.diff(np.searchsorted(differences, offsets)).nonzero()
    reads, text = list(chain.from_iterable(batch.mates)), letters.tobytes().decode()
    for number, start, stop in np.array(
        [changed, offsets[changed], offsets[changed + 1]]
    ).T.tolist():
        reads[number].sequence = text[start:stop]


def write_reads(batch: ReadBatch, chosen: Flags, files: Sequence[IO[bytes]]) -> None:
    """Write the chosen reads or pairs, each mate to its own file."""
    for file, reads, repeats in zip(files, batch.mates, batch.repeats_names, strict=False):
        picked = compress(reads, chosen.tobytes())
        file.write(_unescaped(b"".join(map(SequenceRecord.fastq_bytes, picked, repeat(repeats)))))


def _open_reads(stream: io.BufferedReader) -> dnaio.FastqReader:
    if stream.peek().strip() and (format := recognise(stream)) != "fastq":
        raise BiomaskError(f"this is {format}, not FASTQ; mask it with the fasta command")
    return dnaio.FastqReader(io.BufferedReader(_PlainFastq(stream)))


class _PlainFastq(io.RawIOBase):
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


def _unescaped(data: bytes) -> bytes:
    if _ESCAPE not in data:
        return data
    return _ESCAPED.sub(lambda match: bytes.fromhex(match[1].decode()), data)


def _sequences_of(mates: list[list[SequenceRecord]]) -> Sequences:
    texts = list(map(attrgetter("sequence"), chain.from_iterable(mates)))
    return Sequences(as_array("".join(texts).encode()), offsets_of(texts))


def _check_mates(mates: list[list[SequenceRecord]], names: Sequence[str], done: int) -> None:
    first, second = mates
    in_step = list(map(SequenceRecord.is_mate, first, second))
    if not all(in_step):
        at = in_step.index(False)
        raise BiomaskError(
            f"{names[1]}: read {done + at + 1} is {id_of(second[at].name)}, which is not the mate "
            f"of {id_of(first[at].name)} in {names[0]}"
        )
    if len(first) != len(second):
        shorter = int(len(second) < len(first))
        raise BiomaskError(
            f"{names[shorter]}: ends after {done + len(mates[shorter])} reads, before its mate "
            f"{names[1 - shorter]} does"
        )
