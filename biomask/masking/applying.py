"""Soft and hard masks: intervals applied to letters."""

import functools

import numpy as np

from biomask.errors import ParameterError
from biomask.jit import kernel
from biomask.masking.intervals import Intervals, paint
from biomask.molecule import Molecule
from biomask.sequences import GAPS_AND_STOPS, Bytes, Ints, Sequences

_LOWER_CASE = np.array(list(bytes(range(256)).lower()), np.uint8)
_HARD_MASK_CHARS = {Molecule.NUCLEOTIDE: "N", Molecule.PROTEIN: "X"}


def soft_masked(
    sequences: Sequences, intervals: Intervals, *, reset_case: bool, input_is_lower_case: bool
) -> Sequences:
    """Lower-case the intervals, on top of any soft mask that is there unless `reset_case`.

    Where the input is lower case throughout, that is its style and not a mask.
    """
    letters = sequences.letters.copy()
    if reset_case or input_is_lower_case:
        _to_upper_case(letters, sequences.offsets, not reset_case)
    paint(letters, sequences.offsets, intervals, _LOWER_CASE)
    return Sequences(letters, sequences.offsets)


def hard_masked(
    sequences: Sequences,
    intervals: Intervals,
    molecule: Molecule,
    *,
    char: str | None,
    reset_case: bool,
) -> Sequences:
    """Replace the letters in the intervals, but not gaps and stops, with `char`, N or X."""
    letters = sequences.letters.copy()
    if reset_case:
        _to_upper_case(letters, sequences.offsets, False)
    table = replacement_table(_HARD_MASK_CHARS[molecule] if char is None else char)
    paint(letters, sequences.offsets, intervals, table)
    return Sequences(letters, sequences.offsets)


@functools.cache
def replacement_table(char: str) -> Bytes:
    if len(char) != 1 or not (char.encode().isalpha() or char.encode() in GAPS_AND_STOPS):
        raise ParameterError(f"char must be one letter, or one of * - . and not {char!r}")
    table = np.full(256, ord(char), np.uint8)
    table[list(GAPS_AND_STOPS)] = list(GAPS_AND_STOPS)
    return table


@kernel
def _to_upper_case(letters: Bytes, offsets: Ints, spare_mixed_case: bool) -> None:
    for number in range(len(offsets) - 1):
        sequence = letters[offsets[number] : offsets[number + 1]]
        has_upper_case = False
        for position in range(len(sequence)):
            has_upper_case |= bool(np.uint8(sequence[position] - 65) < 26)
        if not (has_upper_case and spare_mixed_case):
            for position in range(len(sequence)):
                sequence[position] -= 32 if np.uint8(sequence[position] - 97) < 26 else 0
