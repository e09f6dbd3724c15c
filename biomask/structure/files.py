"""PDB and mmCIF as programs write them, made fit for gemmi."""

import re
from collections.abc import Iterator
from typing import IO

import gemmi

from biomask.core.errors import BiomaskError
from biomask.core.files import decode, encode
from biomask.structure.operators import multiply_out_operators

ATOM_RECORDS = ("ATOM", "HETATM")

_MMCIF_START = re.compile(r"\ufeff?\s*(#.*\s+)*data_", re.IGNORECASE)
_ANISOTROPY = re.compile(r"\nANISOU.*")  # unused, and left stranded when users filter out atoms
_END = re.compile(r"\nEND(?!\S)")
_ATOM_NAME = re.compile(r"^(?:ATOM  |HETATM).{6}(.{15})", re.MULTILINE)
_OVERFLOW = re.compile(r"^(?:ATOM  |HETATM).{24,46}\*\*", re.MULTILINE)
_PDB_COLUMNS = 78  # older files keep a line number where the charge now goes
_AMINO_ACID = "ALA|ARG|AS[NP]|CY[SX]|GL[NUY]|HI[DEPS]|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL"
# Simulation packages use four letters, the last of which would be read as part of the chain's id.
_LONG_NAME = re.compile(
    rf"^(ATOM.{{13}})(?:[NC]({_AMINO_ACID})|({_AMINO_ACID}|TIP)\w)", re.MULTILINE
)
_SHORT_NAME = re.compile(rf"^ATOM.{{13}}(?:{_AMINO_ACID}) ", re.MULTILINE)
# What gemmi needs of mmCIF's atoms, with the column that can stand in for each.
_NEEDED_COLUMNS = {
    "id": "",
    "type_symbol": "",
    "label_alt_id": "",
    "label_asym_id": "auth_asym_id",
    "auth_seq_id": "label_seq_id",
    "occupancy": "",
    "B_iso_or_equiv": "",
}


def read_text(stream: IO[bytes]) -> str:
    content = stream.read()
    if b"dataBlocks" in content[:200]:
        raise BiomaskError("this is BinaryCIF, which is not read; fetch the entry as mmCIF")
    text = decode(content)
    *_, before, last = ["", "", *text[-500:].splitlines(keepends=True)]
    is_unfinished = last.startswith(ATOM_RECORDS) and last.rstrip("\r\n") == last
    if is_unfinished and len(last) < len(before.rstrip()) - 2:
        raise BiomaskError("it is cut off in the middle of an atom's line")
    return text


def is_mmcif(text: str) -> bool:
    return bool(_MMCIF_START.match(text))


def parse_structure(
    text: str, *, splitting_repeats: bool = False, with_anisotropy: bool = False
) -> gemmi.Structure:
    """`splitting_repeats` starts a chain where a PDB file uses a residue's number again."""
    if is_mmcif(text):
        block = block_of_atoms(parse_mmcif(text))
        multiply_out_operators(block)
        structure = gemmi.make_structure_from_block(block)
    else:
        text = _past_ends(plain_pdb(text))
        if "***" in text and _OVERFLOW.search(text):
            raise BiomaskError("an atom's coordinates overflowed their columns")
        if not with_anisotropy:
            text = _ANISOTROPY.sub("", text)
        if splitting_repeats:
            text = "\n".join(_with_chain_ends(text.split("\n")))
        structure = gemmi.read_pdb_string(
            text, max_line_length=_PDB_COLUMNS, split_chain_on_ter=splitting_repeats
        )
    if not len(structure) or not structure[0].count_atom_sites():
        raise BiomaskError("it holds no atoms; expected a PDB or mmCIF file")
    return structure


def parse_mmcif(text: str) -> gemmi.cif.Document:
    document = gemmi.cif.read_string(_with_plain_lines(encode(text).decode(errors="replace")))
    block = block_of_atoms(document)
    loop = block.find_loop("_atom_site.Cartn_x").get_loop()
    for name, stand_in in _NEEDED_COLUMNS.items() if loop else ():
        if not block.find_loop(f"_atom_site.{name}"):
            loop.add_columns([f"_atom_site.{name}"], "?")
            column = block.find_loop(f"_atom_site.{name}")
            for row, value in enumerate(block.find_loop(f"_atom_site.{stand_in}")):
                column[row] = value
    return document


def block_of_atoms(document: gemmi.cif.Document) -> gemmi.cif.Block:
    return next((x for x in document if x.find_values("_atom_site.Cartn_x")), document[0])


def plain_pdb(text: str) -> str:
    """The same lines, in ASCII and with residue names of three letters."""
    text = _with_plain_lines(text).encode("ascii", "replace").decode()
    return _LONG_NAME.sub(r"\1\2\3 ", text) if _SHORT_NAME.search(text) else text


def _with_plain_lines(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _past_ends(text: str) -> str:
    """Files that were joined go on after END. A trajectory's frames do too, but start alike."""
    parts = _END.split(text)
    firsts = [found[1] for part in parts if (found := _ATOM_NAME.search(part))]
    return text if len(firsts) < 2 or firsts[0] == firsts[1] else "\nTER".join(parts)


def _with_chain_ends(lines: list[str]) -> Iterator[str]:
    seen, previous = set[str](), ""
    for line in lines:
        if line.startswith(ATOM_RECORDS) and line[20:27] != previous:
            previous = line[20:27]
            if previous in seen:
                yield "TER"
                seen.clear()
            seen.add(previous)
        yield line
