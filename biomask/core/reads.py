"""A batch of sequencing reads, held in arrays, and how their names pair them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch, id_of
from biomask.core.files import decode, encode
from biomask.core.jit import kernel
from biomask.core.molecule import Molecule
from biomask.core.sequences import Bytes, Ints, Sequences, read_only

# How two reads' ids are related, from the least like mates to the most: not at all; as read1 and
# read2; as x.1 and x.2, which may only count; by being equal; as x/1 and x/2, or x_R1 and x_R2.
UNRELATED, NUMBERED, SUFFIXED, EQUAL, MATES = range(5)
_SPACE, _SLASH, _R, _ONE, _TWO = b" /R12"
_SEPARATORS, _MATE_MARKS = tuple(b"._:-"), tuple(b"123FRfr")


@dataclass(frozen=True)
class Names(Sequence[str]):
    """Titles that stay bytes until they are wanted."""

    texts: Sequences

    def __len__(self) -> int:
        return len(self.texts.offsets) - 1

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return Names(self.texts.select(*at.indices(len(self))[:2]))
        at = range(len(self))[at]
        return decode(self.texts.select(at, at + 1).letters.tobytes())

    def __iter__(self) -> Iterator[str]:
        text = self.texts.letters.tobytes()
        return (decode(text[start:stop]) for start, stop in pairwise(self.texts.offsets.tolist()))


@dataclass(frozen=True, kw_only=True)
class Reads(Batch):
    """Those from FASTA have no qualities."""

    titles: Names
    molecule: Molecule = Molecule.NUCLEOTIDE
    are_reads: bool = True
    qualities: Bytes | None = None
    repeats_names: bool = False  # whether the file has each name again on its "+" line

    @classmethod
    def from_batch(cls, batch: Batch) -> Self:
        names = Names(Sequences.join(list(map(encode, batch.titles))))
        return cls(titles=names, sequences=batch.sequences, source=batch.source, are_reads=False)

    def select(self, first: int, stop: int) -> Self:
        start, end = self.sequences.offsets[[first, stop]]
        qualities = None if self.qualities is None else self.qualities[start:end]
        return replace(super().select(first, stop), qualities=qualities)

    def followed_by(self, other: Self) -> Self:
        both = [x.qualities for x in (self, other) if x.qualities is not None]
        return replace(
            self,
            titles=Names(self.titles.texts.followed_by(other.titles.texts)),
            sequences=self.sequences.followed_by(other.sequences),
            qualities=read_only(np.concatenate(both)) if both else None,
        )

    def with_records(self) -> Self:
        """As SeqIO makes them from FASTQ."""
        assert self.qualities is not None
        letters, scores = self.sequences.letters.tobytes(), (self.qualities - 33).tolist()
        records = []
        for title, (start, stop) in zip(
            self.titles, pairwise(self.sequences.offsets.tolist()), strict=True
        ):
            record = SeqRecord(Seq(letters[start:stop]), id_of(title), id_of(title), title.rstrip())
            record.letter_annotations["phred_quality"] = scores[start:stop]
            records.append(record)
        return replace(self, records=tuple(records))


def relations(first: Names, second: Names) -> Bytes:
    """Of each read in `first` to the one at its place in `second`."""
    found = np.empty(min(len(first), len(second)), np.uint8)
    _relate(*first.texts, *second.texts, found)
    return found


@kernel
def _relate(
    firsts: Bytes, first_offsets: Ints, seconds: Bytes, second_offsets: Ints, found: Bytes
) -> None:
    for number in range(len(found)):
        first = firsts[first_offsets[number] : first_offsets[number + 1]]
        second = seconds[second_offsets[number] : second_offsets[number + 1]]
        last = _id_length(first) - 1
        differences = abs(last + 1 - _id_length(second))
        for position in range(0 if differences else last):
            differences += first[position] != second[position]
        if differences or last < 0:
            found[number] = UNRELATED if differences else NUMBERED
            continue
        one, other, before = first[last], second[last], first[last - 1] if last else 0
        if one == other:
            found[number] = EQUAL
        elif one not in _MATE_MARKS or other not in _MATE_MARKS:
            found[number] = UNRELATED
        elif before == _SLASH or (before == _R and last > 1 and first[last - 2] in _SEPARATORS):
            found[number] = MATES
        else:
            is_suffix = before in _SEPARATORS and one == _ONE and other == _TWO
            found[number] = SUFFIXED if is_suffix else NUMBERED


@kernel
def _id_length(title: Bytes) -> int:
    for position in range(len(title)):
        if title[position] <= _SPACE:
            return position
    return len(title)
