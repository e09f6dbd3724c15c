"""The paired file and the TSV."""

import io
import random
from array import array

import numpy as np
import pytest
from Bio import SeqIO
from samples import AMINO_ACIDS, record, uniform

import biomask

PAIRED = "MKVL\n--*-\n>b second one\nGA\n--\nW\n*\n"
HEADER = "id\tposition\tresidue\texposure\tp_buried\trsa\tsegment\n"
TSV = HEADER + "a\t1\tM\t-\t\t0.5000\t1\na\t2\tK\t*\t\t0.0100\t2\nb\t1\tX\t-\t\t\t1\n"


@pytest.fixture
def parse(tmp_path):
    def of_text(text, format):
        (tmp_path / "file").write_bytes(text.encode())
        return list(biomask.io.parse(tmp_path / "file", format))

    return of_text


def written(records, format, **options):
    text = io.StringIO()
    assert biomask.io.write(records, text, format, **options) == len(records)
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        PAIRED,
        "\ufeff" + PAIRED,
        PAIRED.replace("\n", "\r\n"),
        PAIRED.replace("\n", "\r"),
        "\n# note\n" + PAIRED.replace("\n", "  \n\n"),
        PAIRED.lower().rstrip(),
        PAIRED.replace("MKVL\n--*-", "1 MK VL\n  -- *-"),
    ],
)
@pytest.mark.parametrize("format", ["exposure", None])
def test_paired_variations(parse, text, format):
    found = [(x.id, x.seq, x.letter_annotations["observed_exposure"]) for x in parse(text, format)]
    assert found == [("1", "MKVL", "--*-"), ("b", "GA", "--"), ("3", "W", "*")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MK\n--\nMKV\n--\n", "line 4: 2 labels for the 3"),
        ("MK\n--\n\nMK\n", "line 4: .* no label line"),
        ("MK\nMK\n--\n", "line 1: .* no label line"),
        ("MK\n>b\nMK\n--\n", "line 1: .* no label line"),
        ("MK\n-b\n", "line 2: unknown label 'b'"),
        ("-*\nMK\n", "line 1: expected amino acids"),
        ("M?\n--\n", "line 1: '.' is not an amino acid"),
    ],
)
def test_paired_errors_name_the_line(parse, text, message):
    with pytest.raises(biomask.BiomaskError, match=f"file: {message}"):
        parse(text, "exposure")


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        "\ufeff" + TSV.replace("\n", "\r\n"),
        "# made today\n\n" + TSV.replace("\nb", "\n\t\t\n# next\nb").rstrip(),
        TSV.replace(HEADER, HEADER.upper()).replace("K", "k").replace("0.5000", "0,5"),
        TSV.replace("\nb", "\n" + HEADER + '"b"'),
        "".join("\t".join(["x", *line.split("\t")[::-1]]) + "\n" for line in TSV.splitlines()),
    ],
)
def test_tsv_variations(parse, text):
    assert written(parse(text, None), "exposure-tsv") == TSV


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TSV.replace("\t", ","), "line 1: .* tabs"),
        (TSV.replace("0.5000", "50"), "line 2: rsa '50'"),
        (TSV.replace("K\t*", "LYS\t*"), "line 3: residue 'LYS'"),
        (TSV.replace("*", "b"), "line 3: unknown label"),
        (TSV + "a\t3\tL\t-\t\t\t2\n", "line 5: position 3 of a is out of order"),
    ],
)
def test_tsv_errors_name_the_line(parse, text, message):
    with pytest.raises(biomask.BiomaskError, match=message):
        parse(text, "exposure-tsv")


@pytest.mark.parametrize("seed", range(10))
def test_round_trips(parse, seed):
    rng, records = random.Random(seed), []
    for number in range(rng.randint(1, 150)):
        length = rng.randint(1, 30)
        name = rng.choice(["a", "a", '"q', "=1+1", "'@x", "#1", "é|=", "NA"])
        chain = record("M" + uniform(number, length - 1, AMINO_ACIDS + "X*-"), name)
        chain.letter_annotations = {
            "exposure": uniform(seed + number, length, "*-"),
            "p_buried": array("f", [rng.randint(0, 10_000) / 10_000 for _ in range(length)]),
            "segment": array("I", [1] * length),
        }
        records.append(chain)
    from_tsv = parse(written(records, "exposure-tsv"), None)
    from_paired = parse(written(records, "exposure", ids=True), "exposure")
    for chain, first, second in zip(records, from_tsv, from_paired, strict=True):
        assert (chain.id, chain.seq) == (first.id, first.seq) == (second.id, second.seq)
        assert first.letter_annotations == chain.letter_annotations
        assert second.letter_annotations == {"exposure": chain.letter_annotations["exposure"]}


def test_writers_prefer_the_prediction():
    chain = record("MK")
    chain.letter_annotations = {"observed_exposure": "**", "observed_rsa": np.zeros(2)}
    assert written([chain], "exposure") == "MK\n**\n"
    chain.letter_annotations["exposure"] = "--"
    assert written([chain], "exposure") == "MK\n--\n"
    with pytest.raises(biomask.BiomaskError, match="no exposure"):
        written([record("MK")], "exposure")


def test_seqio_after_register(tmp_path):
    biomask.io.register()
    (tmp_path / "in").write_text("\ufeff" + PAIRED, "utf-8")
    assert SeqIO.convert(tmp_path / "in", "exposure", tmp_path / "out", "fasta") == 3
    assert (tmp_path / "out").read_text() == ">1\nMKVL\n>b second one\nGA\n>3\nW\n"
    SeqIO.write(SeqIO.parse(tmp_path / "in", "exposure"), tmp_path / "out", "exposure")
    assert (tmp_path / "out").read_text() == PAIRED.replace(">b second one\n", "")


def test_every_column_survives_a_round_trip(parse):
    text = HEADER.rstrip() + "\tss\tdisorder\tmembrane\tchain\tnumber\n"
    text += "a\t4\tM\t-\t\t0.5000\t1\tG\t1\tS\tA\t-1\na\t9\tK\t\t\t\t2\t\t\t\tA\t184A\n"
    [chain] = parse(text, None)
    values = chain.letter_annotations
    assert (values["observed_secondary_structure"], values["observed_exposure"]) == ("G?", "-?")
    assert written([chain], "exposure-tsv") == text


def test_a_pair_is_split_at_no_label_and_leaves_out_gaps():
    chain = record("MK--LXV")
    chain.letter_annotations = {"observed_exposure": "-*??*?-"}
    assert written([chain], "exposure") == "MKL\n-**\nV\n-\n"


def test_a_stream_loses_no_track_that_comes_late(parse):
    records = [record("M", str(number)) for number in range(101)]
    for chain in records:
        chain.letter_annotations["observed_exposure"] = "-"
    records[-1].letter_annotations["observed_membrane"] = "S"
    text = io.StringIO()
    biomask.io.write(iter(records), text, "exposure-tsv")
    assert parse(text.getvalue(), None)[-1].letter_annotations["observed_membrane"] == "S"
    assert written(records, "exposure-tsv").count("position") == 1
