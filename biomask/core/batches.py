"""Grouping a stream of records into batches of one molecule kind."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Self, TypeAlias

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.evidence import CLEAR, consensus, evidence_of, lone_molecule, molecule_for
from biomask.core.gaps import NO_GAPS, Gaps
from biomask.core.molecule import Molecule
from biomask.core.regions import Regions
from biomask.core.sequences import Ints, SequenceLike, Sequences, as_array, describe, letters_of

# A FASTA title, the letters, and the record if there is one. FASTA input makes no SeqRecords
# unless a command needs them, since building them takes as long as masking them.
Entry: TypeAlias = tuple[str, bytes | bytearray, SeqRecord | None]

# Unclear records are judged by the start of their input, whatever the batch size.
LOOK_AHEAD_RECORDS = 1000
LOOK_AHEAD_LETTERS = 5_000_000
BATCH_RECORDS = 10_000
BATCH_LETTERS = 1_000_000


@dataclass(frozen=True)
class Batch:
    """Consecutive records of one molecule kind."""

    titles: Sequence[str]
    sequences: Sequences
    molecule: Molecule
    records: tuple[SeqRecord, ...] = ()  # empty if the input made none
    source: str = ""
    are_reads: bool = False  # whose "." is a no-call, and no gap
    is_lower_case: bool = False  # the whole input is, and so its case is no mask

    @classmethod
    def of(cls, sequence: SequenceLike, molecule: str | None, if_unclear: Molecule | None) -> Self:
        """A sequence by itself."""
        letters = as_array(letters_of(sequence))
        kind = lone_molecule(sequence, letters, molecule, if_unclear)
        if not isinstance(sequence, SeqRecord):
            return cls(("",), Sequences.single(letters), kind)
        titles = (str(sequence.id),)
        return cls(titles, Sequences.single(letters), kind, (sequence,), "", _is_read(sequence))

    @classmethod
    def of_entries(
        cls, entries: list[Entry], molecule: Molecule = Molecule.NUCLEOTIDE, source: str = ""
    ) -> Self:
        titles, parts, found = zip(*entries, strict=True)
        records = found if found[0] is not None and all(x is not None for x in found) else ()
        are_reads = bool(records) and _is_read(records[0])
        return cls(titles, Sequences.join(parts), molecule, records, source, are_reads)

    def __len__(self) -> int:
        return len(self.sequences.offsets) - 1

    @cached_property
    def ids(self) -> list[str]:
        return [id_of(title) for title in self.titles]

    @cached_property
    def gaps(self) -> Gaps:
        return NO_GAPS if self.are_reads else Gaps.of(self.sequences.letters)

    @property
    def lengths(self) -> Ints:
        """Of each record, not counting gaps."""
        return np.diff(self.gaps.letters_before(self.sequences.offsets))

    def lengths_of(self, regions: Regions) -> Ints:
        """Of each region, not counting gaps."""
        if not len(self.gaps.columns):
            return regions.ends - regions.starts
        origins, before = self.sequences.offsets[regions.numbers], self.gaps.letters_before
        return before(origins + regions.ends) - before(origins + regions.starts)

    def letters_in(self, regions: Regions) -> Ints:
        """How many letters of each record the regions cover."""
        return np.bincount(regions.numbers, self.lengths_of(regions), len(self)).astype(np.int64)

    def in_columns(self, ungapped: Regions) -> Regions:
        """Map regions from the records without their gaps back to these."""
        if not len(self.gaps.columns):
            return ungapped
        origins = self.sequences.offsets[ungapped.numbers]
        shift, rows = self.gaps.letters_before(origins), ungapped.rows.copy()
        rows[:, 1] = self.gaps.columns_of(shift + ungapped.starts) - origins
        rows[:, 2] = self.gaps.columns_of(shift + ungapped.ends - 1) + 1 - origins
        return Regions(rows, ungapped.attributes)

    def describe(self, number: int | None = None) -> str:
        """How messages refer to a record, by default the first that has letters."""
        if number is None:
            number = int(np.argmax(self.sequences.offsets > 0)) - 1
        if self.records:
            name = describe(self.records[number])
        else:
            name = f"record {id_of(self.titles[number])}" if self.titles[number] else "the sequence"
        return f"{self.source}: {name}" if self.source else name

    def select(self, first: int, stop: int) -> Self:
        return replace(
            self,
            titles=self.titles[first:stop],
            records=self.records[first:stop],
            sequences=self.sequences.select(first, stop),
        )

    def by_kind(self, if_unclear: Molecule | None) -> list[Self]:
        """Cut where the kind of molecule changes."""
        evidence = evidence_of(self.sequences, self.records)
        if if_unclear:
            evidence[abs(evidence) < CLEAR] = 1 if if_unclear is Molecule.PROTEIN else -1
        changes = np.flatnonzero(np.diff(evidence > 0)) + 1
        return [
            replace(self.select(first, stop), molecule=molecule_for(evidence[first]))
            for first, stop in pairwise([0, *changes.tolist(), len(evidence)])
        ]

    def split(self, letters: int) -> Iterator[Self]:
        """Smaller batches of about this many letters."""
        changes = np.flatnonzero(np.diff(self.sequences.offsets[:-1] // letters)) + 1
        for first, stop in pairwise([0, *changes.tolist(), len(self)]):
            yield self.select(first, stop)


def id_of(title: str) -> str:
    return title.split(None, 1)[0] if title.strip() else ""


def title_of(record: SeqRecord) -> str:
    """The record's FASTA header, as SeqIO writes it."""
    title, description = str(record.id), record.description
    if description and description != "<unknown description>":
        title = description if id_of(description) == title else f"{title} {description}"
    return title.replace("\n", " ").replace("\r", " ")


