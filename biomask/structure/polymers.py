"""Sorting residues into protein chains, the rest of the polymers, and ligands."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from Bio.Data.PDBData import protein_letters_3to1

from biomask.structure.reading import Residue

_LONGEST_BOND = 2.5  # ångströms
_LONGEST_UNNAMED_BOND = 1.9
_LONGEST_LIGAND = 10  # residues
_SIDE_CHAIN_ATOMS = {
    letter: count
    for count, letters in enumerate(
        ["G", "A", "CS", "PTV", "DILMN", "EKQ", "H", "FR", "Y", "", "W"]
    )
    for letter in letters
}
_BACKBONE = {"N", "CA", "C", "O", "OXT", "OC1", "OC2", "OT1", "OT2", "O1", "O2"}


class Polypeptide(NamedTuple):
    residues: list[Residue]
    follows_previous: list[bool]

    @property
    def positions(self) -> list[int]:
        """In the full sequence. Without one, a break skips as many as the author's numbers do."""
        given = [residue.position or 0 for residue in self.residues]
        if all(before < after for before, after in pairwise([0, *given])):
            return given
        positions = [1]
        for pair, follows in zip(pairwise(self.residues), self.follows_previous[1:], strict=True):
            skipped = 1 if follows else _number(pair[1]) - _number(pair[0])
            positions.append(positions[-1] + max(1, skipped))
        return positions


class Contents(NamedTuple):
    proteins: list[Polypeptide]
    other_polymer: list[Residue]  # nucleic acids, and the caps of peptides
    ligands: list[Residue]


def sort_out(residues: Sequence[Residue]) -> Contents:
    contents, amino_acids = Contents([], [], []), dict[str, list[Residue]]()
    for chain, group in groupby(residues, attrgetter("chain")):
        run = list(group)
        for index, residue in enumerate(run):
            neighbours = list(pairwise(run[max(0, index - 1) : index + 2]))
            is_plain = residue.name in protein_letters_3to1 and not residue.is_hetero
            is_in_sequence = residue.position is not None and "CA" in residue.atoms
            if is_plain or is_in_sequence or any(_peptide_bonded(*pair) for pair in neighbours):
                is_cap = not any(name.startswith("CA") for name in residue.atoms)
                (contents.other_polymer if is_cap else amino_acids.setdefault(chain, [])).append(
                    residue
                )
            elif _is_nucleotide(residue, neighbours):
                contents.other_polymer.append(residue)
            else:
                contents.ligands.append(residue)
    for polypeptide in (x for chain in amino_acids.values() for x in _polypeptides(chain)):
        own = len(polypeptide.residues) - _bound_peptide(polypeptide)
        contents.proteins.append(Polypeptide(*(values[:own] for values in polypeptide)))  # type: ignore[arg-type]
        contents.ligands.extend(polypeptide.residues[own:])
    return contents


def _bound_peptide(chain: Polypeptide) -> int:
    """How many residues at the end only share the chain's id, as a ligand's amino acids do."""
    has_sequence, count = chain.residues[0].position is not None, 0
    for length in range(1, min(len(chain.residues), _LONGEST_LIGAND + 1)):
        residue = chain.residues[-length]
        if residue.position is not None or not (has_sequence or residue.is_hetero):
            break
        count = count if chain.follows_previous[-length] else length
    return count


def has_side_chain(residue: Residue) -> bool:
    """Whether a standard amino acid has all of it. Part of one would understate its area."""
    side_chain = len(residue.atoms.keys() - _BACKBONE)
    needed = _SIDE_CHAIN_ATOMS[protein_letters_3to1[residue.name]]
    return side_chain >= needed and len(residue.atoms) > 1


def _polypeptides(residues: list[Residue]) -> Iterator[Polypeptide]:
    """Several, if they share a chain's id and so use a number again."""
    current, numbers = Polypeptide([], []), set[str]()
    for residue in residues:
        follows = bool(current.residues) and _peptide_bonded(current.residues[-1], residue)
        if residue.place[1] in numbers and not follows:
            yield current
            current, numbers = Polypeptide([], []), set()
        current.residues.append(residue)
        current.follows_previous.append(follows)
        numbers.add(residue.place[1])
    yield current


def _peptide_bonded(first: Residue, second: Residue) -> bool:
    if "C" in first.atoms and "N" in second.atoms:
        return math.dist(first.atoms["C"][1], second.atoms["N"][1]) <= _LONGEST_BOND
    # A chromophore names its backbone otherwise, so any of its atoms may make the bond.
    if first.name in protein_letters_3to1 and second.name not in protein_letters_3to1:
        return _touches(first, "C", second)
    return first.name not in protein_letters_3to1 and _touches(second, "N", first)


def _touches(residue: Residue, atom: str, other: Residue) -> bool:
    return atom in residue.atoms and any(
        element in ("C", "N")
        and math.dist(residue.atoms[atom][1], position) <= _LONGEST_UNNAMED_BOND
        for element, position in other.atoms.values()
    )


def _is_nucleotide(residue: Residue, neighbours: list[tuple[Residue, Residue]]) -> bool:
    """A modified one (HETATM) only if it is bonded in, and so is no ligand."""
    if "C1'" not in residue.atoms and "C1*" not in residue.atoms:
        return False
    return not residue.is_hetero or any(
        math.dist(first.atoms[name][1], second.atoms["P"][1]) <= _LONGEST_BOND
        for first, second in neighbours
        for name in ("O3'", "O3*")
        if name in first.atoms and "P" in second.atoms
    )


def _number(residue: Residue) -> int:
    return int("".join(x for x in residue.place[1] if x in "-0123456789") or 0)
