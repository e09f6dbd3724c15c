"""Relative solvent accessibility of the residues in a structure (Shrake and Rupley 1973)."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

import numpy as np
from Bio.Data.PDBData import protein_letters_3to1, residue_sasa_scales
from numpy.typing import NDArray

from biomask.errors import BiomaskError, needs_extra
from biomask.exposure.chains import Chain
from biomask.exposure.structures import Residue
from biomask.sequences import as_array

_PROBE_RADIUS = 1.4  # ångströms, as are all lengths here
_POINTS_PER_ATOM = 960
_LONGEST_PEPTIDE_BOND = 2.5
_LARGEST_AREA = residue_sasa_scales["Wilke"]  # Tien et al. 2013, theoretical

# Selenomethionine, and the names that simulation packages give to protonation states.
_STANDARD_NAME = {
    alias: name
    for name, aliases in {
        "MET": "MSE",
        "HIS": "HID HIE HIP HSD HSE HSP",
        "CYS": "CYX CYM",
        "ASP": "ASH",
        "GLU": "GLH",
        "LYS": "LYN",
    }.items()
    for alias in aliases.split()
}

# United-atom radii (ProtOr; Tsai et al. 1999). Carbon's depends on how it is bonded.
_ELEMENT_RADII = {"C": 1.88, "N": 1.64, "O": 1.42, "S": 1.77, "SE": 1.9}
_OTHER_RADIUS = 1.8
_CARBONYL_RADIUS = 1.61
_ATOM_RADII = {
    (residue, atom): radius
    for radius, atoms_by_residue in {
        _CARBONYL_RADIUS: "ARG CZ, ASN CG, ASP CG, GLN CD, GLU CD, HIS CG, PHE CG, "
        "TRP CG CD2 CE2, TYR CG CZ",
        1.76: "HIS CD2 CE1, PHE CD1 CD2 CE1 CE2 CZ, TRP CD1 CE3 CZ2 CZ3 CH2, TYR CD1 CD2 CE1 CE2",
        1.46: "ASP OD2, GLU OE2, SER OG, THR OG1, TYR OH",
    }.items()
    for residue, *atoms in map(str.split, atoms_by_residue.split(","))
    for atom in atoms
}


def measure_chains(residues: Sequence[Residue], threshold: float, *, alone: bool) -> list[Chain]:
    """Label each protein chain, amid the other chains and nucleic acids unless `alone`.

    Ligands, ions and water cover nothing, as in DSSP, which labelled the training data.
    """
    chains: dict[str, list[Residue]] = {}
    for name, run in groupby(residues, attrgetter("chain")):
        if amino_acids := list(_in_polypeptide(list(run))):
            chains.setdefault(name, []).extend(amino_acids)
    protein = [residue for chain in chains.values() for residue in chain]
    if not protein:
        raise BiomaskError("it holds no protein chain")
    if sum("CB" in x.atoms or x.name == "GLY" for x in protein) < len(protein) / 2:
        raise BiomaskError("it is a C-alpha trace or a bare backbone; burial needs the side chains")

    if alone:
        areas = [_areas(chain) for chain in chains.values()]
    else:
        nucleotides = [residue for residue in residues if _is_nucleotide(residue)]
        areas = np.split(_areas(protein + nucleotides), np.cumsum([*map(len, chains.values())]))
    return [
        _labelled(name, chain, area, threshold)
        for (name, chain), area in zip(chains.items(), areas, strict=False)
    ]


def _in_polypeptide(residues: list[Residue]) -> Iterator[Residue]:
    """Amino acids, a modified one (HETATM) only if it is bonded in and so is no ligand."""
    for index, residue in enumerate(residues):
        if "CA" not in residue.atoms:
            continue
        name = _name(residue)
        is_standard = name in protein_letters_3to1 and not residue.is_hetero
        neighbours = pairwise(residues[max(0, index - 1) : index + 2])
        if is_standard or any(_bonded(*pair) for pair in neighbours):
            yield residue


def _name(residue: Residue) -> str:
    return _STANDARD_NAME.get(residue.name, residue.name)


def _is_nucleotide(residue: Residue) -> bool:
    return not residue.is_hetero and ("C1'" in residue.atoms or "C1*" in residue.atoms)


def _bonded(first: Residue, second: Residue) -> bool:
    if "C" not in first.atoms or "N" not in second.atoms:
        return False
    return math.dist(first.atoms["C"][1], second.atoms["N"][1]) <= _LONGEST_PEPTIDE_BOND


def _areas(residues: Sequence[Residue]) -> NDArray[np.float64]:
    with needs_extra("label", "measuring structures"):
        from rust_sasa_python import calculate_sasa_internal

    spheres: list[Any] = []
    for residue in residues:
        name = _name(residue)
        for atom, (element, position) in residue.atoms.items():
            usual = _CARBONYL_RADIUS if atom == "C" else _ELEMENT_RADII.get(element, _OTHER_RADIUS)
            spheres.append((position, _ATOM_RADII.get((name, atom), usual), len(spheres)))
    if not np.isfinite([position for position, _, _ in spheres]).all():
        raise BiomaskError("an atom has no coordinates")
    areas = calculate_sasa_internal(spheres, _PROBE_RADIUS, _POINTS_PER_ATOM, threads=1)  # type: ignore[call-arg]
    owners = np.repeat(np.arange(len(residues)), [len(residue.atoms) for residue in residues])
    return np.bincount(owners, areas).astype(np.float64)


def _labelled(
    name: str, residues: list[Residue], areas: NDArray[np.float64], threshold: float
) -> Chain:
    names = [_name(residue) for residue in residues]
    letters = "".join(protein_letters_3to1.get(name, "X") for name in names)
    rsa = np.minimum(areas / [_LARGEST_AREA.get(name, np.nan) for name in names], 1)
    return Chain(
        id=name,
        letters=as_array(letters.encode()),
        buried=(rsa < threshold).astype(np.float32),
        rsa=rsa.astype(np.float32),
        follows_previous=np.array([False, *(_bonded(*pair) for pair in pairwise(residues))]),
    )
