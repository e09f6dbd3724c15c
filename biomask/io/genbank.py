"""SeqIO's GenBank writer, made to take records from any source and to lose no feature."""

import functools
import re
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from Bio import BiopythonWarning
from Bio.SeqFeature import SeqFeature
from Bio.SeqIO import InsdcIO
from Bio.SeqRecord import SeqRecord

from biomask.batches import id_of
from biomask.errors import BiomaskError
from biomask.jit import kernel
from biomask.molecule import CLEAR_PROTEIN, declared_evidence, lone_molecule
from biomask.records.annotations import note_molecule
from biomask.records.features import FeatureSet, first_value, new_feature
from biomask.sequences import Bytes, as_array, describe, has_letters, letters_of

_LONGEST_KEY, _USUAL_NAME_LENGTH = 15, 16
_LINE_LETTERS, _WORD_LETTERS, _NUMBER_WIDTH = 60, 10, 9
_ZERO, _SPACE, _NEWLINE = b"0 \n"
_LINE_WIDTH = InsdcIO.GenBankWriter.MAX_WIDTH
_INDENT = InsdcIO.GenBankWriter.QUALIFIER_INDENT_STR
# Up to 59 characters, or else as few as possible, before a lone space that follows no quote.
_QUALIFIER_LINE = re.compile(r'(.{1,59}$|.{0,58}[^\s"](?= \S)|.+?(?:[^\s"](?= \S)|$)) ?')
_TRANSLATION_LINE = re.compile(".{1,59}")
_LETTERS_AT_ONCE = 10_000 * _LINE_LETTERS
# Biopython would take these digits for a version number, and drop their leading zero.
_NOT_A_VERSION = re.compile(r"\.0\d+$")
_changing_filters = threading.Lock()


class GenBankWriter(InsdcIO.GenBankWriter):
    def write_record(self, record: SeqRecord, more: Sequence[FeatureSet] = ()) -> None:
        """Write the record, with the features in `more` after its own."""
        self._more = more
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
        self.handle.write(tag.ljust(self.HEADER_WIDTH) + text.replace("\n", " ") + "\n")

    def _write_multi_line(self, tag: str, text: str) -> None:
        self.handle.write(_header_lines(tag, text))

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
        self.handle.write(_qualifier_lines(key, value))

    def _write_sequence(self, record: SeqRecord) -> None:
        """The same text as Biopython's, which writes ten letters at a time."""
        for kind, name, regions in self._more:  # the feature table ends here
            for start, end, details in regions:
                key, qualifiers = _feature_text(kind + details, name)
                location = f"{start + 1}..{end}" if end - start > 1 else end
                self.handle.write(f"{key}{location}\n{qualifiers}")
        if not has_letters(record):
            super()._write_sequence(record)
            return
        letters = letters_of(record)
        self.handle.write("ORIGIN\n")
        for start in range(0, len(letters), _LETTERS_AT_ONCE):
            part = as_array(letters[start : start + _LETTERS_AT_ONCE].lower())
            text = np.empty(2 * len(part) + _LINE_LETTERS, np.uint8)
            self.handle.write(str(text[: _lay_out(part, start, text)].data, "ascii"))


def _as_genbank(original: SeqRecord) -> SeqRecord:
    record = SeqRecord(None)
    vars(record).update(vars(original), annotations=dict(original.annotations))
    record.id = "_".join(str(record.id).split()) or "unnamed"
    record.name = "_".join(record.name.split()) if record.name != "<unknown name>" else record.id
    if id_of(record.description) == record.id == record.name:  # a FASTA title
        record.description = record.description.strip()[len(record.id) :]
    record.description = " ".join(record.description.splitlines()).strip()
    if _NOT_A_VERSION.search(record.id):
        record.annotations.setdefault("accession", record.id)
    if not declared_evidence(record):
        letters = letters_of(record) if has_letters(record) else b""
        note_molecule(record, lone_molecule(record, as_array(letters), None))
    if declared_evidence(record) == CLEAR_PROTEIN:
        record.annotations["molecule_type"] = "protein"  # the one spelling that Biopython writes
        record.annotations.setdefault("topology", "linear")  # or it warns of a long LOCUS line
    return record


def _name_of(feature: SeqFeature) -> str:
    label = first_value(feature, "locus_tag", "gene", "label", "note") or feature.location or ""
    return f"{feature.type} {label}".strip()


def _qualifier_lines(key: str, value: object) -> str:
    """Wrapped only where a reader's joining restores the text: Biopython's writer splits words."""
    if value is None:
        return f"{_INDENT}/{key}\n"
    text = " ".join(str(value).splitlines()).replace('"', '""')
    is_bare = isinstance(value, int) or key in InsdcIO.GenBankWriter.FTQUAL_NO_QUOTE
    line = f"/{key}={text}" if is_bare else f'/{key}="{text}"'
    pattern = _TRANSLATION_LINE if key == "translation" else _QUALIFIER_LINE
    return "".join([f"{_INDENT}{part}\n" for part in pattern.findall(line)])


@functools.lru_cache  # most header lines recur in every record
def _header_lines(tag: str, text: str) -> str:
    width = InsdcIO.GenBankWriter.HEADER_WIDTH
    lines = InsdcIO.GenBankWriter._split_multi_line(text.replace("\n", " "), _LINE_WIDTH - width)
    return tag.ljust(width) + ("\n" + " " * width).join(lines) + "\n"


@functools.lru_cache(maxsize=1024)
def _feature_text(note: str, region_name: str | None) -> tuple[str, str]:
    """What goes before and after the location of one of our features."""
    feature = new_feature(None, note, region_name)
    lines = (_qualifier_lines(key, value) for key, [value] in feature.qualifiers.items())
    return f"     {feature.type}".ljust(len(_INDENT)), "".join(lines)


@kernel
def _lay_out(letters: Bytes, first: int, text: Bytes) -> int:
    """Numbered lines of six words, counting from `first`."""
    written = 0
    for line in range(0, len(letters), _LINE_LETTERS):
        number = first + line + 1
        width = _NUMBER_WIDTH + (number >= 10**_NUMBER_WIDTH)
        for column in range(width - 1, -1, -1):
            text[written + column] = _ZERO + number % 10 if number else _SPACE
            number //= 10
        written += width
        for word in range(line, min(line + _LINE_LETTERS, len(letters)), _WORD_LETTERS):
            text[written] = _SPACE
            written += 1
            for position in range(word, min(word + _WORD_LETTERS, len(letters))):
                text[np.uint64(written)] = letters[np.uint64(position)]
                written += 1
        text[written] = _NEWLINE
        written += 1
    return written
