"""FASTQ reads, singly or in pairs, through dnaio."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, compress, islice, repeat
from operator import attrgetter

import dnaio
import numpy as np
from dnaio import SequenceRecord

from biomask.batches import BATCH_LETTERS, LOOK_AHEAD_RECORDS, Entry, id_of, is_lower_case
from biomask.errors import BiomaskError
from biomask.files import PathLike, decode, naming_errors, open_input
from biomask.io.fastq_text import PlainFastq, unescaped
from biomask.io.recognition import recognise
from biomask.molecule import Molecule
from biomask.sequences import Flags, Sequences, as_array, offsets_of

_MOST_READS = 2500  # in a batch; more fall out of the cache before they are written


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
        name = read.name if read.name.isprintable() else decode(unescaped(read.name.encode()))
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
    places = np.column_stack([changed, offsets[changed], offsets[changed + 1]])
    for number, start, stop in places.tolist():
        reads[number].sequence = text[start:stop]


def write_reads(
    batch: ReadBatch, chosen: Flags, writers: Sequence[Callable[[bytes], None]]
) -> None:
    """Write the chosen reads or pairs, each mate to its own file."""
    for write, reads, repeats in zip(writers, batch.mates, batch.repeats_names, strict=False):
        picked = compress(reads, chosen.tobytes())
        write(unescaped(b"".join(map(SequenceRecord.fastq_bytes, picked, repeat(repeats)))))


def _open_reads(stream: io.BufferedReader) -> dnaio.FastqReader:
    if stream.peek().strip() and (format := recognise(stream)) != "fastq":
        raise BiomaskError(f"this is {format}, not FASTQ; mask it with the fasta command")
    return dnaio.FastqReader(io.BufferedReader(PlainFastq(stream)))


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
