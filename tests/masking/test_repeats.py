"""longdust, tantan with gaps, and tandem repeats."""

import definitions
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement
from samples import fasta, record, satellites, uniform

import biomask
from biomask import Longdust, ParameterError, Tantan


@pytest.mark.parametrize(("periods", "gap_open", "gap_extend"), [(12, 3, 2), (8, 0, 3), (2, 1, 2)])
def test_gapped_tantan_follows_its_definition(periods, gap_open, gap_extend):
    letters = uniform(1, 20) + "GATTC" * 4 + "A" + "GATTC" * 3 + "TC" + "CA" * 30 + "A" + "CA" * 9
    expected = definitions.tantan_gapped(letters, periods, gap_open, gap_extend)
    tantan = Tantan(max_period=periods, gap_open=gap_open, gap_extend=gap_extend)
    assert tantan.probabilities(letters) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("period", [1, 3, 20, 171])
def test_longdust_masks_a_pure_array_once_it_scores_above_zero(period):
    array = uniform(period, period) * 400
    shortest = next(n for n in range(7, 9999) if definitions.longdust_score(array[:n]) > 0)
    assert Longdust().intervals(array[: shortest - 1]) == []
    assert Longdust().intervals(array[: 2 * shortest]) == [(0, 2 * shortest)]


def test_longdust_is_the_same_however_it_is_cut_and_on_either_strand(small_pieces):
    masker = Longdust(window=400)
    letters = satellites(1, 30_000) + uniform(2, 40) * 200 + "N" * 900 + satellites(3, 9000)
    expected = masker.intervals(letters)
    small_pieces(1500)
    assert masker.intervals(letters) == masker.intervals(letters.replace("T", "U")) == expected
    mirrored = [(len(letters) - end, len(letters) - start) for start, end in expected]
    assert masker.intervals(reverse_complement(letters)) == mirrored[::-1]
    assert Longdust().intervals("A" * 5003) == [(0, 5003)]


def test_the_gc_share_that_was_used_is_recorded(cli):
    at_rich = "AATT" * 2000 + "GC" * 1000
    for letters, share in ((at_rich, "gc=0.2"), (at_rich[1:], "gc=none")):
        annotated = biomask.annotate_complexity(record(letters), Longdust())
        assert annotated.annotations["structured_comment"]["biomask"]["low_complexity"].endswith(
            share
        )
    assert (
        "gc%3D0.2\n"
        in cli("regions", "--method", "longdust", "--format", "gff3", text=fasta([at_rich])).out
    )
    assert biomask.pipeline.regions("in.txt", "x.bed", Longdust()).results["by_record"] == {
        "s0": {"gc": 0.2}
    }


def test_a_tract_and_its_unit():
    letters = uniform(3, 50) + "C" + "TTAGGG" * 5 + "TTAGCG" + "TTAGGG" * 4 + "C" + uniform(4, 50)
    tracts = biomask.tandem_repeats(letters.lower())
    assert list(tracts) == [(51, 111)]
    assert {name: values[0] for name, values in tracts.attributes.items()} == {
        "period": 6,
        "copies": 10,
        "unit": "TTAGGG",
        "purity": pytest.approx(52 / 54),
        "canonical_unit": "AACCCT",
    }


def test_tracts_do_not_depend_on_cuts_and_filters_only_filter(small_pieces):
    letters = satellites(5, 40_000)
    tracts = biomask.tandem_repeats(letters)
    units, periods = tracts.attributes["unit"], tracts.attributes["period"]
    assert list(tracts.attributes["canonical_unit"]) == list(map(definitions.canonical_unit, units))
    small_pieces(3000)
    assert list(biomask.tandem_repeats(letters)) == list(tracts)
    wanted = (periods >= 5) & (periods <= 20) & (tracts.attributes["copies"] >= 10)
    filtered = biomask.tandem_repeats(letters, min_period=5, max_period=20, min_copies=10)
    assert list(filtered) == list(tracts[wanted]) != []
    assert 171 in biomask.tandem_repeats(letters, max_period=200).attributes["period"]


def test_repeats_command_and_features(cli):
    text = fasta(["", "GGAT" + "CTG" * 20 + "AATC", "AC", "MKLEF" + "PQ" * 20 + "WKL"])
    assert cli("repeats", text=text).out.splitlines() == [
        "id\tstart\tend\tperiod\tcopies\tunit\tpurity\tcanonical_unit",
        "s1\t5\t64\t3\t20.0000\tCTG\t1.0000\tAGC",
        "s3\t6\t45\t2\t20.0000\tPQ\t1.0000\tPQ",
    ]
    assert cli("repeats", "--format", "bed", "--min-period", 3, text=text).out == "s1\t4\t64\tCTG\n"
    cli("genbank", "--repeats", "-o", "a.gb", text=text)
    cli("genbank", "--repeats", "a.gb", "-o", "b.gb")
    [feature] = [
        x
        for entry in SeqIO.parse("b.gb", "gb")
        for x in entry.features
        if x.type == "repeat_region"
    ]
    assert (feature.qualifiers["rpt_type"], feature.qualifiers["rpt_unit_seq"]) == (
        ["tandem"],
        ["ctg"],
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: Longdust(kmer=20),
        lambda: Longdust(gc=41),
        lambda: Tantan(gap_open=3),
        lambda: Tantan(match=3),
        lambda: Tantan(gap_extend=1).intervals("ACGT"),
        lambda: biomask.tandem_repeats("ACGT", max_period=10**6),
    ],
)
def test_parameters_past_their_limits(make):
    with pytest.raises(ParameterError):
        make()
