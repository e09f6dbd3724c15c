"""tantan's likelihood ratios: how much a letter pair favours a repeat over chance."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from biomask.core.jit import kernel
from biomask.core.molecule import Molecule
from biomask.core.sequences import AMINO_ACIDS, Bytes, Floats, code_table

_PROTEIN_LAMBDA = 0.324032167348
_PROTEIN_LETTERS = AMINO_ACIDS + "BZJ*X"

# Where tantan's BLOSUM62 differs from Biopython's: (letter, partners, score), applied in order.
_BLOSUM_CHANGES = (
    ("B", "N", 4),
    ("B", "Z", 0),
    ("Q", "Z", 4),
    ("W", "Z", -2),
    ("J", _PROTEIN_LETTERS, -3),
    ("J", "IJL", 3),
    ("J", "MV", 2),
    ("J", "F", 0),
    ("J", "ACTY", -1),
    ("J", "QRSW", -2),
    ("J", "G", -4),
    ("X", _PROTEIN_LETTERS, -1),
    ("*", _PROTEIN_LETTERS, -4),
    ("*", "*", 1),
)


class Scores(NamedTuple):
    codes: Bytes  # from bytes
    ratios: Floats  # for each pair of codes
    scale: float  # lambda, which turns a score into a log probability


@functools.cache
def scores_for(molecule: Molecule, match: int, mismatch: int) -> Scores:
    if molecule is Molecule.PROTEIN:
        return Scores(*_protein_ratios(), _PROTEIN_LAMBDA)
    # Lambda makes the mean ratio of a random pair 1. From above, Newton's method cannot miss it.
    scale = math.log(4) / match
    for _ in range(100):
        equal, unequal = math.exp(scale * match), 3 * math.exp(-scale * mismatch)
        scale -= (equal + unequal - 4) / (match * equal - mismatch * unequal)
    scores = (match + mismatch) * np.diag([1, 1, 1, 1, 1, 0]) - mismatch
    return Scores(code_table("ACGTU"), np.exp(scale * scores), scale)


@kernel
def lay_out(
    sequence: Bytes,
    first: int,
    count: int,
    states: int,
    codes: Bytes,
    ratios: Any,
    none: Any,
    profile: Any,
) -> None:
    """Give each code a row of ratios against `count` letters from `first`, and those before.

    A letter's ratios for all periods are then adjacent in its row. Before the start of the
    sequence they are `none`.
    """
    missing = max(0, states - first)
    earlier = sequence[first - states + missing : first + count]
    for code in range(len(profile)):
        for column in range(missing):
            profile[code, column] = none
    for index in range(len(earlier)):
        letter, at = codes[earlier[index]], np.uint64(missing + index)
        for code in range(len(profile)):
            profile[code, at] = ratios[letter, code]


def _protein_ratios() -> tuple[Bytes, Floats]:
    from Bio.Align import substitution_matrices

    blosum = substitution_matrices.load("BLOSUM62")
    pairs = dict(blosum.items())
    for letter, partners, score in _BLOSUM_CHANGES:
        for partner in partners:
            pairs[letter, partner] = pairs[partner, letter] = score
    scores = np.full((len(_PROTEIN_LETTERS) + 1,) * 2, -4.0)  # row 0 is for U and O
    scores[1:, 1:] = [
        [pairs[row, column] for column in _PROTEIN_LETTERS] for row in _PROTEIN_LETTERS
    ]
    return code_table(("UO", *_PROTEIN_LETTERS[:-1])), np.exp(_PROTEIN_LAMBDA * scores)
