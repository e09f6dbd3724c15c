"""Each protein chain's relative solvent accessibility, amid whatever surrounds it."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from Bio.Data.PDBData import protein_letters_3to1, residue_sasa_scales
from numpy.typing import NDArray

from biomask.core.errors import BiomaskError
from biomask.core.files import PathLike, naming_errors, open_input
from biomask.core.sequences import Floats
from biomask.structure.files import read_text
from biomask.structure.polymers import Polypeptide, has_side_chain
from biomask.structure.reading import Entry, Place, read_entry
from biomask.structure.surroundings import (
    Covering,
    Surroundings,
    chosen_contents,
    covering_residues,
    settings,
)

_LARGEST_AREA = residue_sasa_scales["Wilke"]  # Tien et al. 2013, theoretical


class MeasuredChain(NamedTuple):
    name: str  # its id, with a count if that is taken
    letters: str
    rsa: NDArray[np.float32]  # NaN where unknown
    places: list[Place]
    positions: list[int]
    follows_previous: list[bool]
    setting: str


def measure_file(path: PathLike, name: str, surroundings: Surroundings) -> list[MeasuredChain]:
    with naming_errors(name), open_input(path) as stream:
        return measure(read_entry(read_text(stream), name), surroundings)


def measure_or_explain(
    path: PathLike, name: str, surroundings: Surroundings
) -> list[MeasuredChain] | str:
    """The file's chains, or what is wrong with it."""
    try:
        return measure_file(path, name, surroundings)
    except BiomaskError as error:
        return str(error)
    except OSError as error:
        return f"{name}: {error.strerror}"


def measure(entry: Entry, surroundings: Surroundings) -> list[MeasuredChain]:
    """Each of the author's chains once, in the first assembly that holds it."""
    contents = chosen_contents(entry.residues, surroundings)
    proteins = contents.proteins
    if missing := set(surroundings.chains) - {x.chain for x in entry.residues}:
        known = ", ".join(dict.fromkeys(x.chain for x in entry.residues))
        raise BiomaskError(f"it has no chain {', '.join(sorted(missing))}, only {known}")
    if not proteins:
        raise BiomaskError("it holds no protein chain")
    if all(map(_is_bare_backbone, proteins)):
        raise BiomaskError("it is a C-alpha trace or a bare backbone; burial needs the side chains")

    covering = Covering(covering_residues(contents, surroundings))
    measured: dict[int, tuple[Floats, str]] = {}
    for numbers, setting, others in settings(entry, proteins, covering, surroundings):
        areas = covering.areas([x for n in numbers for x in proteins[n].residues], others)
        parts = np.split(areas, np.cumsum([len(proteins[n].residues) for n in numbers]))
        measured |= {number: (part, setting) for number, part in zip(numbers, parts, strict=False)}
    seen, chains = Counter[str](), []
    for number, protein in enumerate(proteins):
        name = protein.residues[0].chain
        seen[name] += 1
        unique = f"{name} {seen[name]}" if seen[name] > 1 else name
        chains.append(_labelled(unique, protein, *measured[number]))
    return chains


def _is_bare_backbone(protein: Polypeptide) -> bool:
    return (
        sum("CB" in x.atoms or x.name == "GLY" for x in protein.residues)
        < len(protein.residues) / 2
    )


def _labelled(name: str, protein: Polypeptide, areas: Floats, setting: str) -> MeasuredChain:
    residues = protein.residues
    largest = np.array(
        [
            _LARGEST_AREA[x.name]
            if x.name in protein_letters_3to1 and has_side_chain(x)
            else np.nan
            for x in residues
        ]
    )
    letters = "".join(protein_letters_3to1.get(residue.name, "X") for residue in residues)
    if 2 * np.isfinite(largest).sum() < len(letters) - letters.count("X"):
        largest[:] = np.nan  # the few whole residues lack the neighbours that would bury them
    rsa = np.minimum(areas / largest, 1).astype(np.float32)
    places = [residue.place for residue in residues]
    return MeasuredChain(
        name, letters, rsa, places, protein.positions, protein.follows_previous, setting
    )
