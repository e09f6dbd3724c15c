"""What the paired file and the TSV share: SeqIO's plumbing, and the records that they give."""

import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import IO, Any

from Bio.Seq import Seq
from Bio.SeqIO.Interfaces import SequenceIterator
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import id_of
from biomask.core.files import UNDECODABLE, PathLike


class ChainIterator(SequenceIterator[str]):
    """A SeqIO iterator over a text file of labelled proteins."""

    modes = "t"

    def __init__(self, source: PathLike | IO[str]) -> None:
        super().__init__(source, fmt="exposure")
        if isinstance(source, (str, os.PathLike)):  # SeqIO opened it in the locale's encoding
            self.stream.reconfigure(encoding="utf-8", errors=UNDECODABLE)
        self._records = self._parse(line.lstrip("\ufeff") for line in self.stream)

    def __next__(self) -> SeqRecord:
        try:
            return next(self._records)
        except BaseException:
            if self.stream is not self.source:
                self.stream.close()
            raise

    @abstractmethod
    def _parse(self, lines: Iterable[str]) -> Iterator[SeqRecord]: ...


def protein_record(title: str, letters: str, letter_annotations: dict[str, Any]) -> SeqRecord:
    name = id_of(title)
    annotations: dict[str, Any] = {"molecule_type": "protein"}
    return SeqRecord(Seq(letters), name, name, title, None, None, annotations, letter_annotations)
