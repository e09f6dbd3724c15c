"""Telling nucleotides from proteins."""

from enum import StrEnum

import numpy as np

from biomask.errors import ParameterError
from biomask.jit import kernel
from biomask.sequences import Bytes, Ints, SequenceLike, Sequences, code_table


class Molecule(StrEnum):
    NUCLEOTIDE = "nucleotide"
    PROTEIN = "protein"


# What a sequence's letters say: the sign gives the kind, and the size how sure that is.
CLEAR_NUCLEOTIDE, LIKELY_NUCLEOTIDE, LIKELY_PROTEIN, CLEAR_PROTEIN = -2, -1, 1, 2

_CLASSES = code_table(("A", "C", "G", "TU", "BDHKMRSVWY", "EFIJLOPQZ", "X"))
_AMBIGUITY_CODE, _PROTEIN_ONLY, _X = 4, 5, 6
_FOUR_BASES = 0b1111
_ENOUGH_LETTERS = 30
_LETTERS_PER_LOOK = 128
_AGREEMENT = 0.9
_LOWER_CASE_M = ord("m")  # an ambiguity code, but far more often a protein's first residue

_NAMES = {
    "dna": Molecule.NUCLEOTIDE,
    "rna": Molecule.NUCLEOTIDE,
    "nucleotide": Molecule.NUCLEOTIDE,
    "protein": Molecule.PROTEIN,
}


def named_molecule(name: str | None) -> Molecule | None:
    """The molecule that a user asked for; `None` and "auto" leave it open."""
    if name is None or name == "auto":
        return None
    if name.lower() not in _NAMES:
        raise ParameterError(f"molecule must be one of {', '.join(_NAMES)}, not {name!r}")
    return _NAMES[name.lower()]


def declared_evidence(sequence: SequenceLike | None) -> int:
    """What a record's `molecule_type` says, or 0 when it says nothing."""
    molecule_type = getattr(sequence, "annotations", {}).get("molecule_type")
    if not molecule_type:
        return 0
    molecule_type = molecule_type.upper()
    if "PROTEIN" in molecule_type or molecule_type in ("PRT", "AA"):
        return CLEAR_PROTEIN
    return CLEAR_NUCLEOTIDE if "DNA" in molecule_type or "RNA" in molecule_type else 0


def lone_evidence(sequence: SequenceLike, letters: Bytes) -> int:
    """What one sequence says about itself, by its `molecule_type` or else its letters."""
    return declared_evidence(sequence) or _weigh(letters)


def lone_molecule(sequence: SequenceLike, letters: Bytes, name: str | None) -> Molecule:
    return named_molecule(name) or molecule_for(lone_evidence(sequence, letters))


def letter_evidence(sequences: Sequences) -> Ints:
    evidence = np.empty(len(sequences.offsets) - 1, np.int64)
    _weigh_each(sequences.letters, sequences.offsets, evidence)
    return evidence


def is_clear(evidence: int) -> bool:
    return evidence in (CLEAR_NUCLEOTIDE, CLEAR_PROTEIN)


def molecule_for(evidence: int) -> Molecule:
    return Molecule.PROTEIN if evidence > 0 else Molecule.NUCLEOTIDE


def consensus(evidence: Ints) -> int:
    """The kind on which an input's records agree, or 0 if the input is mixed."""
    clear = evidence[abs(evidence) > 1]
    is_protein = (clear if len(clear) else evidence) > 0
    if is_protein.sum() >= _AGREEMENT * len(is_protein):
        return LIKELY_PROTEIN
    return LIKELY_NUCLEOTIDE if (~is_protein).sum() >= _AGREEMENT * len(is_protein) else 0


@kernel
def _weigh_each(letters: Bytes, offsets: Ints, evidence: Ints) -> None:
    for index in range(len(evidence)):
        evidence[index] = _weigh(letters[offsets[index] : offsets[index + 1]])


@kernel
def _weigh(letters: Bytes) -> int:
    """Read until the kind is clear. N, gaps and stops occur in both kinds and do not count."""
    seen = bases = telling = protein_only = 0
    for start in range(0, len(letters), _LETTERS_PER_LOOK):
        look = letters[start : start + _LETTERS_PER_LOOK]
        for position in range(len(look)):
            letter_class = _CLASSES[look[position]]
            seen |= 1 << letter_class
            bases += letter_class < _AMBIGUITY_CODE
            telling += letter_class < _X
            protein_only += letter_class == _PROTEIN_ONLY
        if telling < _ENOUGH_LETTERS and start + _LETTERS_PER_LOOK < len(letters):
            continue
        if protein_only > 0.05 * telling or (telling >= _ENOUGH_LETTERS and bases < 0.5 * telling):
            return CLEAR_PROTEIN
        # All four bases are required because poly-Ala and Gly-Ala repeats are real proteins.
        like_dna = seen & _FOUR_BASES == _FOUR_BASES and protein_only <= 0.01 * telling
        if like_dna and telling >= _ENOUGH_LETTERS and bases >= 0.9 * telling:
            return CLEAR_NUCLEOTIDE
    if seen & _FOUR_BASES == _FOUR_BASES and not protein_only and bases >= 0.6 * telling:
        return LIKELY_NUCLEOTIDE
    if protein_only or seen >> _X & 1 or (telling and letters[0] | 32 == _LOWER_CASE_M):
        return LIKELY_PROTEIN
    return LIKELY_NUCLEOTIDE if bases >= 0.9 * telling else LIKELY_PROTEIN
