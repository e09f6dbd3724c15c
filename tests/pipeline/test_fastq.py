"""`biomask fastq`."""

import gzip
import random
from pathlib import Path

import pytest
from samples import dna, fastq, uniform

from biomask import Dust

GOOD, BAD = "GATCGCTAGCTTGACCGATGCATCGGATCC", "CA" * 15
HALF = GOOD[:20] + "T" * 10
READS = fastq([GOOD, BAD, "", HALF])


def letters_in(text):
    return text.splitlines()[1::4]


def test_masking_leaves_names_and_qualities(cli):
    text = "@a b  c\nAAAAAAAAA.GT\n+a b  c\nhhhhBBBB@+hh\n"  # Phred+64, with a no-call
    assert cli("fastq", text=text).out == text.replace("AAAAAAAAA", "NNNNNNNNN")
    assert cli("fastq", "--soft", text=text).out == text.replace("AAAAAAAAA", "aaaaaaaaa")


def test_filtering_masks_only_on_request(cli):
    outcome = cli("fastq", "--max-masked", 0.5, "--dropped", "bad", text=READS)
    assert letters_in(outcome.out) == [GOOD, "", HALF]
    assert "dropped 1 of 4 reads" in outcome.err
    hard = cli("fastq", "--max-masked", 0.5, "--hard", "--dropped", "bad", text=READS).out
    assert letters_in(hard)[2] == GOOD[:20] + "N" * 10
    assert letters_in(Path("bad").read_text()) == [BAD]
    assert letters_in(cli("fastq", "--max-masked", 0, text=READS).out) == [GOOD, ""]


def test_tandem_repeats_go_and_at_rich_reads_stay(cli):
    repeats = fastq((unit * 75)[:150] for unit in ("CA", "CAG", "TTAGGG"))
    assert cli("fastq", "--max-masked", 0.5, text=repeats).out == ""
    at_rich = fastq(uniform(seed, 150, "AAAATTTTCG") for seed in range(1000))
    assert 850 < len(letters_in(cli("fastq", "--max-masked", 0.5, text=at_rich).out)) < 950


@pytest.mark.parametrize(("rule", "kept"), [("any", ["@r0"]), ("both", ["@r0", "@r1", "@r2"])])
def test_pairs_stay_in_step(cli, rule, kept):
    Path("mate").write_text(fastq([GOOD, BAD, GOOD, BAD], "/2"))
    files = (
        "--mate",
        "mate",
        "-o",
        "1",
        "--mate-output",
        "2",
        "--dropped",
        "x1",
        "--mate-dropped",
        "x2",
    )
    cli(
        "fastq",
        "--max-masked",
        0.5,
        "--pair-filter",
        rule,
        *files,
        text=fastq([GOOD, GOOD, BAD, BAD], "/1"),
    )
    for mate in "12":
        assert Path(mate).read_text().splitlines()[::4] == [f"{name}/{mate}" for name in kept]
        assert len(letters_in(Path(f"x{mate}").read_text())) == 4 - len(kept)


@pytest.mark.parametrize(
    ("mate", "words"),
    [
        (READS.replace("@r3", "@other"), ["read 4 is other", "r3"]),
        (fastq([GOOD]), ["mate: ends after 1 reads"]),
        (READS[:-9], ["mate", "line 16"]),
        (gzip.compress(READS.encode())[:-9], ["mate", "cut off"]),
        (">a\nACGT\n", ["mate", "not FASTQ"]),
    ],
)
def test_bad_mates_leave_no_output(cli, mate, words):
    Path("mate").write_bytes(mate if isinstance(mate, bytes) else mate.encode())
    assert cli("fastq", "--mate", "mate", "-o", "1", "--mate-output", "2", text=READS).refused(
        *words
    )
    assert sorted(path.name for path in Path().iterdir()) == ["in.txt", "mate"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + READS,
        READS.replace("\n", "\r\n"),
        READS.replace("\n", "\r"),
        READS.rstrip(),
        "\n# run 1\n" + READS + "\n\n",
        READS + "  \n",
        READS.replace("\n@", "\n\n@"),
        READS.replace(GOOD[:20], GOOD[:20].lower())
        .replace("CA", "ca")
        .replace("T", "t")
        .replace("G", "g")
        .replace("A", "a")
        .replace("C", "c"),
    ],
)
def test_variations_give_the_clean_result(cli, text):
    assert cli("fastq", "--soft", text=text).out == fastq(
        [GOOD, BAD.lower(), "", GOOD[:20] + "t" * 10]
    )


@pytest.mark.parametrize("seed", range(6))
def test_any_reads_round_trip(cli, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr("biomask.io.formats.fastq._BLOCK_BYTES", rng.randint(20, 500))
    reads = [
        (b"r" + bytes(rng.choices(b"a @+\xe9\xc3\xa9\x7f", k=5)), dna(n, rng.randint(0, 60), "N"))
        for n in range(1500)
    ] + [(b"last", "A" * (seed % 2))]

    def laid_out(mask):
        qualities = (uniform(len(x), len(x), "@+#;I").encode() for _, x in reads)
        entries = zip(reads, qualities, strict=True)
        return b"".join(
            b"@%s\n%s\n+\n%s\n" % (name, mask(x).encode(), q) for (name, x), q in entries
        )

    def soft(letters):
        for start, end in Dust().intervals(letters):
            letters = letters[:start] + letters[start:end].lower() + letters[end:]
        return letters

    assert cli("fastq", "--soft", text=laid_out(str)).data == laid_out(soft)


@pytest.mark.parametrize(
    "options", [["--soft", "--hard"], ["--max-masked", 50], ["--mate", "x"], ["--dropped", "x"]]
)
def test_bad_usage(cli, options):
    assert cli("fastq", *options, text=READS).refused(options[0].lstrip("-"), status=2)
