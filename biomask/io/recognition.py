"""What each format's opening lines look like."""

import codecs
import io
import re
from typing import NamedTuple, Self

from biomask.core.compression import split_name
from biomask.core.errors import BiomaskError
from biomask.core.files import as_text

COMMENT_MARKS = (";", "#")
PREDICTION_MARK = " [predicted]"  # ends the header of a pair whose labels are no observations

_SWISS_PROT_ID = re.compile(r"ID   \S+ +(Reviewed|Unreviewed|STANDARD|PRELIMINARY);")
_PIR_HEADER = re.compile(r">(P1|F1|DL|DC|RL|RC|N1|N3);")
_LABELS = re.compile(r"[*-][ *-]*")
_BARE_SEQUENCE = re.compile(r"[A-Za-z*.\d\s-]+")
_GFF_LINE = re.compile(r"([^\t]+\t){3}\d+\t\d+\t[^\t]+\t[-+.?]\t")
_REPEAT_MASKER_LINE = re.compile(
    r"SW\s+perc|There were no repet|\d+(\s+[\d.]+){3}\s+\S+(\s+\d+){2}\s+\("
)
_PDB_LINE = re.compile(r"(HEADER|TITLE |CRYST1|MODEL |REMARK)\s|(ATOM  |HETATM)[ \d]{4}\d ")
CLUSTAL_HEADERS = ("CLUSTAL", "MUSCLE (", "PROBCONS", "MSAPROBS", "Kalign (")
# Why some things that users try are not read.
_REFUSALS = (
    (
        r"(?i)<(!doctype|html|\?xml|head|body)",
        "a web page or XML, not sequences; did a download fail?",
    ),
    (
        r"@(HD|SQ|RG|PG|CO)\t|\S+\t\d+\t\S+\t\d+\t\d+\t(\*|(\d+[A-Z=])+)\t",
        "SAM; convert it with samtools fastq",
    ),
    (r"CRAM[\x01-\x04]", "CRAM; convert it with samtools fastq"),
    (r"(?!BAM\x01).*\0", "not FASTA or any other text; if it is an archive, unpack it"),
)


class Head(NamedTuple):
    """The start of a file."""

    data: bytes
    lines: list[str]  # less blanks and comments
    suffix: str

    @classmethod
    def of(cls, stream: io.BufferedReader, name: str = "") -> Self:
        """Without consuming any of `stream`."""
        data = stream.peek()
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise BiomaskError("this is UTF-16 text; save it as UTF-8")
        lines = map(str.strip, as_text(io.BytesIO(data)).readlines(20_000 + len(data) // 2))
        kept = [line for line in lines if line and not line.startswith(COMMENT_MARKS)]
        return cls(data.removeprefix(codecs.BOM_UTF8).lstrip(), kept, split_name(name)[1])

    @property
    def first(self) -> str:
        return self.lines[0] if self.lines else ""

    def check_readable(self) -> None:
        for pattern, what in _REFUSALS:
            if re.match(pattern, self.first) and not is_mmcif(self):
                raise BiomaskError(f"this is {what}")


def is_bam(head: Head) -> bool:
    return head.data.startswith(b"BAM\1")


def is_stockholm(head: Head) -> bool:
    return head.data.startswith(b"# STOCKHOLM")


def is_clustal(head: Head) -> bool:
    return head.first.startswith(CLUSTAL_HEADERS)


def is_a3m(head: Head) -> bool:
    """By its name, its own header, or rows that differ in length only by their lower case."""
    if not head.first.startswith(">"):
        return False
    if head.suffix in (".a3m", ".a2m") or re.match(rb"#A3M#|#[\d,]+\t[\d,]+\r?\n", head.data):
        return True
    if b"-" not in head.data or head.suffix not in ("", ".txt", ".aln"):
        return False
    rows = "".join("\n" if x.startswith(">") else x for x in head.lines).split("\n")[1:]
    rows = rows[:-1] if len(rows) > 2 else rows  # the last may be cut off
    columns = {len(row) - sum(map(str.islower, row)) for row in rows[:50]}
    return (
        len(columns) == 1 < len(set(map(len, rows[:50])))
        and rows[0].isupper()
        and "-" in "".join(rows)
    )


def is_pir(head: Head) -> bool:
    return bool(_PIR_HEADER.match(head.first)) and any(line.endswith("*") for line in head.lines)


def is_paired(head: Head) -> bool:
    """With headers, each must have a line of letters and one of labels, unlike an alignment."""
    lines = head.lines[:30]
    if not head.first.startswith(">"):
        return len(lines) > 1 and bool(_LABELS.fullmatch(lines[1])) and not is_fastq(head)
    entries = list(zip(lines[::3], lines[1::3], lines[2::3], strict=False))
    is_telling = any(
        {"*", "-"} <= set(labels) or header.endswith(PREDICTION_MARK)
        for header, _, labels in entries
    )
    return is_telling and all(
        header.startswith(">") and len(letters) == len(labels) and _LABELS.fullmatch(labels)
        for header, letters, labels in entries
    )


def is_fastq(head: Head) -> bool:
    return head.first.startswith("@")


def is_swiss_prot(head: Head) -> bool:
    return bool(_SWISS_PROT_ID.match(head.first))


def is_embl(head: Head) -> bool:
    return head.first.startswith("ID   ")


def is_genbank(head: Head) -> bool:
    """A release has a preamble."""
    return not head.first.startswith(">") and any(x.startswith("LOCUS  ") for x in head.lines)


def is_track_table(head: Head) -> bool:
    words = (set(re.findall(r"\w+", line.lower())) for line in head.lines[:5])
    return not head.first.startswith(">") and any(
        "residue" in x and x & {"id", "exposure"} for x in words
    )


def is_region_table(head: Head) -> bool:
    return head.first.split("\t")[:3] == ["id", "start", "end"]


def is_gff(head: Head) -> bool:
    is_headed = head.data.startswith(b"##gff-version")
    return is_headed or any(map(_GFF_LINE.match, head.lines[:3]))


def is_repeat_masker(head: Head) -> bool:
    return bool(_REPEAT_MASKER_LINE.match(head.first))


def is_pdb(head: Head) -> bool:
    return not head.first.startswith(">") and any(map(_PDB_LINE.match, head.lines[:20]))


def is_mmcif(head: Head) -> bool:
    """Or BinaryCIF, which the reader names."""
    return head.first.lower().startswith("data_") or b"dataBlocks" in head.data[:200]


def is_fasta(head: Head) -> bool:
    """Loosely: its reader judges what comes before the first header."""
    lines = head.lines
    return any(x.startswith(">") for x in lines) or all(map(_BARE_SEQUENCE.fullmatch, lines[:5]))
