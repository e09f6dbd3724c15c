"""What all jobs share: the same bytes as their command, safe outputs, and a summary."""

import json
import os
import shutil
from pathlib import Path

import pytest
from samples import CHAINS, FIXTURES, GLYCOPHORIN, PRION, STRUCTURE, dna, fasta, fastq, sequences_in

import biomask
from biomask import Dust, Seg, Tantan, pipeline


@pytest.mark.parametrize(
    ("command", "source", "options"),
    [
        ("fasta --soft --method seg,tantan", PRION, {"soft": True, "masker": Seg() | Tantan()}),
        (
            "regions --format tsv --min-length 20",
            PRION,
            {"format": "tsv", "masker": Seg().at_least(20)},
        ),
        ("repeats --min-period 2", PRION, {"min_period": 2}),
        ("genbank --segments --rsa-threshold 0.25", PRION, {"segments": True, "threshold": 0.25}),
        (
            "fastq --max-masked 0.4 --level 30",
            "reads.fq",
            {"max_masked": 0.4, "masker": Dust(level=30)},
        ),
        ("exposure --format tsv", STRUCTURE, {"format": "tsv"}),
        ("label --as-deposited --ids", STRUCTURE, {"as_deposited": True, "ids": True}),
        ("train --pseudocount 2", CHAINS, {"pseudocount": 2.0}),
        ("evaluate --model hmm", CHAINS, {"model": "hmm"}),
        ("plot --range 1-99", PRION, {"end": 99}),
    ],
)
def test_a_command_and_its_call_give_the_same_bytes(cli, command, source, options):
    Path("reads.fq").write_text(fastq(dna(seed, 80) for seed in range(50)))
    seen = []
    summary = getattr(pipeline, command.split()[0])(source, "out", progress=seen.append, **options)
    assert cli(*command.split(), source).data == Path("out").read_bytes() != b""
    assert seen[-1].records == summary.records > 0


def test_no_name_or_link_leads_to_an_input(cli):
    shutil.copy(PRION, "a.fa")
    shutil.copy(FIXTURES / "hmm.biomask", "m")
    Path("known").write_text("sp|P04156|PRIO_HUMAN 1 5")
    os.link("a.fa", "hard")
    os.symlink("a.fa", "soft")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for command in (
        "regions a.fa -o hard",
        "exposure a.fa -o soft",
        "fasta a.fa --bed hard",
        "fasta a.fa --report soft",
        "fasta a.fa hard -o a.fa",
        "fasta a.fa --output-dir .",
        "fasta a.fa --add-regions known -o known",
        "genbank --exposure --model m a.fa -o m",
        "plot --model m a.fa -o m",
        "train --unlabelled --model m a.fa -o m",
    ):
        assert cli(*command.split()).refused("in use", status=2), command
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert cli("fasta", "a.fa", "-o", "a.fa").status == 0
    assert Path("a.fa").read_text().count("X") > 90


@pytest.mark.parametrize(
    "command",
    [
        "fasta -o x.gb",
        "fasta -o x.fa.zip",
        "fasta --bed x.gff3",
        "fastq -o x.bam",
        "fastq -o x.fasta",
        "fastq --drop-repeats --dropped x.fa",
        "genbank -o x.embl",
        "exposure -o x.csv",
        "regions --format bed -o x.gff3",
        "train -o x.gz",
    ],
)
def test_a_name_tells_the_truth(cli, command):
    assert cli(*command.split(), text=fastq(["ACGT"])).refused("x.", status=2)
    assert os.listdir() == ["in.txt"]


def test_the_library_writes_no_misnamed_file_either(prion, tmp_path):
    with pytest.raises(biomask.ParameterError, match="would hold fasta"):
        biomask.io.write(prion, tmp_path / "x.gb.gz", "fasta")


def test_lower_case_is_judged_on_the_whole_input(cli, small_pieces):
    small_pieces()
    lower = ["acgtcagtaaaaaaaaaacgtcNNNagtc"] * 1200
    outcome = cli("fasta", "--soft", text=fasta(lower))
    assert sequences_in(outcome.out) == ["ACGTCAGTaaaaaaaaaaCGTCNNNAGTC"] * 1200
    assert "no upper case" in outcome.err
    assert sequences_in(cli("fasta", "--soft", "--keep-case", "in.txt").out) == lower
    assert cli("fasta", "--soft", "in.txt", "-o", "in.txt").refused("--keep-case", "--reset-case")
    assert sequences_in(cli("fasta", "--soft", text=fasta([*lower, "ACGT"])).out) == [
        *lower,
        "ACGT",
    ]


def test_an_output_for_each_input_and_a_report(cli):
    Path("empty.fa").write_text("")
    options = ("--method", "seg,tantan", "--output-dir", "new", "--report", "r.json")
    assert cli("regions", *options, PRION, GLYCOPHORIN, "empty.fa").status == 0
    assert Path("new/prion.bed").read_text() == cli("regions", *options[:2], PRION).out
    assert sorted(os.listdir("new")) == ["empty.bed", "glycophorin.bed", "prion.bed"]
    report = json.loads(Path("r.json").read_text())
    assert (report["version"], report["records"], report["letters"]) == (
        biomask.__version__,
        2,
        403,
    )
    assert report["masked"] == sum(x["masked"] for x in report["inputs"].values())
    assert report["masked"] < sum(x["masked"] for x in report["methods"].values())
    assert report["parameters"]["tantan"]["max_period"] == 50
    shutil.copy(PRION, "prion.faa")
    assert cli("regions", "--output-dir", "other", PRION, "prion.faa").refused("both", status=2)
    assert not Path("other").exists()


def test_a_region_table_finds_a_poly_q_and_keeps_ids_text(cli):
    text = ">=1+1\nMKLEFIPDHW" + "Q" * 22 + "MKLEFIPDHW\n"
    header, row = cli("regions", "--format", "tsv", text=text).out.splitlines()
    assert (
        header.split()
        == "id start end length method entropy letters share run_letter run_length".split()
    )
    assert row.split() == ["'=1+1", "11", "32", "22", "seg", "0.0000", "Q", "1.0000", "Q", "22"]
    assert cli("regions", text=text.replace("=1+1", "#1")).refused("GFF3")
