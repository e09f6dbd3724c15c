"""The paired file: a line of amino acids, then a line of their labels."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO

from Bio.SeqIO.Interfaces import SequenceWriter
from Bio.SeqRecord import SeqRecord

from biomask.batches import title_of
from biomask.errors import BiomaskError
from biomask.files import PathLike
from biomask.io.labels import LabelIterator, labels_to_write, protein_record
from biomask.io.recognition import COMMENT_MARKS
from biomask.records.annotations import OBSERVED_EXPOSURE, segment_breaks
from biomask.sequences import letters_of

_NOT_A_LETTER = re.compile(r"[^A-Za-z*.-]")
_NOT_A_LABEL = re.compile(r"[^*-]")
_LAYOUT = re.compile(r"[\s\d]")


class PairedIterator(LabelIterator):
    """Gives records with `observed_exposure`. A chain with no `>id` line gets its position."""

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
                    yield protein_record(title, "", {OBSERVED_EXPOSURE: ""})
                title = line[1:]
                continue
            letters, labels = _checked_pair(number, line, *next(content, (0, "")))
            count += 1
            title = str(count) if title is None else title
            yield protein_record(title, letters, {OBSERVED_EXPOSURE: labels})
            title = None
        if title is not None:
            yield protein_record(title, "", {OBSERVED_EXPOSURE: ""})


class PairedWriter(SequenceWriter[str]):
    """Writes a pair for each unbroken segment, after a `>id description` line if `ids`."""

    modes = "t"

    def __init__(self, target: PathLike | IO[str], *, ids: bool = False) -> None:
        super().__init__(target)
        self.ids = ids

    def write_record(self, record: SeqRecord) -> None:
        letters, labels = letters_of(record).decode(), labels_to_write(record)
        header = f">{title_of(record)}\n" if self.ids else ""
        for start, stop in pairwise([0, *segment_breaks(record), len(letters)]):
            self.handle.write(f"{header}{letters[start:stop]}\n{labels[start:stop]}\n")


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
