"""Grouping a stream of records into batches of one molecule kind."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol, Self, TypeAlias

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.molecule import (
    Molecule,
    consensus,
    declared_evidence,
    letter_evidence,
    molecule_for,
)
from biomask.sequences import Ints, SequenceLike, Sequences, letters_of

# A FASTA title, the letters, and the record if there is one. FASTA input makes no SeqRecords
# unless a command needs them, since building them takes as long as masking them.
Entry: TypeAlias = tuple[str, bytes, SeqRecord | None]

# Unclear records are judged by the start of their input, whatever the batch size.
LOOK_AHEAD_RECORDS = 1000
LOOK_AHEAD_LETTERS = 5_000_000
BATCH_RECORDS = 10_000
BATCH_LETTERS = 1_000_000

_UPPER_CASE = re.compile(b"[A-Z]")


class Maskable(Protocol):
    """What masking needs of a batch, of records or of reads."""

    @property
    def sequences(self) -> Sequences: ...
    @property
    def molecule(self) -> Molecule: ...
    @property
    def input_is_lower_case(self) -> bool: ...
    def describe(self) -> str: ...


@dataclass(frozen=True)
class Batch:
    """Consecutive records of one molecule kind."""

    titles: tuple[str, ...]
    records: tuple[SeqRecord, ...]  # empty if the input made none
    sequences: Sequences
    molecule: Molecule
    input_is_lower_case: bool
    source: str = ""

    @property
    def ids(self) -> list[str]:
        return [id_of(title) for title in self.titles]

    def describe(self, number: int | None = None) -> str:
        """How messages refer to a record, by default the first that has letters."""
        if number is None:
            number = int(np.argmax(self.sequences.offsets > 0)) - 1
        return f"{self.source}{': ' if self.source else ''}record {id_of(self.titles[number])}"

    def select(self, first: int, stop: int) -> Self:
        return replace(
            self,
            titles=self.titles[first:stop],
            records=self.records[first:stop],
            sequences=self.sequences.select(first, stop),
        )

    def split(self, letters: int) -> Iterator[Self]:
        """Smaller batches of about this many letters."""
        changes = np.flatnonzero(np.diff(self.sequences.offsets[:-1] // letters)) + 1
        for first, stop in pairwise([0, *changes.tolist(), len(self.titles)]):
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
    entries: Iterable[Entry], molecule: Molecule | None = None, source: str = ""
) -> Iterator[Batch]:
    """Batch the entries of one input. `molecule` overrides what the records say."""
    entries = iter(entries)
    group = _take(entries, LOOK_AHEAD_RECORDS, LOOK_AHEAD_LETTERS)
    lower_case = is_lower_case(letters for _, letters, _ in group)
    usual_kind = None
    while group:
        titles, parts, records = zip(*group, strict=True)
        sequences = Sequences.join(parts)
        records = () if records[0] is None else records
        del group, parts  # a chromosome is not worth keeping twice
        if molecule:
            runs = [(0, len(titles), molecule)]
        else:
            evidence = _evidence(sequences, records)
            if usual_kind is None:
                usual_kind = consensus(evidence)
            if usual_kind:
                evidence[abs(evidence) == 1] = usual_kind
            runs = _runs_of_one_kind(evidence)
        for first, stop, kind in runs:
            part = sequences.select(first, stop)
            yield Batch(titles[first:stop], records[first:stop], part, kind, lower_case, source)
        group = _take(entries, BATCH_RECORDS, BATCH_LETTERS)


def is_lower_case(sequences: Iterable[bytes]) -> bool:
    return all(letters.islower() or _UPPER_CASE.search(letters) is None for letters in sequences)


def _take(entries: Iterator[Entry], most_records: int, most_letters: int) -> list[Entry]:
    group = []
    for entry in entries:
        group.append(entry)
        most_letters -= len(entry[1])
        most_records -= 1
        if most_letters <= 0 or not most_records:
            break
    return group


def _evidence(sequences: Sequences, records: tuple[SeqRecord, ...]) -> Ints:
    evidence = letter_evidence(sequences)
    if not records:
        return evidence
    declared = np.array([declared_evidence(record) for record in records])
    return np.where(declared, declared, evidence)


def _runs_of_one_kind(evidence: Ints) -> list[tuple[int, int, Molecule]]:
    changes = np.flatnonzero(np.diff(evidence > 0)) + 1
    bounds = pairwise([0, *changes.tolist(), len(evidence)])
    return [(first, stop, molecule_for(evidence[first])) for first, stop in bounds]
