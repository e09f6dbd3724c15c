"""Turning columns of numbers into lines of text, millions at a time."""

import functools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from biomask.core.files import encode
from biomask.core.jit import kernel
from biomask.core.sequences import Bytes, Ints, Sequences

_ZERO = ord("0")
_STEPS = 10_000
_ROWS_AT_ONCE = 1 << 14
_CHARACTERS = Sequences.join([b"%c" % code if code != ord("?") else b"" for code in range(256)])
_FORMULA = re.compile(r"(?![+-]?(\d+[A-Z]?)?$)'*[=+@\t\r-]")  # a strand or -3A is none
_NEEDS_QUOTES = re.compile(r'["\t\r\n]')


class Choice(NamedTuple):
    """A column in which each row picks one of `texts` by number."""

    texts: Sequences
    numbers: NDArray[Any]

    @classmethod
    def among(cls, texts: Iterable[str], numbers: NDArray[Any]) -> Self:
        return cls(Sequences.join([encode(text) for text in texts]), numbers)

    @classmethod
    def of_fractions(cls, fractions: NDArray[Any]) -> Self:
        """A value from 0 to 1 with four decimals, or nothing for NaN."""
        return cls(_fraction_texts(), np.fmin(np.rint(fractions.clip(0, 1) * _STEPS), _STEPS + 1))


@functools.cache
def _fraction_texts() -> Sequences:
    return Sequences.join([*(b"%.4f" % (step / _STEPS) for step in range(_STEPS + 1)), b""])


def format_rows(count: int, *columns: str | Choice | NDArray[Any]) -> bytes:
    """Join the columns of each row: fixed text, a choice of texts, or a number from 0 up."""
    if not count:
        return b""
    texts, bounds, cells = [], [np.zeros(1, np.int64)], []
    text_count = row_length = 0
    for column in columns:
        if isinstance(column, np.ndarray):
            cells.append(column)
            row_length += len(str(column.max()))
            continue
        if isinstance(column, str):
            column = Choice.among([column], np.zeros(1, np.int64))
        # All texts share one pool, and a negative cell points into it.
        cells.append(np.broadcast_to(~(column.numbers.astype(np.int64) + text_count), count))
        texts.append(column.texts.letters)
        bounds.append(column.texts.offsets[1:] + bounds[-1][-1])
        text_count += len(bounds[-1])
        row_length += int(np.diff(column.texts.offsets).max())
    pool = np.concatenate(texts), np.concatenate(bounds)
    rows_at_once = max(1, min(count, _ROWS_AT_ONCE, (1 << 24) // row_length))
    text, parts = np.empty(rows_at_once * row_length, np.uint8), []
    for first in range(0, count, rows_at_once):
        rows = np.array([column[first : first + rows_at_once] for column in cells], np.int64)
        parts.append(text[: _write_rows(rows, *pool, text)].tobytes())
    return b"".join(parts)


def format_columns(columns: Iterable[NDArray[Any] | Choice]) -> bytes:
    """Rows of cells between tabs. Bytes are letters, and floats have four decimals."""
    parts: list[str | Choice | NDArray[Any]] = []
    for column in columns:
        parts += [column if isinstance(column, Choice) else _cells_of(column), "\t"]
    first = parts[0]
    return format_rows(
        len(first.numbers if isinstance(first, Choice) else first), *parts[:-1], "\n"
    )


def _cells_of(values: NDArray[Any]) -> NDArray[Any] | Choice:
    if values.dtype == np.uint8:
        return Choice(_CHARACTERS, values)
    if values.dtype.kind in "iu":
        return values
    if values.dtype.kind == "f" and not (values > 1).any():
        return Choice.of_fractions(values)
    if values.dtype.kind == "f":
        distinct, numbers = np.unique(values.round(4), return_inverse=True)
        return Choice.among((f"{value:.4f}" for value in distinct.tolist()), numbers)
    places: dict[object, int] = {}
    numbers = np.array([places.setdefault(value, len(places)) for value in values.tolist()])
    return Choice.among((quoted("" if x is None else str(x)) for x in places), numbers)


def quoted(field: str) -> str:
    """A cell that stays text: a quote does not open a quotation, nor a sign a formula."""
    if _FORMULA.match(field):
        field = "'" + field
    return '"' + field.replace('"', '""') + '"' if _NEEDS_QUOTES.search(field) else field


def unguarded(field: str) -> str:
    """A cell as it was before `quoted` kept it from being a formula."""
    return field[1:] if field[:1] == "'" and _FORMULA.match(field) else field


@kernel
def _write_rows(cells: Ints, pool: Bytes, bounds: Ints, text: Bytes) -> int:
    one, ten = np.uint64(1), np.uint64(10)
    written = np.uint64(0)
    for row in range(cells.shape[1]):
        for column in range(cells.shape[0]):
            cell = cells[column, row]
            if cell < 0:
                for at in range(bounds[np.uint64(~cell)], bounds[np.uint64(-cell)]):
                    text[written] = pool[np.uint64(at)]
                    written += one
                continue
            number, digits, power = np.uint64(cell), one, ten
            while power <= number:
                digits, power = digits + one, power * ten
            written += digits
            for digit in range(digits):
                text[written - one - digit] = np.uint64(_ZERO) + number % ten
                number //= ten
    return int(written)
