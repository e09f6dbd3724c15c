"""Read filters, and pairs that stay whole."""

import random
from pathlib import Path

import pytest
from samples import fasta, fastq, junk_read, sequences_in, uniform

GOOD, BAD = "GATCGCTAGCTTGACCGATGCATCGGATCC", "CA" * 15


def reads(names, sequences):
    return "".join(
        f"@{name}\n{x}\n+\n{'I' * len(x)}\n" for name, x in zip(names, sequences, strict=True)
    )


def kept(cli, text, *options):
    return [
        line[1:]
        for line in cli("fastq", "--drop-repeats", *options, text=text).out.splitlines()[::4]
    ]


@pytest.mark.parametrize(
    "style", ["p{}/{}", "SRR1.{}.{} x", "M:1:{} {}:N:0", "p{}", "p{}_{}", "p{}_R{}"]
)
def test_interleaved_pairs_stay_whole(cli, monkeypatch, style):
    monkeypatch.setattr("biomask.io.formats.fastq._BLOCK_BYTES", 777)
    sequences = random.Random(1).choices([GOOD, GOOD, BAD], k=600)
    names = [style.format(number // 2, number % 2 + 1) for number in range(600)]
    whole = [x for n, x in enumerate(names) if BAD not in sequences[n - n % 2 :][:2]]
    assert kept(cli, reads(names, sequences)) == whole
    assert len(kept(cli, reads(names, sequences), "--no-interleaved")) == sequences.count(GOOD)


@pytest.mark.parametrize("style", ["read{}", "SRR1.{}", "r"])
def test_numbered_reads_are_no_pairs(cli, style):
    names = [style.format(number) for number in (1, 2, 3, 4)]
    text = reads(names, [BAD, GOOD, GOOD, GOOD])
    assert kept(cli, text) == names[1:]
    assert kept(cli, text, "--interleaved") == names[2:]


def test_an_orphan_puts_no_pair_out_of_step(cli):
    text = reads(["a/1", "b/1", "b/2", "c/1", "c/2"], [GOOD, BAD, GOOD, GOOD, GOOD])
    assert kept(cli, text) == ["a/1", "c/1", "c/2"]
    odd = fastq([GOOD] * 3)
    assert cli("fastq", "--drop-repeats", "--interleaved", "-o", "x", text=odd).refused("no mate")


def test_mates_names_pair_reads_anywhere_and_in_either_order(cli):
    singles = [f"s{number}x" for number in range(1200)]
    text = reads([*singles, "a/2", "a/1", "b/1", "b/3"], [GOOD] * 1200 + [BAD, GOOD] * 2)
    assert kept(cli, text) == singles
    shifted = reads(["a/2", "b/1", "b/2", "c/1"], [GOOD] * 4)
    assert cli("fastq", "--drop-repeats", "--interleaved", text=shifted).refused("out of step")


def test_contigs_are_no_pairs_and_their_gaps_no_repeats(cli):
    scaffold = uniform(1, 500) + "N" * 5000 + uniform(2, 500)
    text = f">contig_1\n{scaffold}\n>contig_2\n{BAD}\n>blank\n{'N' * 50}\n"
    assert sequences_in(cli("fastq", "--drop-repeats", text=text).out) == [scaffold]
    assert cli("fastq", "--drop-repeats", "--level", 9, "in.txt").refused("--soft", status=2)


def test_two_files_of_mates_need_mate(cli):
    for mate in "12":
        Path(mate).write_text(fastq([GOOD, BAD], f"/{mate}"))
    assert cli("fastq", "--max-masked", 0.5, "1", "2").refused("--mate", status=2)
    assert cli("fastq", "--soft", "1", "2").out.count("@") == 4


def test_no_calls_count_against_a_read(cli):
    text = fastq(["N" * 30, "GGGGGN" * 5, "." * 9 + GOOD, GOOD])
    assert cli("fastq", "--max-masked", 0.1, text=text).out.splitlines()[1::4] == [GOOD]
    assert cli("fastq", text=fastq(["AAAA.AAAA"])).out == fastq(["AAAA.AAAA"])
    assert cli("fastq", "--method", "entropy", "--max-masked", 0.5, text=text).refused(
        "number", status=2
    )


def test_drop_repeats_drops_junk_and_keeps_at_rich_reads(cli):
    rng = random.Random(1)
    assert len(kept(cli, fastq(junk_read(rng, 150, 1 + n % 6) for n in range(600)))) < 18
    assert len(kept(cli, fastq(uniform(seed, 150, "AAAATTTTCG") for seed in range(600)))) == 600


def test_fasta_is_filtered_too(cli):
    outcome = cli(
        "fastq", "--drop-repeats", "--dropped", "x.fa", text=fasta([GOOD, BAD * 9, "", GOOD])
    )
    assert sequences_in(outcome.out) == [GOOD, "", GOOD]
    assert Path("x.fa").read_text() == f">s1\n{BAD * 9}\n"
    assert cli("fastq", text=fasta(["MKLEFIPDHW"])).refused("protein")