def entry_of(sequence: SequenceLike) -> Entry:
    if isinstance(sequence, SeqRecord):
        return title_of(sequence), letters_of(sequence), sequence
    return "", letters_of(sequence), None


def batches_of(
    entries: Iterable[Entry],
    molecule: Molecule | None = None,
    source: str = "",
    if_unclear: Molecule | None = None,
) -> Iterator[Batch]:
    """Batch the entries of one input. `molecule` overrides what the records say.

    `if_unclear` is the kind of an input that could be either, such as a lone poly-A.
    """
    entries, usual = iter(entries), molecule
    if molecule is None:
        opening = deque(next(_groups(entries, LOOK_AHEAD_RECORDS, LOOK_AHEAD_LETTERS), []))
        weights = [evidence_of(Sequences.join([letters]), [x])[0] for _, letters, x in opening]
        usual = consensus(np.array(weights), if_unclear)
        entries = chain((opening.popleft() for _ in range(len(opening))), entries)
    for group in _groups(entries, BATCH_RECORDS, BATCH_LETTERS):
        # A chromosome goes by itself, so that it is not copied.
        is_long = len(group) > 1 and len(group[-1][1]) >= BATCH_LETTERS
        parts = [group[:-1], group[-1:]] if is_long else [group[:]]
        group.clear()
        while parts:
            batch = Batch.of_entries(parts.pop(0), molecule or Molecule.NUCLEOTIDE, source)
            yield from [batch] if molecule else batch.by_kind(usual)
            del batch


def _groups(
    entries: Iterator[Entry], most_records: int, most_letters: int
) -> Iterator[list[Entry]]:
    group, letters = [], 0
    for entry in entries:
        group.append(entry)
        letters += len(entry[1])
        if letters >= most_letters or len(group) == most_records:
            del entry  # or a chromosome would stay until the next one has been read
            yield group
            group, letters = [], 0
    if group:
        yield group


def _is_read(record: SeqRecord) -> bool:
    return "phred_quality" in record.letter_annotations
