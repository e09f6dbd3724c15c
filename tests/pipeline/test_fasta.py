"""`biomask fasta` and `regions`: results, files as people save them, and bad input."""

import bz2
import gzip
import lzma
import random
import string
from pathlib import Path

import peers
import pytest
from Bio import SeqIO, bgzf
from samples import AMINO_ACIDS, PRION, dna, fasta, fastq, record, sequences_in, uniform

import biomask

CLEAN = ">a b  c\nACGTCAGTAAAAA\nAAAAACGTCAGTC\n>empty\n>two\nAC\n>two\nUUUUUUUUUU\n"
SOFT = ">a b  c\nACGTCAGTaaaaaaaaaaCGTCAGTC\n>empty\n>two\nAC\n>two\nuuuuuuuuuu\n"
DATA = CLEAN.encode()

VARIATIONS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "joined files with marks": CLEAN.replace(">", "\ufeff>"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\n"),
    "comments": "# top\n" + CLEAN.replace("\n", "\n; a note > here\n"),
    "title": "Exported from my notebook\n" + CLEAN,
    "no last newline": CLEAN.rstrip(),
    "lower case": CLEAN.lower(),
    "numbers and spaces": CLEAN.replace("ACGTCAGTA", "   1 ACGT\tCAGT\xa0A").replace(
        "C\n", "C 26\n"
    ),
    "indented": "".join(f"  {line}\n" for line in CLEAN.splitlines()),
    "gzip": gzip.compress(DATA),
    "multi-member gzip": gzip.compress(DATA[:15]) + gzip.compress(DATA[15:]),
    "bzip2": bz2.compress(DATA),
    "xz": lzma.compress(DATA),
}


@pytest.mark.parametrize("name", VARIATIONS)
def test_variations_give_the_clean_result(cli, name):
    assert cli("fasta", "--soft", text=VARIATIONS[name]).out == SOFT


def test_bgzip_and_misleading_suffixes(cli):
    with bgzf.BgzfWriter("packed.fasta") as file:
        file.write(DATA)
    Path("plain.gz").write_bytes(DATA)
    assert cli("fasta", "--soft", "packed.fasta", "plain.gz").out == SOFT * 2


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_output_is_compressed_by_suffix(cli, suffix):
    cli("fasta", "--soft", "-o", f"out.{suffix}", text=CLEAN)
    program = {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "zstd"}[suffix]
    assert peers.run(program, "-dc", f"out.{suffix}") == SOFT
    assert cli("fasta", "--soft", f"out.{suffix}").out == SOFT
    cut_off = Path(f"out.{suffix}").read_bytes()[:-12]
    assert cli("fasta", text=cut_off).refused("in.txt", "cut off")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_accents_are_written_back_byte_for_byte(cli, encoding):
    text = ">café Müller à\nACGT\n".encode(encoding)
    assert cli("fasta", text=text).data == text


