"""Live comparisons of masks with the reference tools, and of output with the tools that read it."""

from pathlib import Path

import numpy as np
import peers
import pytest
from samples import AMINO_ACIDS, dna, fasta, fastq, protein, satellites, sequences_in, uniform

from biomask import Dust, Longdust, Seg, Tantan, tandem_repeats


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


@pytest.mark.parametrize(
    "tantan", [Tantan(), Tantan(0.02, 0.1, 30, 0.8, 0.3), Tantan(gap_open=11, gap_extend=2)]
)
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


@pytest.mark.parametrize(
    "tantan",
    [Tantan(gap_open=3, gap_extend=2), Tantan(gap_open=0, gap_extend=7, match=2, mismatch=7)],
)
def test_gapped_tantan_on_dna(tantan):
    genome = [satellites(seed, 20_000) for seed in range(4)]
    assert_same(tantan, "dna", genome, peers.tantan(genome, tantan, protein=False))


def test_tantan_finds_long_periods_however_fast_their_weights_decay():
    genome, tantan = [uniform(1, 100) * 20], Tantan(decay=0.01)
    assert_same(tantan, "dna", genome, peers.tantan(genome, tantan, protein=False))


@pytest.mark.parametrize(
    "masker", [Longdust(), Longdust(gc="none"), Longdust(gc=0.2), Longdust(5, 300, 0.9, 20, 4)]
)
def test_longdust(masker, small_pieces):
    small_pieces(9000)
    genome = [uniform(0, 99) + satellites(seed, 40_000 // seed**3) for seed in (1, 2, 3)]
    genome += [
        uniform(0, 99) + dna(1, 8000, "N"),
        uniform(0, 99) + uniform(5, 171) * 50 + uniform(1, 99),
    ]
    assert_same(masker, "dna", genome, peers.longdust(genome, masker))


@pytest.mark.parametrize("make", [satellites, protein])
def test_tandem_repeats_are_tantans(make):
    sequences = [make(seed, 30_000) for seed in range(8)]
    theirs, ours = peers.tantan_tracts(sequences, make is protein), {}
    for number, tracts in enumerate(map(tandem_repeats, sequences)):
        columns = (tracts.attributes[name] for name in ("period", "copies", "unit"))
        for span, period, copies, unit in zip(tracts, *columns, strict=True):
            ours[number, *span] = (period, pytest.approx(copies, rel=0.1), unit)
    assert 100 < len(ours) < 1.03 * len(theirs)
    assert sum(ours.get(span) == tract for span, tract in theirs.items()) > 0.97 * len(theirs)


IDS = {
    "prot": "sp|P04156|PRIO_HUMAN tr|A0A024R161|A0A024R161_HUMAN sp|P02724-2|GLPA_HUMAN P04157 "
    "A0A024R162 WP_012345678.1 gb|AAA00097.3| CAA12345.1 1ABC_A 1abd_b pdb|2ABC|A UniRef90_P12345",
    "nucl": "NC_000913.3 ref|NC_000914.3| NZ_AAAA01000001.1 U00096.3 gb|U00097.3| X56735.1 "
    "emb|X56734.1| AB000002.1 BK000001.1 lcl|x Chr2 a,c 10 2 1 0 0123 3000000000 gnl|db|x "
    "gnl|db|77 gi|5|ref|NC_000001.1| NODE_1_length_9_cov_5.05",
}


@pytest.mark.parametrize(
    ("database", "make", "program", "algorithm"),
    [("nucl", dna, "dustmasker", 11), ("prot", protein, "segmasker", 21)],
)
def test_blast_reads_back_masks_by_typed_id(cli, database, make, program, algorithm):
    ids = IDS[database].split()
    Path("db.fa").write_text("".join(f">{x} t\n{make(n)}\n" for n, x in enumerate(ids)))
    assert cli("regions", "--parse-seqids", "db.fa", "-o", "ours.asn").status == 0
    peers.run(
        program,
        "-in",
        "db.fa",
        "-parse_seqids",
        "-outfmt",
        "maskinfo_asn1_text",
        "-out",
        "theirs.asn",
    )

    def read_back(name):
        peers.run(
            "makeblastdb", "-in", "db.fa", "-dbtype", database, "-parse_seqids", "-mask_data", name
        )
        lines = peers.run(
            "blastdbcmd", "-db", "db.fa", "-entry", "all", "-outfmt", f"%m{algorithm}"
        )
        spans = (
            [map(int, x.split("-")) for x in line.split(";") if "-" in x]
            for line in lines.splitlines()
        )
        return [peers.flags(300, each).tolist() for each in spans]

    assert read_back("ours.asn") == read_back("theirs.asn")
    assert sum(map(any, read_back("ours.asn"))) == len(ids)


def test_ids_that_blast_could_misplace_are_refused(cli):
    text = "".join(f">{name}\n{dna(1)}\n" for name in (1, 10, 2))
    assert cli("regions", "-o", "m.asn", text=text).refused("--parse-seqids", status=2)
    assert cli("regions", "-o", "m.asn", "--no-parse-seqids", text=text).status == 0
    assert cli("regions", "-o", "m.asn", text=text.replace(">2", ">3")).status == 0
    ranged = f">chr1:100-200\n{dna(1)}\n"
    assert cli("regions", "-o", "x.asn", "--parse-seqids", text=ranged).refused("chr1:100-200")


def test_unions_and_region_files_are_bedtools(cli):
    Path("in.fa").write_text(fasta(dna(n, 3000) for n in range(5)))
    starts = np.random.default_rng(1).integers(2950, size=300)
    Path("a.bed").write_text("".join(f"s{x % 5}\t{x}\t{x + 1 + x % 43}\n" for x in starts))
    apart = [cli("regions", "--method", x, "in.fa").out for x in ("dust", "tantan")]
    Path("all.bed").write_text("".join(apart) + Path("a.bed").read_text())
    merged = peers.run("bedtools", "merge", input=peers.run("bedtools", "sort", "-i", "all.bed"))
    options = ("--method", "dust", "--method", "tantan", "--add-regions", "a.bed", "in.fa")
    assert cli("regions", *options).out == merged
    peers.run("bedtools", "maskfasta", "-fi", "in.fa", "-bed", "all.bed", "-fo", "theirs")
    assert sequences_in(cli("fasta", *options).out) == sequences_in(Path("theirs").read_text())


def test_samtools_and_tabix_index_our_gzip(cli):
    sequences = [dna(seed, 90_000) for seed in range(3)]
    cli("fasta", "--soft", "--bed", "m.bed.gz", "-o", "m.fa.gz", text=fasta(sequences))
    found = peers.run("samtools", "faidx", "m.fa.gz", "s2:80001-80050")
    assert sequences_in(found)[0].upper() == sequences[2][80_000:80_050]
    for command, name in (("regions", "m.gff3.gz"), ("repeats", "r.gff3.gz")):
        cli(command, "in.txt", "-o", name)
    for name in ("m.bed.gz", "m.gff3.gz", "r.gff3.gz"):
        peers.run("tabix", name)
        assert peers.run("tabix", name, "s1:1-5000").startswith("s1\t")
    assert "is valid" in peers.run("gt", "gff3validator", "r.gff3.gz")


def test_multiqc_shows_the_report(cli):
    cli("fasta", "--report", "run_mqc.json", text=fasta(["CAAAAAAAAG"]))
    peers.run("multiqc", "--no-version-check", "--no-megaqc-upload", "--no-ai", "run_mqc.json")
    [table] = Path("multiqc_data").glob("*biomask*.txt")
    assert table.read_text().splitlines()[1].split()[1:4] == ["1", "10", "8"]


def test_unaligned_bam_from_samtools(cli):
    for mate, sequences in (
        (1, ["CA" * 20, uniform(1, 41)]),
        (2, [uniform(2, 40), "N" + uniform(3, 40)]),
    ):
        Path(f"{mate}.fq").write_text(fastq(sequences, f"/{mate}"))
    peers.run("samtools", "import", "-1", "1.fq", "-2", "2.fq", "-o", "reads.bam")
    kept = cli("fastq", "--drop-repeats", "reads.bam").out
    assert kept.splitlines() == peers.run("samtools", "fastq", "reads.bam").splitlines()[8:]
