"""The heavy atoms of a structure's first model, from a file or from Bio.PDB."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import gemmi

from biomask.errors import BiomaskError
from biomask.files import PathLike, as_text, open_input

_MMCIF_START = re.compile(r"\s*(#.*\s+)*data_", re.IGNORECASE)
_ANISOTROPY = re.compile(r"\nANISOU.*")  # unused, and left stranded when users filter out atoms
_PDB_COLUMNS = 78  # older files keep a line number where the charge now goes


class Residue(NamedTuple):
    chain: str
    name: str
    is_hetero: bool
    atoms: dict[str, tuple[str, tuple[float, ...]]]  # name: (element, position)


def read_residues(path: PathLike) -> list[Residue]:
    """Read PDB or mmCIF, keeping the first of each set of alternate locations."""
    with open_input(path) as stream:
        text = as_text(stream).read().encode("ascii", "replace").decode()
    *_, before, last = ["", *text[-500:].split("\n")]
    if last.startswith(("ATOM", "HETATM")) and len(last) < len(before.rstrip()) - 2:
        raise BiomaskError("it is cut off in the middle of an atom's line")
    if _MMCIF_START.match(text):
        structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
    else:
        text = _ANISOTROPY.sub("", text)
        structure = gemmi.read_pdb_string(text, max_line_length=_PDB_COLUMNS)
    if not len(structure) or not structure[0].count_atom_sites():
        raise BiomaskError("it holds no atoms; expected a PDB or mmCIF file")
    return [
        Residue(
            chain.name,
            residue.name,
            residue.het_flag == "H",
            _heavy_atoms((atom.name, atom.element.name, atom.pos.tolist()) for atom in residue),
        )
        for chain in structure[0]
        for residue in chain.first_conformer()
    ]


def residues_of(entity: Any) -> list[Residue]:
    """The same from a Bio.PDB structure, model or chain."""
    level = getattr(entity, "level", None)
    if level not in ("S", "M", "C"):
        raise TypeError(f"expected a path or a Bio.PDB structure, not {type(entity).__name__}")
    if level == "S" and len(entity):
        entity = entity.child_list[0]
    return [
        Residue(
            residue.get_parent().id.strip(),
            residue.resname.strip(),
            residue.id[0] != " ",
            _heavy_atoms(
                (atom.get_name(), atom.element, atom.coord.tolist())
                for atom in residue.get_unpacked_list()
            ),
        )
        for residue in map(_first_variant, entity.get_residues())
    ]


def _first_variant(residue: Any) -> Any:
    is_point_mutation = residue.is_disordered() == 2
    return next(iter(residue.child_dict.values())) if is_point_mutation else residue


def _heavy_atoms(
    atoms: Iterable[tuple[str, str, list[float]]],
) -> dict[str, tuple[str, tuple[float, ...]]]:
    kept: dict[str, tuple[str, tuple[float, ...]]] = {}
    for name, element, position in atoms:
        if element not in ("H", "D") and name not in kept:
            kept[name] = (element.upper(), tuple(position))
    return kept