@pytest.mark.parametrize("seed", range(8))
def test_any_layout_round_trips(cli, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr("biomask.io.formats.fasta._BLOCK_CHARACTERS", rng.randint(1, 300))
    alphabet = string.ascii_letters + "*-."
    entries = [
        (
            uniform(n, rng.randint(0, 9), "ab>#;|é ").strip(),
            uniform(n, rng.randint(0, 400), alphabet),
        )
        for n in range(30)
    ]

    def laid_out(width):
        return "".join(
            f">{title}\n" + "".join(x[at : at + width] + "\n" for at in range(0, len(x), width))
            for title, x in entries
        )

    width = rng.randint(1, 90)
    nothing_masked = ("--method", "entropy", "--cutoff", 0, "--width", width)
    assert cli("fasta", *nothing_masked, text=laid_out(rng.randint(1, 500))).out == laid_out(width)


def test_hard_masks_by_kind_in_a_mixed_file(cli):
    gene, enzyme = "GATCGCTAGCTTGACCGATGCATCGGATCC", "MKLEFIPDHWYRSTVC"
    text = fasta([gene + "A" * 20, enzyme + "Q" * 20])
    outcome = cli("fasta", text=text)
    assert sequences_in(outcome.out) == [gene + "N" * 20, enzyme + "X" * 20]
    assert outcome.err == "biomask: 2 records; 40 of 86 letters (46.5%) masked\n"
    quiet = cli("fasta", "--char", "x", "-q", text=text)
    assert (quiet.out.count("x"), quiet.err) == (40, "")


def test_an_existing_soft_mask_is_kept_and_stays_out_of_bed(cli):
    text = ">a\nacgTCAGTAAAAAAAAAACGTCAGTC\n>repeat\nacgtcagt\n"
    soft = cli("fasta", "--soft", "--bed", "m.bed", text=text).out
    assert sequences_in(soft) == ["acgTCAGTaaaaaaaaaaCGTCAGTC", "acgtcagt"]
    assert Path("m.bed").read_text() == "a\t8\t18\n"
    reset = cli("fasta", "--soft", "--reset-case", text=text).out
    assert sequences_in(reset) == ["ACGTCAGTaaaaaaaaaaCGTCAGTC", "ACGTCAGT"]


@pytest.mark.parametrize(
    "options", [(), ("--method", "tantan"), ("--method", "entropy", "--cutoff", "pooled")]
)
def test_threads_and_batch_size_change_nothing(cli, small_pieces, options):
    text = fasta([dna(0, 30_000), *(dna(seed, seed % 200) for seed in range(1200))])
    expected = cli("fasta", "--soft", "--threads", 1, *options, text=text).out
    small_pieces(4000)
    assert cli("fasta", "--soft", "--threads", 4, *options, text=text).out == expected


@pytest.mark.parametrize("format", ["genbank", "embl"])
def test_annotated_input(cli, format):
    SeqIO.write(record("ACGTCAGTAAAAAAAAAACGTCAGTC", molecule_type="DNA"), "in", format)
    assert sequences_in(cli("fasta", "--soft", "in").out) == sequences_in(SOFT)[:1]


def test_swiss_prot_and_fastq_input(cli):
    entry = (
        "ID   POLYA_TEST              Reviewed;          20 AA.\nAC   P00001;\n"
        "DE   RecName: Full=Poly-alanine;\nOS   Synthetic.\n"
        "SQ   SEQUENCE   20 AA;  1440 MW;  0000000000000000 CRC64;\n"
        "     AAAAAAAAAA AAAAAAAAAA\n//\n"
    )
    assert sequences_in(cli("fasta", text=f"\n{entry} \n").out) == ["X" * 20]
    assert cli("regions", text=fastq(["ACGT", "A" * 9])).out == "r1\t0\t9\n"


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("bed", "a\t8\t18\ntwo\t0\t10\n"),
        ("interval", ">a b  c\n8 - 17\n>empty\n>two\n>two\n0 - 9\n"),
        (
            "summary",
            "id\tlength\tmasked\tfraction\tregions\na\t26\t10\t0.3846\t1\n"
            "empty\t0\t0\t0.0000\t0\ntwo\t2\t0\t0.0000\t0\ntwo\t10\t10\t1.0000\t1\n",
        ),
    ],
)
def test_region_formats(cli, format, expected):
    assert cli("regions", "--format", format, text=CLEAN).out == expected


