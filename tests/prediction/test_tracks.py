"""The networks' tracks."""

import itertools
import re

import numpy as np
import peers
import pytest
from Bio.SeqRecord import SeqRecord
from samples import CHAINS, GLYCOPHORIN, PRION, protein, record

import biomask
from biomask.prediction.segments import plausible_labels
from biomask.prediction.tracks import State, Track


@pytest.mark.parametrize("threshold", [0.02, 0.07, 0.25, 0.7])
def test_label_probability_and_rsa_agree_in_the_file(cli, threshold):
    text = cli("exposure", "--format", "tsv", "--threshold", threshold, CHAINS).out
    rows = [line.split("\t") for line in text.splitlines()[1:]]
    assert {(x[3] == "*", float(x[4]) > 0.5, float(x[5]) < threshold) for x in rows} == {
        (True,) * 3,
        (False,) * 3,
    }


def test_glycophorin_and_prion(cli):
    values = biomask.annotate_exposure(biomask.io.read(GLYCOPHORIN)).letter_annotations
    assert re.fullmatch("S{15,25}-{60,80}H{18,26}-+", values["membrane"])
    assert values["secondary_structure"][95:110] == "H" * 15
    header, row = cli("exposure", "--format", "summary", PRION).out.splitlines()
    summary = dict(zip(header.split(), row.split(), strict=True))
    assert (summary["length"], summary["signal_peptide"]) == ("253", "1")
    disorder = biomask.annotate_exposure(biomask.io.read(PRION)).letter_annotations["disorder"]
    assert float(summary["disordered"]) == pytest.approx(np.mean(disorder), abs=1e-4)
    assert all(disorder[23:120])


@pytest.mark.xfail(strict=True, reason="the network calls much of the folded domain disordered")
def test_about_half_of_the_prion_is_disordered():
    disorder = biomask.annotate_exposure(biomask.io.read(PRION)).letter_annotations["disorder"]
    assert 0.2 < np.mean(disorder) < 0.7


def test_a_domain_stays_buried_behind_a_disordered_tail():
    def burial(record):
        return np.array(biomask.annotate_exposure(record).letter_annotations["p_buried"])

    tail = biomask.io.read(PRION)[:110]
    domains = [chain for chain in biomask.io.parse(CHAINS) if len(chain) < 330]
    alone = np.hstack([burial(SeqRecord(domain.seq)) for domain in domains])
    joined = [burial(SeqRecord(tail.seq + domain.seq)) for domain in domains]
    assert np.hstack([x[110:] for x in joined]).mean() > 0.8 * alone.mean()
    assert max(x[30:100].max() for x in joined) < 0.5


@pytest.mark.parametrize("seed", range(10))
def test_segments_are_the_best_that_are_plausible(seed):
    states = (
        State("-", "none"),
        State("H", "helix", shortest=3),
        State("S", "signal", shortest=2, opens_chain=True),
    )
    chances = np.random.default_rng(seed).dirichlet([0.5] * 3, 8)
    paths = ("".join(x) for x in itertools.product("-HS", repeat=8))
    allowed = (x for x in paths if re.fullmatch("(S{2,})?(-|H{3,})*", x))
    best = max(allowed, key=lambda x: chances[range(8), list(map("-HS".index, x))].prod())
    track = Track("x", "x", "x", states)
    assert track.stored(plausible_labels(track, chances)) == best


@pytest.mark.parametrize("name", ["hmm", "neural"])
def test_a_gap_has_no_value_and_changes_none(name):
    letters, model = "MKLEF" + protein(1, 90), biomask.load_model(name)
    plain, gapped = (
        biomask.annotate_exposure(record(x), model).letter_annotations
        for x in (letters, f"-{letters[:40]}..-{letters[40:]}")
    )
    for key, values in gapped.items():
        assert values[1:41] + values[44:] == plain[key]
        assert values[41:44] == "???" if isinstance(values, str) else np.isnan(values[41:44]).all()


def test_tables_for_pandas(cli, prion):
    pandas = peers.module("pandas")
    cli("exposure", PRION, "-o", "tracks.tsv")
    cli("regions", PRION, "-o", "regions.tsv")
    tables = biomask.track_table(biomask.annotate_exposure(prion)), biomask.region_table(prion)
    for table, name in zip(tables, ("tracks.tsv", "regions.tsv"), strict=True):
        written = pandas.read_csv(name, sep="\t")
        pandas.testing.assert_frame_equal(
            pandas.DataFrame(table), written, check_dtype=False, atol=1e-4
        )
