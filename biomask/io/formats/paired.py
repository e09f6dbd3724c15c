"""The paired file: a line of amino acids, then a line of their labels."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO

from Bio.SeqIO.Interfaces import SequenceWriter
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import title_of
from biomask.core.errors import BiomaskError
from biomask.core.files import PathLike, as_text
from biomask.core.sequences import describe, letters_of
from biomask.io.formats.chain_files import ChainIterator, protein_record
from biomask.io.recognition import COMMENT_MARKS, PREDICTION_MARK
from biomask.prediction.tracks import EXPOSURE, NO_LABEL
from biomask.records.annotations import segment_breaks

_NOT_A_LETTER = re.compile(r"[^A-Za-z*.-]")
_NOT_A_LABEL = re.compile(r"[^*-]")
_LAYOUT = re.compile(r"[\s\d]")


def read_records(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    return PairedIterator(as_text(stream))


def write_records(records: Iterable[SeqRecord], text: IO[str], *, ids: bool = False) -> int:
    return int(PairedWriter(text, ids=ids).write_file(records))


class PairedIterator(ChainIterator):
    """Gives a record a pair. A chain with no `>id` line is named by its position."""

    def _parse(self, lines: Iterable[str]) -> Iterator[SeqRecord]:
        content = (
            (number, line)
            for number, line in enumerate(map(str.strip, lines), 1)
            if line and not line.startswith(COMMENT_MARKS)
        )
        title, count = None, 0
        for number, line in content:
            if line.startswith(">"):
                if title is not None:
                    count += 1
                    yield _record(title, "", "")
                title = line[1:]
                continue
            letters, labels = _checked_pair(number, line, *next(content, (0, "")))
            count += 1
            title = str(count) if title is None else title
            yield _record(title, letters, labels)
            title = None
        if title is not None:
            yield _record(title, "", "")


class PairedWriter(SequenceWriter[str]):
    """Writes a pair for each unbroken segment, after a `>id description` line if `ids`."""

    modes = "t"

    def __init__(self, target: PathLike | IO[str], *, ids: bool = False) -> None:
        super().__init__(target)
        self.ids = ids

    def write_record(self, record: SeqRecord) -> None:
        """The prediction if there is one, else the observation."""
        annotations, letters = record.letter_annotations, letters_of(record).decode()
        stored = annotations.get(EXPOSURE.key, annotations.get(EXPOSURE.observed_key, ""))
        if len(stored) != len(letters):
            raise BiomaskError(
                f"{describe(record)} has no exposure to write; call annotate_exposure first"
            )
        labels = stored if isinstance(stored, str) else "".join(stored)
        header = (
            f">{title_of(record)}{PREDICTION_MARK * (EXPOSURE.key in annotations)}\n" * self.ids
        )
        for start, stop in pairwise([0, *segment_breaks(record), len(letters)]):
            for pair in _labelled_parts(letters[start:stop], labels[start:stop]):
                self.handle.write("{}{}\n{}\n".format(header, *pair))


def _labelled_parts(letters: str, labels: str) -> list[tuple[str, str]]:
    """The file has no sign for an unknown label: a pair leaves out gaps, and splits at the rest."""
    if NO_LABEL not in labels:
        return [(letters, labels)]
    kept = [(x, y) for x, y in zip(letters, labels, strict=True) if y != NO_LABEL or x not in "-."]
    letters, labels = "".join(x for x, _ in kept), "".join(y for _, y in kept)
    return (
        [(letters[slice(*x.span())], x[0]) for x in re.finditer(r"[*-]+", labels)]
        if kept
        else [("", "")]
    )


def _record(title: str, letters: str, labels: str) -> SeqRecord:
    key = EXPOSURE.key if title.endswith(PREDICTION_MARK) else EXPOSURE.observed_key
    return protein_record(title.removesuffix(PREDICTION_MARK), letters, {key: labels})


def _checked_pair(number: int, letters: str, label_number: int, labels: str) -> tuple[str, str]:
    letters, labels = _LAYOUT.sub("", letters), "".join(labels.split())
    if stray := _NOT_A_LETTER.search(letters):
        raise BiomaskError(f"line {number}: {stray[0]!r} is not an amino acid")
    if not _NOT_A_LABEL.search(letters) and (len(labels) != len(letters) or labels.strip("*-")):
        raise BiomaskError(f"line {number}: expected amino acids, found labels")
    if not labels or labels.startswith(">") or labels.isalpha():
        raise BiomaskError(f"line {number}: these amino acids have no label line (of * and -)")
    if stray := _NOT_A_LABEL.search(labels):
        raise BiomaskError(
            f"line {label_number}: unknown label {stray[0]!r}; use * for buried and - for exposed"
        )
    if len(labels) != len(letters):
        raise BiomaskError(
            f"line {label_number}: {len(labels)} labels for the {len(letters)} amino acids on "
            f"line {number}"
        )
    return letters.upper(), labels
