"""tantan's likelihood ratios: how much a letter pair favours a repeat over chance."""

import functools
import math

import numpy as np

from biomask.molecule import Molecule
from biomask.sequences import AMINO_ACIDS, Bytes, Floats, code_table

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


@functools.cache
def likelihood_ratios(molecule: Molecule) -> tuple[Bytes, Floats]:
    """A table from bytes to codes, and the ratio for each pair of codes."""
    if molecule is Molecule.NUCLEOTIDE:
        scores = 2 * np.diag([1, 1, 1, 1, 1, 0]) - 1
        return code_table("ACGTU"), np.exp(math.log(3) * scores)
    return _protein_ratios()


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
