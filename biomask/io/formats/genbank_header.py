"""The lines of a GenBank record before its features."""

import io
import re
import threading
import warnings
from typing import Any

from Bio import BiopythonWarning
from Bio.Seq import Seq
from Bio.SeqIO.InsdcIO import GenBankWriter
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import id_of
from biomask.core.evidence import lone_molecule
from biomask.core.molecule import Molecule, declared_molecule
from biomask.core.sequences import as_array, has_letters, letters_of
from biomask.records.annotations import note_molecule

_OUR_ANNOTATIONS = {"molecule_type", "structured_comment", "chain"}
_NAMING_ANNOTATIONS = ("accession", "accessions", "gi", "sequence_version")
_FEATURES = "\nFEATURES             Location/Qualifiers\n"
_DEFINITION_LINE = re.compile(r"(\S.{0,66}\S(?!\S)|\S+) *")
_NEXT_LINE = "\n" + " " * GenBankWriter.HEADER_WIDTH
_VERSION = re.compile(r"([^.]*)\.(0|[1-9]\d*)")  # a reader would drop a leading zero
_LONGEST_TYPE, _LENGTH_END = 7, 40  # on the LOCUS line
_MOST_REMEMBERED = 256
_recently_written: dict[str, tuple[str, str, str]] = {}
_changing_filters = threading.Lock()


def is_bare(record: SeqRecord) -> bool:
    """Whether it has no more than a FASTA record does."""
    return not record.dbxrefs and record.annotations.keys() <= _OUR_ANNOTATIONS


def header_and_ending(record: SeqRecord, length: int) -> tuple[str, str]:
    """The text before the features, and that after them if there are no letters."""
    identifier = "_".join(str(record.id).split()) or "unnamed"
    name = record.name
    name = identifier if name in ("", "<unknown name>") else "_".join(name.split())
    description = "" if record.description == "<unknown description>" else record.description
    if identifier == name == id_of(description):  # a FASTA title
        description = description.strip()[len(identifier) :]
    # Biopython's wrapping takes time in the square of the length.
    definition = _NEXT_LINE.join(_DEFINITION_LINE.findall(" ".join(description.split()) + "."))
    locus_end, rest, ending = _shared_lines(record)
    return (
        f"LOCUS       {name} {str(length).rjust(27 - len(name))}{locus_end}\n"
        f"DEFINITION  {definition}\n{_accession_lines(identifier, record.annotations)}{rest}"
    ), ending


def molecule_type_of(record: SeqRecord) -> str:
    """As the LOCUS line can hold it."""
    kind = declared_molecule(record)
    if not kind:
        letters = letters_of(record) if has_letters(record) else b""
        kind, record = lone_molecule(record, as_array(letters), None), SeqRecord(Seq(letters))
        note_molecule(record, kind)
    if kind is Molecule.PROTEIN:
        return "protein"  # the one spelling that Biopython writes
    stated = str(record.annotations["molecule_type"])
    return (
        stated
        if len(stated) <= _LONGEST_TYPE
        else next(x for x in ("cRNA", "mRNA", "RNA", "DNA") if x in stated or x == "DNA")
    )


def _accession_lines(identifier: str, annotations: dict[str, Any]) -> str:
    versioned = _VERSION.fullmatch(identifier)
    accession, version = versioned[1] if versioned else identifier, identifier
    if "accession" in annotations and (stated := _first(annotations["accession"])) != accession:
        accession = version = stated
    gi = f"  GI:{_first(annotations['gi'])}" if "gi" in annotations else ""
    return f"ACCESSION   {accession}\nVERSION     {version}{gi}\n"


def _first(values: object) -> str:
    return " ".join(str(values[0] if isinstance(values, list) else values).split())


def _shared_lines(record: SeqRecord) -> tuple[str, str, str]:
    """What follows the length, the version and the features. Many records have it in common."""
    annotations = {**record.annotations, "molecule_type": molecule_type_of(record)}
    for key in _NAMING_ANNOTATIONS:
        annotations.pop(key, None)
    if "references" in annotations:  # their `repr` is only a part of them
        return _by_biopython(annotations, record.dbxrefs)
    key = repr((annotations, record.dbxrefs))
    if (lines := _recently_written.get(key)) is None:
        if len(_recently_written) >= _MOST_REMEMBERED:
            _recently_written.clear()
        lines = _recently_written[key] = _by_biopython(annotations, record.dbxrefs)
    return lines


def _by_biopython(annotations: dict[str, Any], dbxrefs: list[str]) -> tuple[str, str, str]:
    if annotations["molecule_type"] == "protein":
        annotations.setdefault("topology", "linear")  # or a long LOCUS line cannot be read
    text = io.StringIO()
    with _changing_filters, warnings.catch_warnings():
        # A long line reads back whole.
        warnings.filterwarnings("ignore", "Annotation .* too long", BiopythonWarning)
        GenBankWriter(text).write_record(
            SeqRecord(Seq(None, 1), "x", "x", "", dbxrefs, None, annotations)
        )
    header, _, ending = text.getvalue().rpartition(_FEATURES)
    locus, _, _, _, rest = (header + _FEATURES).split("\n", 4)
    return locus[_LENGTH_END:], rest, ending
