"""Reading tracks from a table, one residue a line."""

import csv
import io
import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.errors import BiomaskError
from biomask.core.files import as_text
from biomask.core.sequences import GAPS_AND_STOPS
from biomask.io.formats.chain_files import ChainIterator, protein_record
from biomask.io.recognition import COMMENT_MARKS
from biomask.io.rows import unguarded
from biomask.prediction.tracks import EXPOSURE, NO_LABEL, P_BURIED, TRACKS, Track
from biomask.records.annotations import CHAIN, NUMBER, POSITION, SEGMENT
from biomask.records.residues import FIRST_COLUMNS

_UNKNOWN = {"", "NA", "N/A", "NAN", NO_LABEL}


def read_records(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    return TsvIterator(as_text(stream))


class TsvIterator(ChainIterator):
    """Gives a record a chain: a prediction if it has `p_buried`, else an observation."""

    def _parse(self, lines: Iterable[str]) -> Iterator[SeqRecord]:
        finished = set[str]()
        for rows in _chains(lines):
            record = rows.record()
            first = record.letter_annotations.get(POSITION, [1])[0]
            if first > 1 and record.id in finished and NUMBER not in record.letter_annotations:
                raise rows.out_of_order(0)
            finished.add(str(record.id))
            yield record


class _Rows:
    """One chain's cells, which are checked a column at a time."""

    def __init__(self, names: list[str]) -> None:
        self.names, self.cells, self.lines = names, list[list[str]](), list[int]()

    def record(self) -> SeqRecord:
        self._columns = dict(zip(self.names, zip(*self.cells, strict=False), strict=False))
        name = unguarded(self._columns["id"][0].strip())
        record = protein_record(name, "".join(self._column("residue", _residue)), self._tracks())
        record.id, values = name, record.letter_annotations
        segments, positions = (
            np.array(self._column(SEGMENT, str)),
            np.array(self._column(POSITION, _position)),
        )
        breaks = segments[1:] != segments[:-1] if len(segments) else np.zeros(len(record) - 1, bool)
        if len(positions) and positions.all():
            if (steps := np.diff(positions)).min(initial=1) < 1:
                raise self.out_of_order(int(np.argmax(steps < 1)) + 1)
            breaks |= steps > 1  # rows that were taken out leave a break too
            if positions[-1] != len(record) or NUMBER in self._columns:
                values[POSITION] = array("I", positions.tolist())
        values[SEGMENT] = array("I", [1, *(1 + breaks.cumsum()).tolist()])
        if any(numbers := self._column(NUMBER, str)):
            values[NUMBER] = numbers
            record.annotations[CHAIN] = "".join(self._column(CHAIN, unguarded)[:1])
        return record

    def out_of_order(self, row: int) -> BiomaskError:
        return BiomaskError(
            f"line {self.lines[row]}: position {self._columns[POSITION][row]} of "
            f"{self._columns['id'][row]} is out of order; sort the rows by id, then position"
        )

    def _tracks(self) -> dict[str, Any]:
        is_prediction = not all(map(math.isnan, self._values(P_BURIED.column, P_BURIED)))
        found: dict[str, Any] = {}
        for track in TRACKS.values():
            own = track.key if is_prediction or not track.observable else track.observed_key
            for column, key in (
                (f"observed_{track.column}", track.observed_key),
                (track.column, own),
            ):
                values = self._values(column, track)
                if track.is_text and (text := "".join(values)).strip(NO_LABEL):
                    found[key] = text
                elif not track.is_text and not all(map(math.isnan, values)):
                    found[key] = array("f", values)
        return found or {EXPOSURE.observed_key: NO_LABEL * len(self.cells)}

    def _values(self, column: str, track: Track) -> list[Any]:
        return self._column(
            column, lambda cell: (_label if track.is_text else _number)(cell, track)
        )

    def _column(self, name: str, parse: Callable[[str], Any]) -> list[Any]:
        cells, parsed = self._columns.get(name, ()), {}
        for cell in dict.fromkeys(cells):
            try:
                parsed[cell] = parse(cell.strip())
            except ValueError as error:
                raise BiomaskError(f"line {self.lines[cells.index(cell)]}: {error}") from None
        return list(map(parsed.__getitem__, cells))


def _chains(lines: Iterable[str]) -> Iterator[_Rows]:
    """A chain ends where the id changes, where the count starts again, or at a new header."""
    table, rows, name, last = csv.reader(lines, "excel-tab"), _Rows([]), None, ""
    id_at = residue_at = position_at = 0
    for cells in table:
        if not any(cells) or (
            cells[0].startswith(COMMENT_MARKS) and not (rows.names and any(cells[1:]))
        ):
            continue
        is_plain = rows.names and len(cells) == len(rows.names) and len(cells[residue_at]) == 1
        if not is_plain:
            if not "".join(cells).strip():
                continue
            names = [re.sub(r"[\s.-]+", "_", cell.strip().lower()) for cell in cells]
            if not rows.names or {"id", "residue"} <= set(names):
                _check_header(names, cells, table.line_num)
                if names != rows.names:
                    yield from [rows] if rows.cells else ()
                    rows, id_at, residue_at = (
                        _Rows(names),
                        names.index("id"),
                        names.index("residue"),
                    )
                    position_at = names.index(POSITION) if POSITION in names else residue_at
                continue
            if any(cells[len(rows.names) :]):
                raise BiomaskError(
                    f"line {table.line_num}: {len(cells)} cells under a header of {len(rows.names)}"
                )
            cells += [""] * (
                len(rows.names) - len(cells)
            )  # spreadsheets drop empty cells at the end
        position = cells[position_at].strip()
        restarts = position in ("1", "1.0") or (
            NUMBER in rows.names and (len(position), position) < (len(last), last)
        )
        if rows.cells and (cells[id_at].strip() != name or restarts):
            yield rows
            rows = _Rows(rows.names)
        name, last = cells[id_at].strip(), position
        rows.cells.append(cells)
        rows.lines.append(table.line_num)
    yield from [rows] if rows.cells else ()


def _check_header(names: list[str], cells: list[str], line: int) -> None:
    columns = [track.column for track in TRACKS.values()]
    wrong = [
        x
        for x in (*FIRST_COLUMNS, *columns)
        if names.count(x) > 1 or (x in ("id", "residue") and x not in names)
    ]
    if not wrong and not any(name.removeprefix("observed_") in columns for name in names):
        wrong = [EXPOSURE.column]
    if wrong:
        raise BiomaskError(
            f"line {line}: expected a header with one {wrong[0]!r} column, and tabs between "
            f"columns; found {' | '.join(cells)[:80]!r}"
        )


def _residue(cell: str) -> str:
    if len(cell) != 1 or not (cell.encode().isalpha() or cell.encode() in GAPS_AND_STOPS):
        raise ValueError(f"residue {cell!r} is not a one-letter amino acid")
    return cell.upper()


def _position(cell: str) -> int:
    whole, _, decimals = cell.partition(".")
    if cell and not (whole.isdecimal() and 0 < int(whole) < 2**32 and not decimals.strip("0")):
        raise ValueError(f"position {cell!r} is not a whole number from 1 up")
    return int(whole or 0)


def _label(cell: str, track: Track) -> str:
    if cell.upper() in _UNKNOWN:
        return NO_LABEL
    if letter := next((x for x in (cell, cell.upper()) if len(x) == 1 and x in track.letters), ""):
        return letter
    choices = ", ".join(f"{state.letter} for {state.name}" for state in track.states)
    raise ValueError(f"unknown label {cell!r} under {track.column}; use {choices}")


def _number(cell: str, track: Track) -> float:
    if cell.upper() in _UNKNOWN:
        return math.nan
    try:
        value = float(cell.replace(",", "."))  # below 1000, a comma can only be a decimal mark
    except ValueError:
        value = math.nan
    if not (value in range(len(track.states)) if track.states else 0 <= value <= 1):
        raise ValueError(
            f"{track.column} {cell!r} is not {'1 or 0' if track.states else 'a number from 0 to 1'}"
        )
    return value
