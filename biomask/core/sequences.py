"""Letters as arrays: the form in which kernels see sequences."""

from collections.abc import Iterable, Sequence, Sized
from itertools import pairwise
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from Bio.Seq import MutableSeq, Seq, UndefinedSequenceError
from Bio.SeqRecord import SeqRecord
from numpy.typing import NDArray

from biomask.core.errors import BiomaskError

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
BASES = ("A", "C", "G", "TU")
GAPS_AND_STOPS = b"*-."

Bytes: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
SequenceLike: TypeAlias = SeqRecord | Seq | MutableSeq | str | bytes


class Sequences(NamedTuple):
    """Sequences laid end to end: number `i` is `letters[offsets[i]:offsets[i + 1]]`."""

    letters: Bytes
    offsets: Ints

    @classmethod
    def join(cls, parts: Sequence[bytes | bytearray]) -> Self:
        letters = parts[0] if len(parts) == 1 else b"".join(parts)
        return cls(as_array(letters), offsets_of(parts))

    @classmethod
    def single(cls, letters: Bytes) -> Self:
        return cls(letters, np.array((0, len(letters)), np.int64))

    def select(self, first: int, stop: int) -> Self:
        """Sequences `first` up to `stop`, sharing these letters."""
        offsets = self.offsets[first : stop + 1]
        return type(self)(self.letters[offsets[0] : offsets[-1]], offsets - offsets[0])

    def followed_by(self, other: Self) -> Self:
        letters = read_only(np.concatenate([self.letters, other.letters]))
        return type(self)(letters, np.append(self.offsets, other.offsets[1:] + self.offsets[-1]))

    def split(self) -> list[Bytes]:
        bounds = self.offsets.tolist()
        return [self.letters[start:stop] for start, stop in pairwise(bounds)]


def offsets_of(parts: Sequence[Sized]) -> Ints:
    offsets = np.zeros(len(parts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)), out=offsets[1:])
    return offsets


def as_array(letters: bytes | bytearray) -> Bytes:
    """A read-only view. Kernels always get letters this way, so that each compiles once."""
    array = np.frombuffer(letters, np.uint8)
    return array if isinstance(letters, bytes) else read_only(array)


def letters_of(sequence: SequenceLike) -> bytes:
    """The letters of a record, `Seq`, `str` or `bytes`."""
    letters = sequence.seq if isinstance(sequence, SeqRecord) else sequence
    try:
        if isinstance(letters, (Seq, MutableSeq, bytes, bytearray)):
            return bytes(letters)
        if isinstance(letters, str):
            return letters.encode("ascii")
    except UnicodeEncodeError as error:
        raise BiomaskError(f"{error.object[error.start]!r} is not a sequence letter") from None
    except UndefinedSequenceError:
        letters = None
    if letters is None:
        raise BiomaskError(
            f"{describe(sequence)} has no letters (CONTIG and WGS master entries give only a "
            "length); fetch it with its sequence"
        )
    raise TypeError(f"expected a SeqRecord, Seq, str or bytes, not {type(sequence).__name__}")


def has_letters(record: SeqRecord) -> bool:
    """CONTIG and WGS master records have only a length."""
    return record.seq is not None and record.seq.defined


def check_record(record: object) -> SeqRecord:
    if not isinstance(record, SeqRecord):
        raise TypeError(f"expected a SeqRecord to annotate, not {type(record).__name__}")
    return record


def each_record(records: Iterable[SeqRecord] | SeqRecord) -> Iterable[SeqRecord]:
    """Take a lone record as a list of one, as SeqIO does, and not as its letters."""
    return [records] if isinstance(records, SeqRecord) else records


def describe(sequence: SequenceLike) -> str:
    """How messages refer to a sequence."""
    if not isinstance(sequence, SeqRecord):
        return "the sequence"
    return f"record {sequence.name if sequence.id == '.' else sequence.id}"


def code_table(alphabet: Sequence[str]) -> Bytes:
    """Map each byte, in either case, to its place in `alphabet`, or else to `len(alphabet)`."""
    table = np.full(256, len(alphabet), np.uint8)
    for code, letters in enumerate(alphabet):
        table[list((letters + letters.lower()).encode())] = code
    return table


AMINO_ACID_CODES = code_table(AMINO_ACIDS)
BASE_CODES = code_table(BASES)


def read_only(letters: Bytes) -> Bytes:
    view = letters.view()
    view.flags.writeable = False
    return view
