"""Labels and predictions as a table, one residue a line."""

import csv
import math
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from Bio.SeqIO.Interfaces import SequenceWriter
from Bio.SeqRecord import SeqRecord

from biomask.errors import BiomaskError
from biomask.exposure.chains import BURIED, EXPOSED
from biomask.files import decode
from biomask.io.labels import LabelIterator, labels_to_write, protein_record
from biomask.io.recognition import COMMENT_MARKS
from biomask.io.rows import Choice, format_rows, quoted
from biomask.records import annotations as keys
from biomask.sequences import GAPS_AND_STOPS, Sequences, as_array, letters_of

COLUMNS = ("id", "position", "residue", "exposure", "p_buried", "rsa", "segment")
_READ = (*COLUMNS, "ss")
_REQUIRED = ("id", "residue", "exposure")
_CHARACTERS = Sequences.join([b"\t%c" % code for code in range(256)])
_RECORDS_AT_ONCE = 100


class _Row(NamedTuple):
    id: str
    position: int | None
    residue: str
    exposure: str
    p_buried: float
    rsa: float
    segment: str
    ss: str


class TsvIterator(LabelIterator):
    """Gives a record a chain: a prediction if it has `p_buried`, else an observation."""

    def _parse(self, lines: Iterable[str]) -> Iterator[SeqRecord]:
        chain: list[_Row] = []
        finished = set()
        for number, row in _rows(lines):
            if chain and (row.id != chain[-1].id or row.position == 1):
                finished.add(chain[-1].id)
                yield _record(chain)
                chain = []
            if row.position not in (None, 1) and (
                row.position <= (chain[-1].position or 0) if chain else row.id in finished
            ):
                raise BiomaskError(
                    f"line {number}: position {row.position} of {row.id} is out of order; "
                    "sort the rows by id, then position"
                )
            chain.append(row)
        if chain:
            yield _record(chain)


class TsvWriter(SequenceWriter[str]):
    modes = "t"

    def write_records(self, records: Iterable[SeqRecord]) -> int:
        self.handle.write("\t".join(COLUMNS) + "\n")
        count, records = 0, iter(records)
        while group := list(islice(records, _RECORDS_AT_ONCE)):
            self.handle.write(decode(_format(group)))
            count += len(group)
        return count


def _rows(lines: Iterable[str]) -> Iterator[tuple[int, _Row]]:
    table = csv.reader(lines, "excel-tab")
    filled = (cells for cells in table if "".join(cells).strip())
    header = next((cells for cells in filled if not cells[0].startswith(COMMENT_MARKS)), None)
    if header is None:
        return
    names = [name.strip().lower() for name in header]
    for name in _READ:
        if names.count(name) > 1 or (name in _REQUIRED and name not in names):
            raise BiomaskError(
                f"line {table.line_num}: expected a header with one {name!r} column, and tabs "
                f"between columns; found {' | '.join(header)[:80]!r}"
            )
    pick = itemgetter(*(names.index(name) if name in names else -1 for name in _READ))
    padding = [""] * (len(names) + 1)  # spreadsheets drop empty cells at the end of a row
    for cells in filled:
        is_comment = cells[0].startswith(COMMENT_MARKS) and not any(cells[1:])
        if is_comment or cells == header:
            continue
        try:
            if any(cells[len(names) :]):
                raise ValueError(f"{len(cells)} cells under a header of {len(names)}")
            yield table.line_num, _checked(*map(str.strip, pick(cells + padding)))
        except ValueError as error:
            raise BiomaskError(f"line {table.line_num}: {error}") from None


def _checked(
    name: str, position: str, residue: str, label: str, p_buried: str, rsa: str, *rest: str
) -> _Row:
    if len(residue) != 1 or not (residue.encode().isalpha() or residue.encode() in GAPS_AND_STOPS):
        raise ValueError(f"residue {residue!r} is not a one-letter amino acid")
    if label not in (BURIED, EXPOSED):
        raise ValueError(f"unknown label {label!r}; use * for buried and - for exposed")
    whole, _, decimals = position.partition(".")
    if position and not (whole.isdecimal() and int(whole) and not decimals.strip("0")):
        raise ValueError(f"position {position!r} is not a whole number from 1 up")
    fractions = _fraction(p_buried, "p_buried"), _fraction(rsa, "rsa")
    return _Row(name, int(whole) if position else None, residue, label, *fractions, *rest)


def _fraction(text: str, column: str) -> float:
    if text.upper() in ("", "NA", "N/A", "NAN"):
        return math.nan
    try:
        value = float(text.replace(",", "."))  # below 1000, a comma can only be a decimal mark
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise ValueError(f"{column} {text!r} is not a number from 0 to 1")
    return value


def _record(rows: list[_Row]) -> SeqRecord:
    names, positions, residues, labels, p_buried, rsa, segments, structure = zip(*rows, strict=True)
    is_prediction = not all(map(math.isnan, p_buried))
    values: dict[str, Any] = {
        keys.EXPOSURE if is_prediction else keys.OBSERVED_EXPOSURE: "".join(labels)
    }
    if is_prediction:
        values[keys.P_BURIED] = array("f", p_buried)
    if not all(map(math.isnan, rsa)):
        values[keys.RSA if is_prediction else keys.OBSERVED_RSA] = array("f", rsa)
    if any(structure):
        values[keys.SECONDARY_STRUCTURE] = "".join(code[:1] or "-" for code in structure)
    breaks = np.array(segments[1:]) != np.array(segments[:-1])
    if None not in positions:  # rows that were taken out leave a break too
        breaks |= np.diff(positions) > 1
    values[keys.SEGMENT] = array("I", [1, *(1 + breaks.cumsum()).tolist()])
    record = protein_record(names[0], "".join(residues).upper(), values)
    record.id = names[0]
    return record


def _format(records: list[SeqRecord]) -> bytes:
    letters, offsets = Sequences.join([letters_of(record) for record in records])
    labels = as_array("".join(map(labels_to_write, records)).encode())
    owners = np.repeat(np.arange(len(records)), np.diff(offsets))
    p_buried, rsa, segments = np.full((3, len(letters)), np.nan, np.float32)
    for record, start, stop in zip(records, offsets, offsets[1:], strict=False):
        values = record.letter_annotations
        is_prediction = keys.EXPOSURE in values
        p_buried[start:stop] = values.get(keys.P_BURIED, np.nan)
        rsa[start:stop] = values.get(keys.RSA if is_prediction else keys.OBSERVED_RSA, np.nan)
        segments[start:stop] = values.get(keys.SEGMENT, 1)
    return format_rows(
        len(letters),
        Choice.among((quoted(str(record.id)) + "\t" for record in records), owners),
        np.arange(1, len(letters) + 1) - offsets[owners],
        Choice(_CHARACTERS, letters),
        Choice(_CHARACTERS, labels),
        Choice.of_fractions(p_buried),
        Choice.of_fractions(rsa),
        "\t",
        segments.astype(np.int64),
        "\n",
    )
