"""SeqIO's GenBank writer, made to take records from any source and to lose no feature."""

import copy
import functools
import re
import threading
import warnings
from typing import Any

import numpy as np
from Bio import BiopythonWarning
from Bio.SeqFeature import SeqFeature
from Bio.SeqIO import InsdcIO
from Bio.SeqRecord import SeqRecord

from biomask.batches import id_of
from biomask.errors import BiomaskError
from biomask.molecule import Molecule, declared_evidence, lone_molecule
from biomask.records.annotations import note_molecule
from biomask.sequences import as_array, describe, has_letters, letters_of

_LONGEST_KEY, _USUAL_NAME_LENGTH = 15, 16
_LINE_LETTERS, _WORD_LETTERS = 60, 10
_INDENT = " " * 21
# Up to 59 characters, or else as few as possible, before a lone space that follows no quote.
_QUALIFIER_LINE = re.compile(r'(.{1,59}$|.{0,58}[^\s"](?= \S)|.+?(?:[^\s"](?= \S)|$)) ?')
_TRANSLATION_LINE = re.compile(".{1,59}")
_LINES_AT_ONCE = 10_000
# Biopython would take these digits for a version number, and drop their leading zero.
_NOT_A_VERSION = re.compile(r"\.0\d+$")
_changing_filters = threading.Lock()


class GenBankWriter(InsdcIO.GenBankWriter):
    def write_record(self, record: SeqRecord) -> None:
        try:
            super().write_record(_as_genbank(record))
        except (ValueError, AssertionError, TypeError, AttributeError) as error:
            raise BiomaskError(f"{describe(record)} cannot be written: {error}") from error

    # A long id shifts its lines but reads back whole, so these two spare Biopython's warnings.

    def _write_the_first_line(self, record: SeqRecord) -> None:
        if len(record.name) <= _USUAL_NAME_LENGTH:
            super()._write_the_first_line(record)
            return
        with _changing_filters, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Increasing length of locus", BiopythonWarning)
            super()._write_the_first_line(record)

    def _write_single_line(self, tag: str, text: str) -> None:
        self.handle.write(f"{tag:{self.HEADER_WIDTH}}{self.clean(text)}\n")

    def _write_feature(self, feature: SeqFeature, record_length: int) -> None:
        try:
            if feature.location is None:
                raise ValueError(
                    "Biopython could not read its location; if it spans the origin, "
                    "mark the record circular"
                )
            if len(feature.type) > _LONGEST_KEY:
                raise ValueError(f"GenBank allows keys of up to {_LONGEST_KEY} characters")
            super()._write_feature(feature, record_length)
        except ValueError as error:
            raise ValueError(f"feature {_name_of(feature)}: {error}") from error

    def _write_feature_qualifier(self, key: str, value: Any = None, quote: Any = None) -> None:
        self.handle.write(
            _qualifier_lines(key, value if value is None or isinstance(value, int) else str(value))
        )

    def _write_sequence(self, record: SeqRecord) -> None:
        """The same text as Biopython's, which writes ten letters at a time."""
        if not has_letters(record):
            super()._write_sequence(record)
            return
        letters, step = letters_of(record), _LINE_LETTERS * _LINES_AT_ONCE
        self.handle.write("ORIGIN\n")
        for start in range(0, len(letters), step):
            self.handle.write(_origin_lines(letters[start : start + step].lower(), start))


def _as_genbank(original: SeqRecord) -> SeqRecord:
    record = copy.copy(original)
    record.annotations = dict(original.annotations)
    record.id = "_".join(str(record.id).split()) or "unnamed"
    record.name = "_".join(record.name.split()) if record.name != "<unknown name>" else record.id
    if id_of(record.description) == record.id == record.name:  # a FASTA title
        record.description = record.description.strip()[len(record.id) :]
    record.description = " ".join(record.description.splitlines()).strip()
    if _NOT_A_VERSION.search(record.id):
        record.annotations.setdefault("accession", record.id)
    if declared_evidence(record) >= 0:  # anything but a known nucleotide type
        letters = letters_of(record) if has_letters(record) else b""
        molecule: Molecule = lone_molecule(record, as_array(letters), None)
        record.annotations.pop("molecule_type", None)
        note_molecule(record, molecule)
        if molecule is Molecule.PROTEIN:  # without it, Biopython warns of a long LOCUS line
            record.annotations.setdefault("topology", "linear")
    return record


def _name_of(feature: SeqFeature) -> str:
    labels = (feature.qualifiers.get(key) for key in ("locus_tag", "gene", "label", "note"))
    label = next(filter(None, labels), feature.location or "")
    return f"{feature.type} {label[0] if isinstance(label, list) else label}".strip()


@functools.lru_cache(maxsize=256, typed=True)  # thousands of our features share their qualifiers
def _qualifier_lines(key: str, value: str | int | None) -> str:
    """Wrapped only where a reader's joining restores the text: Biopython's writer splits words."""
    if value is None:
        return f"{_INDENT}/{key}\n"
    text = " ".join(str(value).splitlines()).replace('"', '""')
    is_bare = isinstance(value, int) or key in InsdcIO.GenBankWriter.FTQUAL_NO_QUOTE
    line = f"/{key}={text}" if is_bare else f'/{key}="{text}"'
    pattern = _TRANSLATION_LINE if key == "translation" else _QUALIFIER_LINE
    return "".join([f"{_INDENT}{part}\n" for part in pattern.findall(line)])


def _origin_lines(letters: bytes, start: int) -> str:
    count = -(-len(letters) // _LINE_LETTERS)
    words = as_array(letters.ljust(count * _LINE_LETTERS)).reshape(count, -1, _WORD_LETTERS)
    spaced = np.full((*words.shape[:2], 1 + _WORD_LETTERS), ord(" "), np.uint8)
    spaced[:, :, 1:] = words
    lines = spaced.reshape(count, -1).view(f"S{spaced[0].size}").ravel().tolist()
    numbered = zip(range(start + 1, start + len(letters) + 1, _LINE_LETTERS), lines, strict=True)
    return b"\n".join(map(b"%9d%s".__mod__, numbered)).decode().rstrip() + "\n"
