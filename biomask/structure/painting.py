"""A structure with a value for each residue in its B-factor column, and the rest as it was."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import gemmi

from biomask.core.errors import BiomaskError
from biomask.structure.files import (
    ATOM_RECORDS,
    block_of_atoms,
    is_mmcif,
    parse_mmcif,
    parse_structure,
    plain_pdb,
)
from biomask.structure.reading import Place

_NO_VALUE = -1.0
_LEADING_ZEROS = re.compile(r"^0+(?=\d)")


def painted(text: str, values: Mapping[Place, float], *, as_mmcif: bool) -> str:
    """Every model gets the values of the first."""
    if is_mmcif(text) != as_mmcif:
        text = _converted(text, as_mmcif)
    return (_painted_mmcif if as_mmcif else _painted_pdb)(text, values)


def _converted(text: str, as_mmcif: bool) -> str:
    structure = parse_structure(text, with_anisotropy=True)
    structure.setup_entities()
    if any(
        not residue.is_water() and _has_twins(residue)
        for chain in structure[0]
        for residue in chain
    ):
        raise BiomaskError("its chains share ids, which only its own format can keep apart")
    try:
        if as_mmcif:
            structure.assign_label_seq_id()
            return structure.make_mmcif_document().as_string()
        return structure.make_pdb_string()
    except RuntimeError as error:
        raise BiomaskError(f"it does not fit the PDB format ({error}); write .cif") from error


def _has_twins(residue: gemmi.Residue) -> bool:
    return len({(atom.name, atom.altloc) for atom in residue}) < len(residue)


def _painted_pdb(text: str, values: Mapping[Place, float]) -> str:
    lines = text.splitlines(keepends=True)
    atoms, model = {}, 0
    for index, line in enumerate(lines):
        model += line.startswith("ENDMDL")
        if line.lstrip("\ufeff").startswith(ATOM_RECORDS):
            atoms[index] = model
    plain = plain_pdb("".join(lines[index] for index in atoms)).splitlines()
    keys = (
        (str(m), x[20:22].strip(), x[22:27].strip())
        for m, x in zip(atoms.values(), plain, strict=True)
    )
    for index, value in zip(atoms, _by_atom(keys, values), strict=True):
        line = lines[index].lstrip("\ufeff")
        body = line.rstrip("\r\n")
        lines[index] = f"{body[:60]:<60}{value:6.2f}{body[66:]}{line[len(body) :]}"
    return "".join(lines)


def _painted_mmcif(text: str, values: Mapping[Place, float]) -> str:
    document = parse_mmcif(text)
    block = block_of_atoms(document)

    def column(*names: str) -> list[str]:
        """Each row's first value among these columns."""
        found = filter(None, (block.find_loop(f"_atom_site.{name}") for name in names))
        rows = zip([""] * len(factors), *(map(gemmi.cif.as_string, x) for x in found), strict=True)
        return [next(filter(None, row), "") for row in rows]

    factors = block.find_loop("_atom_site.B_iso_or_equiv")
    numbers = map(str.__add__, column("auth_seq_id", "label_seq_id"), column("pdbx_PDB_ins_code"))
    keys = zip(
        column("pdbx_PDB_model_num"), column("auth_asym_id", "label_asym_id"), numbers, strict=True
    )
    for row, value in enumerate(_by_atom(keys, values)):
        factors[row] = f"{value:.3f}"
    return document.as_string()


def _by_atom(
    keys: Iterable[tuple[str, str, str]], values: Mapping[Place, float]
) -> Iterator[float]:
    """From each atom's model, chain and residue number."""
    seen, previous, value = Counter[tuple[str, str, str]](), None, _NO_VALUE
    left = {(chain.strip(), number, count): x for (chain, number, count), x in values.items()}
    by_place = dict(left)
    for key in keys:
        if key != previous:
            place = key[1].strip(), _LEADING_ZEROS.sub("", key[2]), seen[key]
            previous, value = key, by_place.get(place, _NO_VALUE)
            seen[key] += 1
            left.pop(place, None)
        yield _NO_VALUE if math.isnan(value) else value
    for chain, number, _ in left:
        raise BiomaskError(f"residue {number} of chain {chain!r} cannot be found again to paint it")
