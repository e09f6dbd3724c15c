"""FASTA ids as the typed Seq-ids that `makeblastdb -parse_seqids` makes of them."""

import re

from biomask.core.errors import BiomaskError

_TEXT_TYPES = {
    "gb": "genbank",
    "emb": "embl",
    "dbj": "ddbj",
    "ref": "other",
    "sp": "swissprot",
    "tr": "swissprot",
    "pir": "pir",
    "prf": "prf",
    "tpg": "tpg",
    "tpe": "tpe",
    "tpd": "tpd",
    "gpp": "gpipe",
}
_NUMBERED_TYPES = {"gi": "gi", "bbs": "gibbsq", "bbm": "gibbmt"}
_RELEASES = {"sp": "reviewed", "tr": "unreviewed"}
_LARGEST_NUMBER = 2**31 - 1
_NUMBER = re.compile(r"(?:lcl\|)?([1-9][0-9]{0,9})")
_ACCESSION = re.compile(r"[A-Za-z]{1,6}\d[A-Za-z0-9]{3,}(\.\d+)?")
_REFSEQ = re.compile(r"[A-Za-z]{2,3}_[A-Za-z]{0,6}\d{5,}\w*(\.\d+)?")
_PDB = re.compile(r"(?:pdb\|)?(\d[A-Za-z0-9]{3})(?:[_|](\w*))?")
_RANGE = re.compile(r".*:c?\d+-\d+")


def seq_ids(name: str) -> list[str]:
    """All that `name` could become: a bare accession's type depends on NCBI's prefixes."""
    tag, *fields = name.split("|")
    tag = tag.lower()
    if not name or not name.isascii() or _RANGE.fullmatch(name):
        pass
    elif number := local_number(name):
        return [f"local id {number}"]
    elif not fields:
        return _of_bare(name)
    elif tag == "lcl":
        return [f"local str {text(fields[0])}"]
    elif tag in _NUMBERED_TYPES and fields[0].isdigit():
        return [f"{_NUMBERED_TYPES[tag]} {int(fields[0])}"]
    elif tag == "gnl" and len(fields) > 1:
        key = f"id {fields[1]}" if local_number(fields[1]) else f"str {text(fields[1])}"
        return [f"general {{ db {text(fields[0])}, tag {key} }}"]
    elif tag == "pdb" and (found := _PDB.fullmatch(name)):
        return [_pdb(*found.groups())]
    elif tag in _TEXT_TYPES and any(fields[:2]):
        return [_text_id(tag, fields[0], "".join(fields[1:2]), _RELEASES.get(tag))]
    raise BiomaskError(
        f"makeblastdb -parse_seqids would not match a mask to the id {name!r}; rename the record, "
        "or build the database without that option"
    )


def local_number(name: str) -> int | None:
    found = _NUMBER.fullmatch(name)
    return int(found[1]) if found and int(found[1]) <= _LARGEST_NUMBER else None


def text(value: str) -> str:
    return '"' + value.encode("ascii", "replace").decode().replace('"', '""') + '"'


def _of_bare(name: str) -> list[str]:
    ids = [f"local str {text(name.replace(',', '_'))}"]
    if _REFSEQ.fullmatch(name):
        ids += [_text_id(tag, name.upper()) for tag in ("ref", "gpp")]
    if _ACCESSION.fullmatch(name):  # genbank matches EMBL's and DDBJ's too
        ids += [_text_id(tag, name.upper()) for tag in ("gb", "sp", "tpg", "tpe", "tpd")]
    if found := _PDB.fullmatch(name):
        ids.append(_pdb(*found.groups()))
    return ids


def _text_id(tag: str, accession: str, name: str = "", release: str | None = None) -> str:
    stem, _, version = accession.rpartition(".")
    if not (stem and version.isdigit()):
        stem, version = accession, ""
    fields = {"name": name, "accession": stem, "release": release}
    parts = [f"{key} {text(value)}" for key, value in fields.items() if value]
    parts += [f"version {int(version)}"] if version else []
    return f"{_TEXT_TYPES[tag]} {{ {', '.join(parts)} }}"


def _pdb(entry: str, chain: str | None) -> str:
    code = f", chain {ord(chain)}" if chain and len(chain) == 1 else ""
    return f"pdb {{ mol {text(entry)}{code}{f', chain-id {text(chain)}' if chain else ''} }}"
