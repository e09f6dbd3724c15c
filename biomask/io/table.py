"""Every format, declared once: its names, how it is recognised, and what reads and writes it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, TypeAlias

from biomask.core.compression import split_name
from biomask.core.errors import BiomaskError, ParameterError
from biomask.core.files import PathLike
from biomask.core.molecule import Molecule
from biomask.io import recognition as looks
from biomask.io.recognition import Head

Code: TypeAlias = Callable[..., Any] | None
Role: TypeAlias = Literal[
    "read_records", "read_regions", "write_tracks", "write_regions", "write_repeats"
]

# Suffixes that promise something other than any of our formats.
_FOREIGN = {
    *".sam .cram .sff .2bit .vcf .bcf .gtf .bb .bw .wig .bcif .phy .nex".split(),
    *".csv .xls .xlsx .ods .xml .html .parquet .h5 .doc .docx".split(),
    *".jpg .jpeg .gif .tif .tiff .eps".split(),
    *".zip .tar .tgz .7z .rar .lz4 .lz .lzma .br .z".split(),
}
_VAGUE = {".txt", ".seq", ".dat", ".aln"}


@dataclass(frozen=True)
class Format:
    """A format can do whatever it has code for."""

    names: tuple[str, ...]
    suffixes: tuple[str, ...] = ()  # the usual one first
    recognises: Callable[[Head], bool] | None = None
    molecule: Molecule | None = None
    read_records: Code = None  # (stream, file name) to SeqRecords
    read_entries: Code = None  # (stream) to titles and letters, quicker than records
    read_reads: Code = None  # (stream, file name) to batches of reads
    read_regions: Code = None  # (content) to each id's regions
    write_records: Code = None  # (records, text, **options) to their number
    write_tracks: Code = None  # the same, for a format that holds a protein's tracks
    write_regions: Code = None  # (masks, **options) to blocks of bytes
    write_repeats: Code = None
    rewrite: Code = (
        None  # (original text, rows before and after) to text that differs only in its letters
    )
    case_has_meaning: bool = False
    is_structure: bool = False

    @property
    def name(self) -> str:
        return self.names[0]

    def check_name(self, path: PathLike | None) -> None:
        """Refuse a file name that promises another format."""
        _, suffix, compression = split_name(os.fspath(path or ""))
        if suffix in known_suffixes() - _VAGUE and suffix not in self.suffixes:
            raise ParameterError(
                f"{path} would hold {self.name}, which {suffix} does not stand for; name it "
                f"{self.suffixes[0] if self.suffixes else '.txt'}, or ask for another format"
            )
        if compression and self in (MODEL, *IMAGES):
            raise ParameterError(f"{path}: this output is not compressed; leave out {compression}")


def _code(reference: str, *first: Any) -> Callable[..., Any]:
    """A function in `formats`, imported when it is called so that `--help` loads no NumPy."""
    module, name = reference.split(".")

    def call(*arguments: Any, **options: Any) -> Any:
        function = getattr(import_module(f"biomask.io.formats.{module}"), name)
        return function(*first, *arguments, **options)

    return call


_PROTEIN, _NUCLEOTIDE = Molecule.PROTEIN, Molecule.NUCLEOTIDE
FASTA = Format(
    ("fasta",),
    (".fasta", ".fa", ".fna", ".faa", ".fas", ".ffn", ".frn", ".fsa", ".mfa", ".afa", ".pep"),
    looks.is_fasta,
    read_records=_code("fasta.read_records"),
    read_entries=_code("fasta.read_entries"),
)
FASTQ = Format(
    ("fastq", "fastq-sanger"),
    (".fastq", ".fq"),
    looks.is_fastq,
    _NUCLEOTIDE,
    read_records=_code("fastq.read_records"),
    read_reads=_code("fastq.read_reads"),
)
GENBANK = Format(
    ("genbank", "gb"),
    (".gb", ".gbk", ".gbff", ".genbank", ".gp", ".gpff"),
    looks.is_genbank,
    read_records=_code("flatfiles.read_records", "genbank"),
    write_records=_code("genbank.write_records"),
)
PAIRED = Format(
    ("exposure", "paired"),
    (".paired",),
    looks.is_paired,
    _PROTEIN,
    read_records=_code("paired.read_records"),
    write_tracks=_code("paired.write_records"),
)
TRACK_TABLE = Format(
    ("exposure-tsv", "tsv"),
    (".tsv", ".tab"),
    looks.is_track_table,
    _PROTEIN,
    read_records=_code("tsv.read_records"),
    write_tracks=_code("tsv_writing.write_records"),
)
BED = Format(
    ("bed",),
    (".bed", ".tsv", ".tab"),
    read_regions=_code("region_files.read_bed"),
    write_regions=_code("intervals.bed"),
    write_repeats=_code("intervals.bed"),
)
REGION_TABLE = Format(
    ("tsv",),
    (".tsv", ".tab"),
    looks.is_region_table,
    read_regions=_code("region_files.read_table"),
    write_regions=_code("tables.region_rows"),
    write_repeats=_code("tables.region_rows"),
)
PDB, MMCIF = (
    Format(
        (name,), suffixes, recognises, _PROTEIN, _code("structures.read_records"), is_structure=True
    )
    for name, suffixes, recognises in (
        ("pdb", (".pdb", ".ent"), looks.is_pdb),
        ("mmcif", (".cif", ".mmcif"), looks.is_mmcif),
    )
)
JSON, TEXT, MODEL = (
    Format(("JSON",), (".json",)),
    Format(("text",)),
    Format(("a model",), (".biomask",)),
)
IMAGES = tuple(Format((name,), (f".{name}",)) for name in ("png", "svg", "pdf"))

# The first that recognises a file reads it.
FORMATS = [
    Format(
        ("bam",),
        (".bam", ".ubam"),
        looks.is_bam,
        _NUCLEOTIDE,
        _code("bam.read_records"),
        read_reads=_code("bam.read_reads"),
    ),
    Format(
        ("stockholm",),
        (".sto", ".stk", ".sth", ".stockholm"),
        looks.is_stockholm,
        read_records=_code("alignments.read_stockholm"),
        rewrite=_code("alignments.rewrite_blocks"),
    ),
    Format(
        ("clustal",),
        (".clustal", ".clw"),
        looks.is_clustal,
        read_records=_code("alignments.read_clustal"),
        rewrite=_code("alignments.rewrite_blocks"),
    ),
    Format(
        ("a3m",),
        (".a3m", ".a2m"),
        looks.is_a3m,
        read_records=_code("alignments.read_a3m"),
        rewrite=_code("alignments.rewrite_a3m"),
        case_has_meaning=True,
    ),
    Format(("pir",), (".pir",), looks.is_pir, read_records=_code("flatfiles.read_pir")),
    FASTQ,
    Format(
        ("swiss",),
        (".swiss",),
        looks.is_swiss_prot,
        read_records=_code("flatfiles.read_records", "swiss"),
    ),
    Format(
        ("embl",), (".embl",), looks.is_embl, read_records=_code("flatfiles.read_records", "embl")
    ),
    GENBANK,
    TRACK_TABLE,
    PAIRED,
    REGION_TABLE,
    BED,
    Format(
        ("gff3",),
        (".gff3", ".gff"),
        looks.is_gff,
        read_records=_code("fasta.read_records_after_gff"),
        read_regions=_code("region_files.read_gff"),
        write_regions=_code("intervals.gff3"),
        write_repeats=_code("intervals.gff3"),
    ),
    Format(
        ("RepeatMasker",),
        (),
        looks.is_repeat_masker,
        read_regions=_code("region_files.read_repeat_masker"),
    ),
    Format(("interval",), (".interval",), write_regions=_code("intervals.interval")),
    Format(("maskinfo",), (".asn", ".asn1"), write_regions=_code("maskinfo.maskinfo")),
    Format(
        ("summary",),
        (".tsv", ".tab"),
        write_regions=_code("tables.masked_by_record"),
        write_tracks=_code("tables.tracks_by_record"),
    ),
    MMCIF,
    PDB,
    FASTA,
    JSON,
    MODEL,
    *IMAGES,
]


def known_suffixes() -> set[str]:
    return _FOREIGN.union(_VAGUE, *(format.suffixes for format in FORMATS))


def formats_for(role: Role) -> list[Format]:
    return [format for format in FORMATS if getattr(format, role)]


def recognise(head: Head, role: Role = "read_records") -> Format | None:
    head.check_readable()
    return next((x for x in formats_for(role) if x.recognises and x.recognises(head)), None)


def sequence_format(head: Head) -> Format:
    if format := recognise(head):
        return format
    raise BiomaskError(
        f"this is not FASTA, FASTQ, GenBank, EMBL or Swiss-Prot: it starts with {head.first[:20]!r}"
    )


def output_format(
    choices: list[Format], name: str | None, path: PathLike | None, default: Format
) -> Format:
    """The one that is asked for by `name`, or else by the path's suffix."""
    suffix = split_name(os.fspath(path or ""))[1]
    found = [x for x in choices if (name in x.names if name else suffix in x.suffixes)]
    if name and not found:
        raise ParameterError(
            f"format must be one of {', '.join(x.names[-1] for x in choices)}, not {name!r}"
        )
    format = found[0] if found else default
    format.check_name(path)
    return format
