"""Every record is read, or the run fails."""

import bz2
import gzip
import io
import lzma
import random
import warnings
from pathlib import Path

import pytest
from Bio import SeqIO
from samples import dna, fasta, fastq, record

import biomask
from biomask.core.files import open_output

SEQUENCES = [dna(seed, 70 + seed) for seed in range(4)]
SWISS_PROT = (
    "ID   T{0}_TEST              Reviewed;          {1} AA.\nAC   P0000{0};\nOS   Synthetic.\n"
    "SQ   SEQUENCE   {1} AA;  1440 MW;  0000000000000000 CRC64;\n     {2}\n//\n"
)


def flat(format):
    entries = (record(x, f"s{n}", molecule_type="DNA") for n, x in enumerate(SEQUENCES))
    return [entry.format(format) for entry in entries]


# Each format that can reveal a cut inside a record, as its records' texts.
RECORDS = {
    "genbank": flat("genbank"),
    "embl": flat("embl"),
    "swiss": [SWISS_PROT.format(n, len(x), x) for n, x in enumerate(SEQUENCES)],
    "fastq": [fastq([x]) for x in SEQUENCES],
    "stockholm": [f"# STOCKHOLM 1.0\ns {x}\n//\n" for x in SEQUENCES],
}


@pytest.fixture
def read(tmp_path):
    """The sequences, or `None` for an error."""

    def of_bytes(data):
        (tmp_path / "in").write_bytes(data)
        try:
            with warnings.catch_warnings(action="ignore"):
                return [str(entry.seq) for entry in biomask.io.parse(tmp_path / "in")]
        except biomask.BiomaskError:
            return None

    return of_bytes


@pytest.fixture
def compress(tmp_path):
    def by_suffix(suffix, data):
        if suffix == "gzip":
            return gzip.compress(data, mtime=0)
        with open_output(tmp_path / f"out.{suffix}") as file:
            file.write(data)
        return (tmp_path / f"out.{suffix}").read_bytes()

    return by_suffix


@pytest.mark.parametrize("format", RECORDS)
def test_a_cut_or_a_lost_line(read, format):
    texts, rng = RECORDS[format], random.Random(1)
    for whole in range(1, len(texts)):
        before, last = "".join(texts[:whole]), texts[whole]
        for keep in rng.sample(range(8, len(last)), 40):
            assert read((before + last[:keep]).encode()) in (None, SEQUENCES[: whole + 1])
    lines = "".join(texts).splitlines(keepends=True)
    for lost in range(len(lines)):
        found = read("".join(lines[:lost] + lines[lost + 1 :]).encode())
        assert found in (None, SEQUENCES) or (format == "stockholm" and lost % 3), lines[lost]


@pytest.mark.parametrize("format", RECORDS)
def test_joined_without_a_newline_or_with_a_mark(read, format):
    assert read("".join(x.rstrip() for x in RECORDS[format]).encode()) in (None, SEQUENCES)
    assert read("\ufeff".join(RECORDS[format]).encode()) == SEQUENCES
    assert read("\n ".join(RECORDS[format]).encode()) in (None, SEQUENCES)


@pytest.mark.parametrize("suffix", ["gzip", "bgz", "bz2", "xz", "zst"])
@pytest.mark.parametrize("format", ["fasta", *RECORDS])
def test_streams_padded_cut_and_flipped(read, compress, suffix, format):
    texts, rng = RECORDS.get(format) or [fasta([x]) for x in SEQUENCES], random.Random(2)
    first, second = (compress(suffix, "".join(x).encode()) for x in (texts[:2], texts[2:]))
    assert read(first + second) == read(first + bytes(8) + second + bytes(512)) == SEQUENCES
    data = first + second
    for keep in rng.sample(range(len(first) + 1, len(data)), 15):
        assert read(data[:keep]) in (None, SEQUENCES)
    for at in rng.sample(range(len(data)), 40):
        flipped = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
        assert read(flipped) in (None, SEQUENCES)


def test_bgzip_cut_at_a_block_and_mixed_streams(read, compress):
    data = fasta(SEQUENCES).encode()
    assert read(compress("bgz", data)[:-28]) is None
    assert read(compress("bgz", data) + gzip.compress(data)) == SEQUENCES * 2
    for pack in (lzma.compress, bz2.compress):
        assert read(pack(data) + gzip.compress(data)) is read(pack(data) + data) is None


def test_wrapped_fastq_is_read_as_seqio_reads_it():
    text = "@a b\nACGT\nAC\n+a b\n@III\n+I\n@empty\n\n+\n\n@c\nAC\n+\nII\n"
    for ours, theirs in zip(
        *(x.parse(io.StringIO(text), "fastq") for x in (biomask.io, SeqIO)), strict=True
    ):
        assert (ours.id, ours.description, ours.seq) == (theirs.id, theirs.description, theirs.seq)
        assert ours.letter_annotations == theirs.letter_annotations


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@HD\tVN:1.6\nr\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\tIIII\n", ["SAM", "samtools"]),
        ("@r\nACéT\n+\nIIIII\n", ["read r", "'é'"]),
        ("@r\nACGT\n+\nII\n@s\nAC\n+\nII\n", ["line 4", "qualities"]),
        ("##gff-version 3\nc\tx\tgene\t1\t9\t.\t+\t.\tID=g\n", ["no ##FASTA"]),
    ],
)
def test_errors_name_their_cause(cli, text, words):
    assert cli("fasta", text=text).refused(*words)


def test_sequences_after_a_long_gff3(cli):
    Path("in").write_text("c\tx\tgene\t1\t9\t.\t+\t.\tID=g\n" * 9000 + "##FASTA\n>c\nCAAAAAAAAG\n")
    assert cli("regions", "in").out == "c\t1\t9\n"
