"""Solvent-accessible areas (Shrake and Rupley 1973), by RustSASA. Lengths are in ångströms."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from biomask.core.errors import BiomaskError, needs_extra
from biomask.core.sequences import Flags, Floats, Ints
from biomask.structure.reading import Residue

_PROBE_RADIUS = 1.4
_POINTS_PER_ATOM = 960
_REACH = 6.7  # atoms further apart than this cannot cover each other
_TILE = 200  # RustSASA's memory grows with the box around its atoms, however empty that is
_FARTHEST = 1e6
_CELLS_AN_AXIS = 1 << 20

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


class Spheres(NamedTuple):
    centres: Floats
    radii: Floats

    @classmethod
    def of(cls, residues: Sequence[Residue]) -> Self:
        centres = np.array([at for x in residues for _, at in x.atoms.values()]).reshape(-1, 3)
        if not (abs(centres) < _FARTHEST).all():
            raise BiomaskError("an atom has no coordinates, or impossible ones")
        radii = [
            _ATOM_RADII.get((residue.name, atom))
            or (_CARBONYL_RADIUS if atom == "C" else _ELEMENT_RADII.get(element, _OTHER_RADIUS))
            for residue in residues
            for atom, (element, _) in residue.atoms.items()
        ]
        return cls(centres, np.array(radii))

    @classmethod
    def joined(cls, parts: Sequence["Spheres"]) -> Self:
        return cls(np.vstack([x.centres for x in parts]), np.hstack([x.radii for x in parts]))

    def moved(self, matrix: Floats) -> Self:
        return type(self)(self.centres @ matrix[:3, :3].T + matrix[:3, 3], self.radii)

    def where(self, chosen: Flags) -> Self:
        return type(self)(self.centres[chosen], self.radii[chosen])


class Vicinity:
    """The space from which an atom could cover any of some atoms."""

    def __init__(self, spheres: Spheres) -> None:
        self._centres = spheres.centres
        self._cells: Ints | None = None
        self._low, self._high = self._centres.min(0) - _REACH, self._centres.max(0) + _REACH

    def part_of(self, spheres: Spheres) -> Spheres:
        boxed = spheres.where(
            ((self._low < spheres.centres) & (spheres.centres < self._high)).all(1)
        )
        if not len(boxed.radii):
            return boxed
        if self._cells is None:
            around = _cells(_REACH * np.array(list(product((-0.5, 0.5, 1.5), repeat=3))), _REACH)
            self._cells = np.unique(np.unique(_cells(self._centres, _REACH))[:, None] + around)
        return boxed.where(np.isin(_cells(boxed.centres, _REACH), self._cells, kind="sort"))


def accessible_areas(own: Spheres, others: Spheres) -> Floats:
    """Of each of the `own` atoms."""
    with needs_extra("label", "measuring structures"):
        from rust_sasa_python import calculate_sasa_internal

    areas, tiles = np.empty(len(own.radii)), _cells(own.centres - own.centres.min(0), _TILE)
    for tile in np.unique(tiles):
        inside = own.where(tiles == tile)
        rest = Spheres.joined([own.where(tiles != tile), others])
        centres, radii = Spheres.joined([inside, Vicinity(inside).part_of(rest)])
        atoms = list(
            zip(map(tuple, centres.tolist()), radii.tolist(), range(len(radii)), strict=True)
        )
        found = calculate_sasa_internal(atoms, _PROBE_RADIUS, _POINTS_PER_ATOM, threads=1)  # type: ignore[call-arg]
        areas[tiles == tile] = found[: len(inside.radii)]
    return areas


def _cells(centres: Floats, size: float) -> Ints:
    """A number for each point's cube."""
    return np.floor(centres / size).astype(np.int64) @ _CELLS_AN_AXIS ** np.arange(
        3, dtype=np.int64
    )
