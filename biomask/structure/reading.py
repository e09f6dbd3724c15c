"""The residues of a structure's first model and how it assembles, from a file or from Bio.PDB."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import gemmi
import numpy as np
from Bio.Data.PDBData import protein_letters_3to1

from biomask.core.errors import BiomaskError
from biomask.core.sequences import Floats
from biomask.structure.files import is_mmcif, parse_structure

_ASSEMBLY_FILE = re.compile(r"\.pdb\d+(\.\w+)?$", re.IGNORECASE)  # whose models make one assembly
_WATERS = {"HOH", "DOD", "WAT", "SOL", "TIP", "H2O"}
# Selenomethionine, and the names that simulation packages give to protonation states.
_STANDARD_NAME = {name: name for name in protein_letters_3to1} | {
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

Atoms = dict[str, tuple[str, list[float]]]  # name: (element, position)
Place = tuple[str, str, int]  # a chain, a number, and how often the two have come before


class Residue(NamedTuple):
    place: Place
    name: str
    is_hetero: bool
    atoms: Atoms
    subchain: str = ""
    position: int | None = None  # in the full sequence

    @property
    def chain(self) -> str:
        return self.place[0]


class Copy(NamedTuple):
    """One application of an assembly's operator."""

    members: frozenset[str]  # chains, or mmCIF's subchains
    by_subchain: bool
    matrix: Floats  # 4 x 4

    def holds(self, residue: Residue) -> bool:
        return (residue.subchain if self.by_subchain else residue.chain) in self.members


class Entry(NamedTuple):
    residues: list[Residue]
    assemblies: dict[str, list[Copy]]
    other_models: list[Residue]  # the rest of an assembly that came expanded


def read_entry(text: str, file_name: str) -> Entry:
    """Keeps the first of each set of alternate locations, and no hydrogens or water."""
    structure = parse_structure(text)
    if _repeats_atoms(structure[0]):
        if is_mmcif(text):
            raise BiomaskError("two residues have the same chain and number")
        structure = parse_structure(text, splitting_repeats=True)
    elif not is_mmcif(text):
        structure.setup_entities()
        structure.assign_label_seq_id()
    others = list(structure)[1:] if _ASSEMBLY_FILE.search(file_name) else []
    centre = structure[0].calculate_center_of_mass()
    apart = [x for x in others if x.calculate_center_of_mass().dist(centre) > 3]  # not an ensemble
    sequenced = {
        x for entity in structure.entities if entity.full_sequence for x in entity.subchains
    }
    return Entry(
        list(_residues(structure[0], sequenced)),
        {assembly.name: list(_copies(assembly)) for assembly in structure.assemblies},
        [residue for model in apart for residue in _residues(model, sequenced)],
    )


def entry_of(entity: Any) -> Entry:
    """From a Bio.PDB structure, model or chain, none of which keeps assemblies."""
    level = getattr(entity, "level", None)
    if level not in ("S", "M", "C"):
        raise TypeError(f"expected a path or a Bio.PDB structure, not {type(entity).__name__}")
    if level == "S" and len(entity):
        entity = entity.child_list[0]
    residues = []
    for found in entity.get_residues():
        residue = next(iter(found.child_dict.values())) if found.is_disordered() == 2 else found
        hetero, number, insertion = residue.id
        place = (residue.get_parent().id.strip(), f"{number}{insertion}".strip(), 0)
        atoms = ((x.get_name(), x.element, x.coord.tolist()) for x in residue.get_unpacked_list())
        residues.append(_residue(place, residue.resname.strip(), hetero != " ", atoms))
    return Entry([x for x in residues if x.atoms and x.name not in _WATERS], {}, [])


def _repeats_atoms(model: gemmi.Model) -> bool:
    """gemmi pours residues with one chain and number into one, which then has two of everything."""
    return any(
        sum(not x.has_altloc() for x in residue["CA"]) > 1
        for chain in model
        for residue in chain
        if "CA" in residue
    )


def _residues(model: gemmi.Model, sequenced: set[str]) -> Iterator[Residue]:
    """`sequenced` has the subchains whose full sequence the file gives."""
    seen = Counter[tuple[str, str]]()
    for chain in model:
        for residue in chain.first_conformer():
            key = (chain.name, str(residue.seqid))
            if residue.name not in _WATERS:
                atoms = ((atom.name, atom.element.name, atom.pos.tolist()) for atom in residue)
                found = _residue((*key, seen[key]), residue.name, residue.het_flag == "H", atoms)
                if found.atoms:
                    position = residue.label_seq if residue.subchain in sequenced else None
                    yield found._replace(subchain=residue.subchain, position=position)
            seen[key] += 1


def _residue(
    place: Place, name: str, is_hetero: bool, atoms: Iterable[tuple[str, str, list[float]]]
) -> Residue:
    kept: Atoms = {}
    for atom, element, position in atoms:
        if name in _STANDARD_NAME:  # without an element column, CA could pass for calcium
            element = "SE" if atom == "SE" else atom[0] if atom[:1] in "CNOS" else "H"
        elif element == "X":
            element = atom.lstrip("0123456789")[:1]
        if element not in ("H", "D") and atom not in kept:
            kept[atom] = (element.upper(), position)
    return Residue(place, _STANDARD_NAME.get(name, name), is_hetero, kept)


def _copies(assembly: gemmi.Assembly) -> Iterator[Copy]:
    for generator in assembly.generators:
        members = frozenset(generator.subchains or generator.chains)
        for operator in generator.operators:
            matrix = np.eye(4)
            matrix[:3, :3] = operator.transform.mat.tolist()
            matrix[:3, 3] = operator.transform.vec.tolist()
            yield Copy(members, bool(generator.subchains), matrix)
