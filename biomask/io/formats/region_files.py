"""Other programs' regions: BED, GFF3 and RepeatMasker's .out, in any order and with any headers."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from biomask.core.errors import BiomaskError, warn
from biomask.core.files import (
    PathLike,
    as_text,
    decode,
    display_name,
    encode,
    naming_errors,
    open_input,
)
from biomask.core.jit import inlined, kernel
from biomask.core.regions import Regions
from biomask.core.sequences import Bytes, Ints, as_array
from biomask.io.recognition import Head
from biomask.io.rows import unguarded
from biomask.io.table import BED, recognise
from biomask.masking.given import GivenRegions

_TAB, _NEWLINE, _SPACE, _HASH, _ZERO = b"\t\n #0"
_MOST_DIGITS = 12
_SKIPPED, _NO_NUMBER = -2, -1
_HEADER = re.compile(
    r"(track|browser)(\s|$)|SW\s+perc|score\s+div|There were no repet"
    r"|(id|chr\w*|seq\w*|contig|geno\w*)\s+\w*start\s+\w*(end|stop)(\s|$)",
    re.IGNORECASE,
)


def read_regions(path: PathLike) -> GivenRegions:
    """Read another program's mask.

    Args:
        path: BED, GFF3, RepeatMasker's .out or our region table, compressed or not. The regions
            may be unsorted and may overlap. Every feature of a GFF3 file counts.

    Returns:
        A masker, which can be joined to others with `|`.

    Examples:
        >>> _ = Path("known.bed").write_text("sp|P04156|PRIO_HUMAN 0 22")
        >>> (biomask.io.read_regions("known.bed") | biomask.Seg()).intervals(prion)[:2]
        [(0, 22), (49, 94)]
    """
    name = display_name(path)
    with naming_errors(name), open_input(path) as stream:
        format = recognise(Head.of(stream, name), "read_regions") or BED
        assert format.read_regions
        by_id = format.read_regions(encode(as_text(stream).read().replace("\ufeff", "")))
    if not by_id:
        warn(f"{name} has no regions")
    return GivenRegions(by_id, Path(path))


def read_bed(content: bytes) -> dict[str, Regions]:
    return _read(content, "BED: an id, a start and an end", (0, 1, 2, 3), first=0)


def read_table(content: bytes) -> dict[str, Regions]:
    return _read(content, "an id, a start and an end", (0, 1, 2, 3), first=1, unescape=_cell_text)


def _cell_text(cell: str) -> str:
    return unguarded(next(csv.reader([cell], "excel-tab"))[0])


def read_gff(content: bytes) -> dict[str, Regions]:
    features = content.partition(b"\n>")[0]
    return _read(
        features, "GFF3: nine columns between tabs", (0, 3, 4, 8), 1, unquote, by_tabs=True
    )


def read_repeat_masker(content: bytes) -> dict[str, Regions]:
    return _read(content, "a line of RepeatMasker's .out", (4, 5, 6, 14), first=1)


def _read(
    content: bytes,
    expected: str,
    columns: tuple[int, int, int, int],
    first: int,
    unescape: Callable[[str], str] = str,
    by_tabs: bool = False,
) -> dict[str, Regions]:
    """`columns` has the places of the id, start and end, and how many there must be."""
    text = as_array(content + b"\n")
    line_starts = np.append(0, np.flatnonzero(text == _NEWLINE) + 1)
    found = np.empty((5, len(line_starts) - 1), np.int64)
    _split_lines(text, line_starts, columns, by_tabs, found)
    hashes, id_starts, id_ends, starts, ends = found
    is_region = (starts >= first) & (ends >= starts)
    for number in np.flatnonzero(~is_region & (starts != _SKIPPED)).tolist():
        line = decode(content[line_starts[number] : line_starts[number + 1]]).strip()
        if not _HEADER.match(line):
            are_numbers = min(starts[number], ends[number]) >= 0
            problem = (
                f"a start from {first} up, and no later than the end" if are_numbers else expected
            )
            raise BiomaskError(f"line {number + 1}: expected {problem}, found {line[:60]!r}")
    [lines] = is_region.nonzero()
    distinct, numbers = np.unique(hashes[lines], return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[numbers] = lines
    ids = [unescape(decode(content[id_starts[line] : id_ends[line]])) for line in examples.tolist()]
    regions = Regions(np.column_stack([numbers, starts[lines] - first, ends[lines]])).merged()
    by_id: dict[str, Regions] = {}
    for name, own in zip(ids, regions.by_sequence(len(ids)), strict=True):
        by_id[name] = Regions.concatenated([by_id[name], own]) if name in by_id else own
    return by_id


@kernel
def _split_lines(
    text: Bytes, line_starts: Ints, columns: tuple[int, int, int, int], by_tabs: bool, found: Ints
) -> None:
    """For each line: its id's hash, where that starts and ends, and the region's start and end."""
    for line in range(found.shape[1]):
        position, stop, column = line_starts[line], line_starts[line + 1] - 1, 0
        found[3, line] = found[4, line] = _NO_NUMBER
        while column < columns[3]:
            while position < stop and text[np.uint64(position)] <= _SPACE:
                position += 1
            if position == stop or (column == 0 and text[position] == _HASH):
                found[3, line] = _NO_NUMBER if column else _SKIPPED
                break
            start = position
            while text[np.uint64(position)] > (_NEWLINE if by_tabs else _SPACE):
                position += 1
            if column == columns[0]:
                hashed = 0
                for at in range(start, position):
                    hashed = (hashed ^ text[np.uint64(at)]) * 0x1E3779B97F4A7C15 + 1
                found[0, line], found[1, line], found[2, line] = hashed, start, position
            elif column == columns[1] or column == columns[2]:
                found[3 if column == columns[1] else 4, line] = _number(text[start:position])
            column += 1


@inlined
def _number(digits: Bytes) -> int:
    value: Any = 0 if len(digits) <= _MOST_DIGITS else _NO_NUMBER
    for position in range(len(digits)):
        digit = np.int64(digits[position]) - _ZERO
        value = 10 * value + digit if value >= 0 and 0 <= digit <= 9 else _NO_NUMBER
    return int(value)
