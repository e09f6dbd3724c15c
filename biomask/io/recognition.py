"""Recognising a file's format from its first lines."""

import codecs
import io
import re

from biomask.errors import BiomaskError
from biomask.files import as_text

PAIRED, TSV = "exposure", "exposure-tsv"
COMMENT_MARKS = (";", "#")

_SWISS_PROT_ID = re.compile(r"ID   \S+ +(Reviewed|Unreviewed|STANDARD|PRELIMINARY);")
_PIR_HEADER = re.compile(r">(P1|F1|DL|DC|RL|RC|N1|N3);")
_LABELS = re.compile(r"[*-][ *-]*")
_BARE_SEQUENCE = re.compile(r"[A-Za-z*.\d\s-]+")


def recognise(stream: io.BufferedReader) -> str:
    """The SeqIO name of the format, without consuming any of `stream`."""
    lines = first_lines(stream)
    if not lines:
        return "fasta"
    first = lines[0]
    if _PIR_HEADER.match(first) and any(line.endswith("*") for line in lines):
        return "pir"
    if first.startswith(">"):
        return PAIRED if _are_pairs(lines[:30]) else "fasta"
    if first.startswith("@"):
        return "fastq"
    if first.startswith("ID   "):
        return "swiss" if _SWISS_PROT_ID.match(first) else "embl"
    if first.lower().startswith(("<!doctype", "<html", "<?xml", "<head", "<body")):
        raise BiomaskError("this is a web page or XML, not sequences; did a download fail?")
    if any(line.startswith("LOCUS  ") for line in lines):  # a release has a preamble
        return "genbank"
    if any("residue" in line.lower() and "exposure" in line.lower() for line in lines[:5]):
        return TSV
    if len(lines) > 1 and _LABELS.fullmatch(lines[1]):
        return PAIRED
    if "\0" in first:
        raise BiomaskError("this is not FASTA or any other text; if it is an archive, unpack it")
    if any(x.startswith(">") for x in lines) or all(map(_BARE_SEQUENCE.fullmatch, lines[:5])):
        return "fasta"  # its reader judges what comes before the first header
    raise BiomaskError(
        f"this is not FASTA, FASTQ, GenBank, EMBL or Swiss-Prot: it starts with {first[:20]!r}"
    )


def check_encoding(stream: io.BufferedReader) -> None:
    if stream.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise BiomaskError("this is UTF-16 text; save it as UTF-8")


def first_lines(stream: io.BufferedReader) -> list[str]:
    """The opening lines, less blanks and comments."""
    check_encoding(stream)
    head = stream.peek()
    lines = map(str.strip, as_text(io.BytesIO(head)).readlines(20_000 + len(head) // 2))
    return [line for line in lines if line and not line.startswith(COMMENT_MARKS)]


def _are_pairs(lines: list[str]) -> bool:
    """Whether each header has a line of letters and one of labels, unlike a wrapped alignment."""
    entries = list(zip(lines[::3], lines[1::3], lines[2::3], strict=False))
    return any({"*", "-"} <= set(labels) for _, _, labels in entries) and all(
        header.startswith(">") and len(letters) == len(labels) and _LABELS.fullmatch(labels)
        for header, letters, labels in entries
    )