def test_gff3_escapes_ids(cli):
    assert cli("regions", "--format", "gff3", text=">#a;b|c\nCAAAAAAAA\n").out.splitlines() == [
        "##gff-version 3",
        "%23a%3Bb|c\tbiomask\tlow_complexity_region\t2\t9\t.\t.\t.\t"
        "Note=dust window%3D64 level%3D20 linker%3D1",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<!DOCTYPE html>\n<html>404</html>", ["web page"]),
        (CLEAN.encode("utf-16"), ["UTF-16"]),
        ("ACGTACGT\nACGT\n", ["before any header"]),
        ("ACGTACGT ACGT\n" + CLEAN, ["before any header"]),
        (b"PK\3\4\x14\0\0\0", ["not FASTA"]),
        (">a\nACGT\n>b\nAC?GT\n", ["record b", "'?'"]),
        (">r1\n40 40 38\n", ["record r1", "numbers"]),
        (">a\nACGT>b\nACGT\n", ["record a", "own line"]),
        (gzip.compress(DATA, mtime=0)[:-8] + bytes(8), ["cannot be read"]),
    ],
)
def test_bad_input_gets_one_line_and_harms_nothing(cli, text, words):
    Path("out").write_text("precious")
    assert cli("fasta", "-o", "out", "--bed", "bed", text=text).refused("in.txt", *words)
    assert sorted(path.name for path in Path().iterdir()) == ["in.txt", "out"]
    assert Path("out").read_text() == "precious"


def test_an_empty_file_is_no_error_but_gets_a_warning(cli):
    outcome = cli("fasta", text="")
    assert (outcome.out, "in.txt is empty" in outcome.err) == ("", True)


def test_lookalikes_of_fasta(cli):
    assert sequences_in(cli("fasta", text=">a [predicted]\nMKLE\nMKLE\n").out) == ["MKLEMKLE"]
    aligned = ">a\nMKLEEFAPQ\n---------\n>b\nMKLEEFAPW\n---------\n"
    assert cli("fasta", "--width", 9, text=aligned).out == aligned
    assert sequences_in(cli("fasta", text=">a\nMKLE\n-*--\n").out) == ["MKLE"]
    assert sequences_in(cli("fasta", text=">P1;X\nA TITLE\nMKLE*\n").out) == ["MKLE"]


def test_bad_paths(cli):
    assert cli("fasta", "none.fa").refused("none.fa", "No such file")
    assert cli("fasta", ".").refused("directory")
    assert cli("fasta", PRION, "-o", "no/such").refused("no/such")
    assert cli("fasta", "--bed", "in.txt", text=CLEAN).refused("in use", status=2)
    assert cli("fasta", "-o", "in.txt", text=fastq(["AC"])).refused("in use", status=2)
    assert cli("regions", "-o", "in.txt", text=CLEAN).refused("in use", status=2)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_disk(cli):
    assert cli("fasta", PRION, "-o", "/dev/full", "--bed", "bed").refused("/dev/full", "No space")
    assert not Path("bed").exists()


def test_output_may_be_the_input_or_a_link(cli):
    Path("link").symlink_to("in.txt")
    cli("fasta", "--soft", "-o", "link", text=CLEAN)
    assert Path("link").is_symlink()
    assert Path("in.txt").read_text() == SOFT


@pytest.mark.parametrize(
    ("options", "words", "status"),
    [
        (["--method", "dust"], ["in.txt", "record s0", "use seg"], 1),
        (["--level", 30], ["record s0", "dust method", "locut"], 1),
        (["--method", "seg", "--level", 30], ["dust method"], 2),
        (["--vote", 0.5], ["entropy method"], 2),
        (["--window", 10**9], ["window must be"], 2),
        (["--soft", "--char", "x"], ["--char"], 2),
    ],
)
def test_options_that_do_not_fit(cli, options, words, status):
    assert cli("fasta", *options, text=fasta([AMINO_ACIDS])).refused(*words, status=status)


def test_library_reader_and_writer(tmp_path):
    (tmp_path / "in").write_bytes(gzip.compress(("\ufeff; note\n" + CLEAN).encode()))
    masked = map(biomask.soft_mask, biomask.io.parse(tmp_path / "in", "fasta"))
    assert biomask.io.write(masked, tmp_path / "out.gz", "fasta") == 4
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == SOFT
    with pytest.raises(biomask.BiomaskError, match="more than one"):
        biomask.io.read(tmp_path / "in")
