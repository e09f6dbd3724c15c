"""Live comparisons of masks with the reference tools, and of output with the tools that read it."""

from pathlib import Path

import numpy as np
import peers
import pytest
from samples import AMINO_ACIDS, dna, fasta, protein, sequences_in, uniform

from biomask import Dust, Seg, Tantan


def assert_same(masker, molecule, sequences, expected):
    assert sum(flags.sum() for flags in expected) > 1000
    for letters, flags in zip(sequences, expected, strict=True):
        found = peers.flags(len(letters), masker.intervals(letters, molecule=molecule))
        np.testing.assert_array_equal(found, flags, letters)


@pytest.mark.parametrize("seg", [Seg(), Seg(10, 1.8, 2.1), Seg(45, 3.4, 3.75), Seg(8, 2.0, 2.5)])
def test_segmasker(seg):
    sequences = [protein(seed, 500, "XBZU*") for seed in range(300)]
    sequences += [uniform(seed, 2000, AMINO_ACIDS + "XNK") for seed in range(100)]
    sequences.append(uniform(0, 12_000, "QNK"))  # past segmasker's table of factorials
    assert_same(seg, "protein", sequences, peers.segmasker(sequences, seg))


@pytest.mark.parametrize("dust", [Dust(), Dust(32, 15), Dust(128, 30)])
def test_pydustmasker(dust):
    sequences = [dna(seed, 72 if seed else 50_000, "NY") for seed in range(500)]
    assert_same(dust, "dna", sequences, peers.pydustmasker(sequences, dust))


@pytest.mark.parametrize("dust", [Dust(), Dust(40, 30, 8)])
def test_dustmasker(dust):
    sequences = [dna(seed, 3000) for seed in range(20)]
    assert_same(dust, "dna", sequences, peers.dustmasker(sequences, dust))


@pytest.mark.parametrize("tantan", [Tantan(), Tantan(0.02, 0.1, 30, 0.8, 0.3)])
def test_tantan(tantan):
    genome = [dna(seed, 900 if seed else 600_000, "NRU") for seed in range(30)]
    assert_same(tantan, "dna", genome, peers.tantan(genome, tantan, protein=False))
    proteome = [protein(seed, 400 if seed else 9000, "BZJUOX*") for seed in range(200)]
    assert_same(tantan, "protein", proteome, peers.tantan(proteome, tantan, protein=True))


@pytest.mark.parametrize(
    ("make", "database", "method", "algorithm"),
    [(dna, "nucl", "dust", 11), (protein, "prot", "seg", 21), (dna, "nucl", "tantan", 100)],
)
def test_blast_reads_back_our_mask_data(cli, small_pieces, make, database, method, algorithm):
    sequences = ["ACGT", make(1), "", make(2), "CATG", *(make(n, 150) for n in range(3, 1100))]
    Path("db.fasta").write_text(fasta(sequences).replace(">s1\n", '>say"hi" }\n'))
    small_pieces(5000)
    options = ("--method", method, "--molecule", "dna" if make is dna else "protein", "db.fasta")
    Path("mask.asn").write_text(cli("regions", "--format", "maskinfo", *options).out)
    peers.run("makeblastdb", "-in", "db.fasta", "-dbtype", database, "-mask_data", "mask.asn")
    table = peers.run(
        "blastdbcmd", "-db", "db.fasta", "-entry", "all", "-outfmt", f"%t\t%m{algorithm}"
    )
    found = [
        [title.split()[0], *bounds.split("-")]
        for title, masks in (line.split("\t") for line in table.splitlines())
        for bounds in masks.split(";")
        if "-" in bounds
    ]
    assert len(found) > 1000
    assert found == [line.split("\t") for line in cli("regions", *options).out.splitlines()]


def test_genometools_accepts_our_gff3(cli):
    text = "".join(f">{name} x\n{dna(1)}\n" for name in ("a", "a", "#b;c=d,%", "é", ">e"))
    assert cli("regions", "-o", "out.gff3", text=text).status == 0
    assert "is valid" in peers.run("gt", "gff3validator", "out.gff3")


def test_bedtools_turns_our_bed_into_our_soft_mask(cli):
    soft = cli("fasta", "--soft", "--bed", "m.bed", text=fasta(dna(n, 999) for n in range(9))).out
    peers.run("bedtools", "maskfasta", "-soft", "-fi", "in.txt", "-bed", "m.bed", "-fo", "theirs")
    assert sequences_in(Path("theirs").read_text()) == sequences_in(soft)


def test_interval_format_is_dustmaskers(cli):
    ours = cli(
        "regions", "--format", "interval", text=fasta(["ACGT", dna(1), "GT", "CA", dna(2), "AC"])
    )
    assert ours.out == peers.run("dustmasker", "-in", "in.txt")
