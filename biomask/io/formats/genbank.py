"""GenBank from records of any source, with no feature lost.

SeqIO writes the header. The features and letters are written here, as the same text: SeqIO splits
long words, and is slow on millions of features and bases.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import IO, Any

import numpy as np
from Bio.SeqFeature import SeqFeature
from Bio.SeqIO.InsdcIO import GenBankWriter, _insdc_location_string
from Bio.SeqRecord import SeqRecord

from biomask.core.errors import BiomaskError
from biomask.core.jit import kernel
from biomask.core.sequences import Bytes, as_array, describe, has_letters, letters_of
from biomask.io.formats.genbank_header import header_and_ending, is_bare, molecule_type_of
from biomask.records.features import Label, Span, feature_order, first_value

_LONGEST_KEY = 15
_LINE_LETTERS, _WORD_LETTERS, _NUMBER_WIDTH = 60, 10, 9
_ZERO, _SPACE, _NEWLINE = b"0 \n"
_INDENT = GenBankWriter.QUALIFIER_INDENT_STR
# Up to 59 characters, or else as few as possible, before a lone space that follows no quote.
_QUALIFIER_LINE = re.compile(r'(.{1,59}$|.{0,58}[^\s"](?= \S)|.+?(?:[^\s"](?= \S)|$)) ?')
_TRANSLATION_LINE = re.compile(".{1,59}")
_LOCATION_LINE = re.compile(".{1,59}$|.{0,58},|.+")
_LETTERS_AT_ONCE = 10_000 * _LINE_LETTERS


def write_records(records: Iterable[SeqRecord], text: IO[str]) -> int:
    count = 0
    for record in records:
        write_record(record, text)
        count += 1
    return count


def write_record(record: SeqRecord, text: IO[str], more: Sequence[Span] | None = None) -> None:
    """With `more`, even none, those join the record's features and all are sorted."""
    length = len(record)
    try:
        header, ending = header_and_ending(record, length)
        features = [(feature_order(x), _feature_text(x, length)) for x in record.features]
    except (ValueError, AssertionError, TypeError, AttributeError) as error:
        raise BiomaskError(f"{describe(record)} cannot be written: {error}") from error
    if is_bare(record) and length and all(x.type != "source" for x in record.features):
        header += f"     {'source':<16}{_span(0, length)}\n{_source_text(molecule_type_of(record))}"
    text.write(header)
    rows: Iterable[Any] = (
        features if more is None else sorted([*features, *more], key=itemgetter(0))
    )
    text.writelines(x[1] if len(x) == 2 else _span(*x[:2]).join(_label_text(x[2])) for x in rows)
    if not has_letters(record):
        text.write(ending)
        return
    letters = letters_of(record)
    text.write("ORIGIN\n")
    for start in range(0, len(letters), _LETTERS_AT_ONCE):
        part = as_array(letters[start : start + _LETTERS_AT_ONCE].lower())
        lines = np.empty(2 * len(part) + _LINE_LETTERS, np.uint8)
        text.write(str(lines[: _lay_out(part, start, lines)].data, "ascii"))
    text.write("//\n")


def _span(start: int, end: int) -> str:
    return f"{start + 1}..{end}" if end - start > 1 else str(end)


def _feature_text(feature: SeqFeature, record_length: int) -> str:
    try:
        if feature.location is None:
            raise ValueError(
                "Biopython could not read its location; if it spans the origin, mark the record "
                "circular"
            )
        if not 0 < len(feature.type) <= _LONGEST_KEY:
            raise ValueError(f"GenBank allows keys of up to {_LONGEST_KEY} characters")
        location = _insdc_location_string(feature.location, record_length)
    except ValueError as error:
        raise ValueError(f"feature {_name_of(feature)}: {error}") from error
    return f"\n{_INDENT}".join(_LOCATION_LINE.findall(location)).join(_around_location(feature))


def _around_location(feature: SeqFeature) -> tuple[str, str]:
    lines = (
        _qualifier_lines(key, value)
        for key, values in feature.qualifiers.items()
        for value in (values if isinstance(values, (list, tuple)) else [values])
    )
    return f"     {feature.type.replace(' ', '_'):<16}", "\n" + "".join(lines)


@functools.lru_cache(maxsize=4096)
def _label_text(label: Label) -> tuple[str, str]:
    return _around_location(label.feature(None))


@functools.cache
def _source_text(molecule_type: str) -> str:
    """The qualifiers that INSDC requires, for a record that came without them."""
    kind = "RNA" if "RNA" in molecule_type else "DNA"
    mol_type = (
        "" if molecule_type == "protein" else _qualifier_lines("mol_type", f"unassigned {kind}")
    )
    return _qualifier_lines("organism", "unidentified") + mol_type


def _name_of(feature: SeqFeature) -> str:
    label = first_value(feature, "locus_tag", "gene", "label", "note") or feature.location or ""
    return f"{feature.type} {label}".strip()


def _qualifier_lines(key: str, value: object) -> str:
    """Wrapped only where a reader's joining restores the text: Biopython's writer splits words."""
    if value is None:
        return f"{_INDENT}/{key}\n"
    text = " ".join(str(value).splitlines()).replace('"', '""')
    is_bare = isinstance(value, int) or key in GenBankWriter.FTQUAL_NO_QUOTE
    line = f"/{key}={text}" if is_bare else f'/{key}="{text}"'
    pattern = _TRANSLATION_LINE if key == "translation" else _QUALIFIER_LINE
    return "".join([f"{_INDENT}{part}\n" for part in pattern.findall(line)])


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
