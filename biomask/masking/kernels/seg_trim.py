"""SEG's second stage: trimming a raw segment to its least probable substring.

A substring's score is the log probability of a composition like its own:

    [ln 20! - sum of ln m!] + [ln L! - sum of ln c!] - L ln 20

L is its length, c each amino acid's count, and m how many amino acids share each count.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biomask.core.jit import inlined, kernel
from biomask.core.sequences import AMINO_ACID_CODES, AMINO_ACIDS, Bytes, Floats, Ints

_LETTERS = len(AMINO_ACIDS)
_LN_20 = math.log(_LETTERS)
_TABULATED = 10_000  # segmasker has six decimals of ln n! up to here, and Stirling's beyond
_NEAR_TIE = 1e-5
_ONE = np.uint64(1)


class TrimTables(NamedTuple):
    """Constants and scratch space for one thread."""

    max_trim: int
    ln_factorial: Floats
    ln_next: Floats  # ln (n + 1)! - ln n!
    counts: NDArray[np.uint64]  # by amino acid
    sharing: NDArray[np.uint64]  # by count
    finalists: Ints  # rows of (start, end)


def trim_tables(longest: int, max_trim: int) -> TrimTables:
    """Tables for segments of up to `longest` letters."""
    size = 1 << max(longest, _LETTERS).bit_length()  # few sizes, so few tables to cache
    return TrimTables(
        int(max_trim),
        *_ln_factorials(size),
        np.empty(_LETTERS + 1, np.uint64),
        np.empty(size + 1, np.uint64),
        np.empty((max_trim * max_trim, 2), np.int64),
    )


@functools.cache
def _ln_factorials(size: int) -> tuple[Floats, Floats]:
    tabulated = np.array([math.lgamma(n + 1) for n in range(min(size, _TABULATED) + 1)]).round(6)
    n = np.arange(_TABULATED + 1, size + 1)
    table = np.concatenate([tabulated, (n + 0.5) * np.log(n) - n + 0.9189385332])
    return table, np.diff(table)


@kernel
def trim(segment: Bytes, tables: TrimTables) -> tuple[int, int]:
    """The (start, end) with the lowest score; among equals the longest, then the leftmost."""
    best, best_start, best_end = 1.0, 0, len(segment)
    finalists = _find_finalists(segment, tables)
    for row in range(finalists):
        start, end = tables.finalists[row, 0], tables.finalists[row, 1]
        score = _rounded_score(segment[start:end], tables)
        if score < best or (score == best and end - start > best_end - best_start):
            best, best_start, best_end = score, start, end
    return best_start, best_end


@kernel
def _find_finalists(segment: Bytes, tables: TrimTables) -> int:
    """List the substrings whose scores are too near the lowest for a running sum to rank."""
    max_trim, ln_factorial, ln_next, counts, sharing, finalists = tables
    length = len(segment)
    for code in range(_LETTERS):
        counts[code] = 0
    for count in range(length + 1):
        sharing[count] = 0
    sharing[0] = _LETTERS
    partial = 0.0  # the score's terms that do not depend on L
    for position in range(length):
        partial += _add(segment[position], counts, sharing, ln_next)

    # The end sweeps down for one start and up for the next, so each step moves one letter.
    shortest = max(1, length - max_trim) + 1
    lowest, found = math.inf, 0
    start, end, falling = 0, length, True
    while True:
        score = partial + ln_factorial[np.uint64(end - start)] - (end - start) * _LN_20
        # In segmasker a substring with no standard letter never wins.
        if score < lowest + _NEAR_TIE and sharing[0] < _LETTERS:
            if score < lowest - _NEAR_TIE:
                found = 0
                # Nothing of length L scores below -L ln 20, so shorter ones cannot win.
                shortest = max(shortest, int(-score / _LN_20))
            lowest = min(lowest, score)
            finalists[found, 0], finalists[found, 1] = start, end
            found += 1
        if falling and end - start > shortest:
            end -= 1
            partial += _remove(segment[np.uint64(end)], counts, sharing, ln_next)
        elif not falling and end < length:
            partial += _add(segment[np.uint64(end)], counts, sharing, ln_next)
            end += 1
        elif length - start > shortest:
            partial += _remove(segment[start], counts, sharing, ln_next)
            start += 1
            falling = not falling
            if not falling:  # keep the length at `shortest`
                partial += _add(segment[end], counts, sharing, ln_next)
                end += 1
        else:
            return found


@inlined
def _add(
    letter: int, counts: NDArray[np.uint64], sharing: NDArray[np.uint64], ln_next: Floats
) -> float:
    """Count one more of `letter`, and return the change in the score."""
    code = AMINO_ACID_CODES[letter]
    change = 0.0
    if code < _LETTERS:
        count = counts[code]
        counts[code] = count + _ONE
        change = _regroup(count, count + _ONE, sharing, ln_next) - ln_next[count]
    return change


@inlined
def _remove(
    letter: int, counts: NDArray[np.uint64], sharing: NDArray[np.uint64], ln_next: Floats
) -> float:
    code = AMINO_ACID_CODES[letter]
    change = 0.0
    if code < _LETTERS:
        count = counts[code] - _ONE
        counts[code] = count
        change = _regroup(count + _ONE, count, sharing, ln_next) + ln_next[count]
    return change


@inlined
def _regroup(old: int, new: int, sharing: NDArray[np.uint64], ln_next: Floats) -> float:
    left_behind, joined = sharing[old] - _ONE, sharing[new]
    sharing[old], sharing[new] = left_behind, joined + _ONE
    return float(ln_next[left_behind] - ln_next[joined])


@kernel
def _rounded_score(substring: Bytes, tables: TrimTables) -> float:
    """The score summed in segmasker's order, whose rounding settles exact ties."""
    _, ln_factorial, _, counts, sharing, _ = tables
    for code in range(_LETTERS + 1):
        counts[code] = 0
    for position in range(len(substring)):
        counts[AMINO_ACID_CODES[substring[position]]] += _ONE
    for count in range(len(substring) + 1):
        sharing[count] = 0
    for code in range(_LETTERS):
        sharing[counts[code]] += _ONE
    assignments, orderings = ln_factorial[_LETTERS], ln_factorial[len(substring)]
    for count in range(len(substring), -1, -1):
        assignments -= ln_factorial[sharing[count]]
        for _ in range(sharing[count]):
            orderings -= ln_factorial[count]
    return float(assignments + orderings - len(substring) * _LN_20)
