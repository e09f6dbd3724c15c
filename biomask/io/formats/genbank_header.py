"""The lines of a GenBank record before its features."""

import functools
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
_FEATURES = "\nFEATURES             Location/Qualifiers\n"
_DEFINITION_LINE = re.compile(r"(\S.{0,66}\S(?!\S)|\S+) *")
_VERSION = re.compile(r"([^.]*)\.(0|[1-9]\d*)")
# Biopython would take these digits for a version number, and drop their leading zero.
_NOT_A_VERSION = re.compile(r"\.0\d+$")
_LONGEST_TYPE = 7
_changing_filters = threading.Lock()


def is_bare(record: SeqRecord) -> bool:
    """Whether it has no more than a FASTA record does."""
    return not record.dbxrefs and record.annotations.keys() <= _OUR_ANNOTATIONS


def header_and_ending(record: SeqRecord) -> tuple[str, str]:
    """The text before the features, and that after them if there are no letters."""
    accession = "_".join(str(record.id).split()) or "unnamed"
    name = "_".join(record.name.split()) if record.name not in ("", "<unknown name>") else accession
    description = "" if record.description == "<unknown description>" else record.description
    if id_of(description) == accession == name:  # a FASTA title
        description = description.strip()[len(accession) :]
    # Biopython's wrapping takes time in the square of the length.
    lines = _DEFINITION_LINE.findall(" ".join(description.split()) + ".")
    definition = "DEFINITION  " + ("\n" + " " * GenBankWriter.HEADER_WIDTH).join(lines)
    molecule_type = molecule_type_of(record)
    if is_bare(record):  # all such records share the rest, so Biopython need write it only once
        comments: Any = record.annotations.get("structured_comment", {})
        shared = tuple((title, tuple(values.items())) for title, values in comments.items())
        locus_end, rest, ending = _bare_header(molecule_type, shared)
        versioned = _VERSION.fullmatch(accession)
        return (
            f"LOCUS       {name} {len(record):>{max(1, 27 - len(name))}}{locus_end}\n{definition}\n"
            f"ACCESSION   {versioned[1] if versioned else accession}\n"
            f"VERSION     {accession}\n{rest}"
        ), ending
    annotations = {**record.annotations, "molecule_type": molecule_type}
    if _NOT_A_VERSION.search(accession):
        annotations.setdefault("accession", accession)
    stub = SeqRecord(Seq(None, len(record)), accession, name, "", record.dbxrefs, None, annotations)
    header, ending = _by_biopython(stub)
    return header.replace("DEFINITION  .", definition, 1), ending


def molecule_type_of(record: SeqRecord) -> str:
    """As the LOCUS line can hold it."""
    if not declared_molecule(record):
        letters = letters_of(record) if has_letters(record) else b""
        kind, record = lone_molecule(record, as_array(letters), None), SeqRecord(Seq(letters))
        note_molecule(record, kind)
    if declared_molecule(record) is Molecule.PROTEIN:
        return "protein"  # the one spelling that Biopython writes
    stated = str(record.annotations["molecule_type"])
    return (
        stated
        if len(stated) <= _LONGEST_TYPE
        else next(x for x in ("cRNA", "mRNA", "RNA", "DNA") if x in stated or x == "DNA")
    )


@functools.lru_cache(maxsize=1024)
def _bare_header(molecule_type: str, comments: Any) -> tuple[str, str, str]:
    annotations: dict[str, Any] = {"molecule_type": molecule_type}
    if comments:
        annotations["structured_comment"] = {title: dict(values) for title, values in comments}
    header, ending = _by_biopython(SeqRecord(Seq(None, 1), "x", "x", "", annotations=annotations))
    locus, _, _, _, rest = header.split("\n", 4)
    return locus[40:], rest, ending


def _by_biopython(stub: SeqRecord) -> tuple[str, str]:
    if stub.annotations["molecule_type"] == "protein":
        stub.annotations.setdefault("topology", "linear")  # or a long LOCUS line cannot be read
    text = io.StringIO()
    with _changing_filters, warnings.catch_warnings():
        # A long id shifts its lines, but reads back whole.
        warnings.filterwarnings(
            "ignore", "Increasing length|Annotation .* too long", BiopythonWarning
        )
        GenBankWriter(text).write_record(stub)
    header, _, ending = text.getvalue().rpartition(_FEATURES)
    return header + _FEATURES, ending
