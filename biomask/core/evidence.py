"""Telling nucleotides from proteins by weighing their letters.

A sequence's *evidence* is positive for a protein. It is 1 in size if it could be either kind, and
`CLEAR` if it could not.
"""

from collections.abc import Sequence

import numpy as np

from biomask.core.jit import kernel
from biomask.core.molecule import Molecule, declared_molecule, named_molecule
from biomask.core.sequences import Bytes, Ints, SequenceLike, Sequences, code_table

CLEAR = 30  # a clear record outweighs this many unclear ones
_AGREEMENT = 0.9

# Roughly the log odds of a letter, in tenths. A and G say little, since protein repeats are rich
# in them. N, X, gaps and stops say nothing.
_WEIGHTS = {"A": -1, "G": -1, "C": -20, "TU": -20, "BKMRWY": 3, "DHSV": 7, "I": 15, "EFJLOPQZ": 100}
_FIRST_M_WEIGHT = 120  # an ambiguity code, but at the start far more often a methionine
_CLEAR_SCORE, _ENOUGH_SCORE = 200, 1000
_CLASSES = code_table([*_WEIGHTS])
_CLASS_WEIGHTS = np.array([*_WEIGHTS.values(), 0])
_PROTEIN_LIKE, _PROTEIN_ONLY = len(_WEIGHTS) - 3, len(_WEIGHTS) - 1  # classes
_LETTERS_PER_LOOK = 128
_LOWER_CASE_M, _A, _C, _G, _T, _N = b"mACGTN"


def lone_molecule(
    sequence: SequenceLike, letters: Bytes, name: str | None, if_unclear: Molecule | None = None
) -> Molecule:
    """The kind that is asked for by `name`, or that the sequence declares or shows."""
    if kind := named_molecule(name) or declared_molecule(sequence):
        return kind
    evidence = _weigh(letters)
    return (abs(evidence) < CLEAR and if_unclear) or molecule_for(evidence)


def evidence_of(sequences: Sequences, records: Sequence[object] = ()) -> Ints:
    """For each sequence: from its record's `molecule_type`, or else from its letters."""
    evidence = np.empty(len(sequences.offsets) - 1, np.int64)
    _weigh_each(sequences.letters, sequences.offsets, evidence)
    for number, record in enumerate(records):
        if kind := declared_molecule(record):
            evidence[number] = CLEAR if kind is Molecule.PROTEIN else -CLEAR
    return evidence


def molecule_for(evidence: int) -> Molecule:
    return Molecule.PROTEIN if evidence > 0 else Molecule.NUCLEOTIDE


def consensus(evidence: Ints, if_unclear: Molecule | None) -> Molecule | None:
    """The kind on which an input's records agree, or `None` if the input is mixed."""
    weight = abs(evidence).sum()
    if if_unclear and weight < CLEAR:
        return if_unclear
    for kind, side in ((Molecule.NUCLEOTIDE, evidence < 0), (Molecule.PROTEIN, evidence > 0)):
        if weight and abs(evidence[side].sum()) >= _AGREEMENT * weight:
            return kind
    return None


@kernel
def may_hold_proteins(letters: Bytes) -> bool:
    """Whether any letter is other than A, C, G, T or N: a quick look before weighing."""
    found = False
    for position in range(len(letters)):
        x = np.uint8(letters[position] & 0xDF)
        found |= bool((x != _A) & (x != _C) & (x != _G) & (x != _T) & (x != _N))
    return found


@kernel
def _weigh_each(letters: Bytes, offsets: Ints, evidence: Ints) -> None:
    for index in range(len(evidence)):
        evidence[index] = _weigh(letters[offsets[index] : offsets[index + 1]])


@kernel
def _weigh(letters: Bytes) -> int:
    score = _FIRST_M_WEIGHT if len(letters) and letters[0] | 32 == _LOWER_CASE_M else 0
    seen = telling = protein_like = protein_only = evidence = 0
    for start in range(0, len(letters), _LETTERS_PER_LOOK):
        look = letters[start : start + _LETTERS_PER_LOOK]
        for position in range(len(look)):
            letter_class = _CLASSES[look[position]]
            score += _CLASS_WEIGHTS[letter_class]
            seen |= 1 << letter_class
            telling += letter_class <= _PROTEIN_ONLY
            protein_like += _PROTEIN_LIKE <= letter_class <= _PROTEIN_ONLY
            protein_only += letter_class == _PROTEIN_ONLY
        bases = (seen & 1) + (seen >> 1 & 1) + (seen >> 2 & 1) + (seen >> 3 & 1)
        if score >= _CLEAR_SCORE and protein_only > 0.01 * telling:
            evidence = CLEAR
        elif score <= -_CLEAR_SCORE and protein_like <= 0.05 * telling and bases >= 3:
            evidence = -CLEAR
        else:
            evidence = (score > 0) - (score < 0)
        if abs(evidence) == CLEAR and abs(score) >= _ENOUGH_SCORE:
            break
    return evidence
