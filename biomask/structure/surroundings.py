"""What surrounds each chain: its assembly's other copies, and any ligands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from biomask.core.sequences import Floats
from biomask.structure.polymers import Contents, Polypeptide, sort_out
from biomask.structure.reading import Copy, Entry, Place, Residue
from biomask.structure.surface import Spheres, Vicinity, accessible_areas

AS_DEPOSITED, ALONE = "as deposited", "alone"


@dataclass(frozen=True)
class Surroundings:
    """What may cover a chain. `biomask.label` explains the fields."""

    as_deposited: bool = False
    alone: bool = False
    ligands: bool = False
    chains: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, as_deposited: bool, alone: bool, ligands: bool, chains: str | Iterable[str] | None
    ) -> Self:
        names = chains if isinstance(chains, str) else ",".join(chains or ())
        return cls(as_deposited, alone, ligands, tuple(names.replace(",", " ").split()))


def chosen_contents(residues: Sequence[Residue], surroundings: Surroundings) -> Contents:
    return sort_out(
        [x for x in residues if not surroundings.chains or x.chain in surroundings.chains]
    )


def covering_residues(contents: Contents, surroundings: Surroundings) -> list[Residue]:
    """By default no ligands, as in DSSP, which labelled the training data."""
    proteins = [residue for protein in contents.proteins for residue in protein.residues]
    return proteins + contents.other_polymer + contents.ligands * surroundings.ligands


class Covering:
    """The atoms of all the residues that can cover others."""

    def __init__(self, residues: list[Residue]) -> None:
        self.residues, self.spheres = residues, Spheres.of(residues)
        self._sizes = [len(residue.atoms) for residue in residues]
        self._of_members: dict[frozenset[str], Spheres] = {}

    def among(self, wanted: Sequence[bool]) -> Spheres:
        return self.spheres.where(np.repeat(wanted, self._sizes))

    def moved(self, copy: Copy, frame: Floats) -> Spheres:
        if copy.members not in self._of_members:
            self._of_members[copy.members] = self.among([copy.holds(x) for x in self.residues])
        return self._of_members[copy.members].moved(frame @ copy.matrix)

    def areas(self, residues: list[Residue], others: "_Others") -> Floats:
        places = {residue.place for residue in residues}
        own = self.among([x.place in places for x in self.residues])
        vicinity = Vicinity(own)
        beside = self.among([x.place not in places and others.is_beside(x) for x in self.residues])
        # A capsid's copies are made one at a time, and only their near atoms are kept.
        near = Spheres.joined([beside, *map(vicinity.part_of, others.copies)])
        starts = np.cumsum([0, *(len(residue.atoms) for residue in residues[:-1])])
        return np.asarray(np.add.reduceat(accessible_areas(own, near), starts))


class _Others(NamedTuple):
    is_beside: Callable[[Residue], bool]  # of the residues as deposited
    copies: Iterable[Spheres] = ()


def settings(
    entry: Entry, proteins: list[Polypeptide], covering: Covering, surroundings: Surroundings
) -> Iterator[tuple[list[int], str, _Others]]:
    """Groups of chains that share their surroundings."""
    left = dict(enumerate(protein.residues[0] for protein in proteins))
    if surroundings.alone:
        amino_acids = {x.place for protein in proteins for x in protein.residues}
        for number, first in left.items():
            own = partial(_is_ligand_of, first.chain, amino_acids if surroundings.ligands else None)
            yield [number], ALONE, _Others(own)
        return
    if entry.other_models and not surroundings.as_deposited:
        rest = Spheres.of(
            covering_residues(chosen_contents(entry.other_models, surroundings), surroundings)
        )
        yield list(left), "assembly of all models", _Others(lambda _: True, [rest])
        return
    for name, copies in () if surroundings.as_deposited else entry.assemblies.items():
        for home in sorted(copies, key=lambda copy: not np.allclose(copy.matrix, np.eye(4))):
            numbers = [number for number, first in left.items() if home.holds(first)]
            if numbers:
                # Everything moves into the frame of these chains, which stay as they were.
                frame = np.asarray(np.linalg.inv(home.matrix), np.float64)
                here = [x for x in copies if np.allclose(x.matrix, home.matrix)]
                elsewhere = (x for x in copies if not np.allclose(x.matrix, home.matrix))
                moved = map(partial(covering.moved, frame=frame), elsewhere)
                yield numbers, f"assembly {name}", _Others(partial(_is_in_any, here), moved)
                left = {n: first for n, first in left.items() if n not in numbers}
    if left:
        yield list(left), AS_DEPOSITED, _Others(lambda _: True)


def _is_in_any(copies: list[Copy], residue: Residue) -> bool:
    return any(copy.holds(residue) for copy in copies)


def _is_ligand_of(chain: str, amino_acids: set[Place] | None, residue: Residue) -> bool:
    return amino_acids is not None and residue.chain == chain and residue.place not in amino_acids
