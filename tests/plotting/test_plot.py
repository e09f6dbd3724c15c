"""Figures."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from Bio.SeqFeature import SeqFeature, SimpleLocation
from samples import PRION, dna, fasta, record, runs

import biomask


def test_panels_show_the_results(prion):
    figure = biomask.plot(prion, [biomask.Seg(), biomask.Tantan()], windows=[4, 12])
    assert prion.letter_annotations == {}
    _, entropy, repeats, masks, burial, _, _, _ = figure.axes
    np.testing.assert_allclose(entropy.lines[0].get_ydata()[6:-5], biomask.entropy_profile(prion))
    assert entropy.lines[2].get_ydata()[0] == pytest.approx(0.501994, abs=1e-6)
    np.testing.assert_allclose(
        repeats.patches[0].get_data()[0], biomask.Tantan().probabilities(prion)
    )
    assert runs(masks.patches[2].get_data()[0] > 0) == biomask.Seg().intervals(prion)
    expected = biomask.annotate_exposure(prion).letter_annotations["p_buried"]
    np.testing.assert_allclose(burial.patches[0].get_data()[0], expected)
    assert burial.get_xlim() == entropy.get_xlim() == (0.5, 253.5)


def test_a_long_range_is_binned(monkeypatch):
    monkeypatch.setattr("biomask.plotting.panels._LETTERS_AT_ONCE", 1000)
    entry = biomask.annotate_entropy(record(dna(1, 40_000)))
    entropy, _ = biomask.plot(entry, start=5000, end=35_000).axes
    expected = np.reshape(entry.letter_annotations["entropy"][5000:35_000], (1500, 20)).mean(1)
    np.testing.assert_allclose(entropy.lines[0].get_ydata(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_command(cli, suffix, magic):
    text = fasta([dna(1)]) + f">sp|P1|X costs $5 \\frac{{ $ <b>\n{dna(2)}\n"
    outcome = cli("plot", "--record", "P1", "--range", "11-200", "-o", f"p.{suffix}", text=text)
    assert "drew sp|P1|X" in outcome.err
    assert Path(f"p.{suffix}").read_bytes().startswith(magic)


def test_refusals(cli):
    assert cli("plot", "--record", "none", "-o", "p.png", PRION).refused("no record none")
    assert cli("plot", "--range", "900-999", "-o", "p.png", PRION).refused("253 letters")
    assert cli("plot", "--method", "dust", "-o", "p.png", PRION).refused("use seg")
    assert cli("plot", "-o", "p.jpg", PRION).refused(".png", status=2)
    assert not list(Path().iterdir())


def test_control_characters_stay_out_of_svg(cli):
    assert cli("plot", "-o", "p.svg", text=f">a\x01b --> <c>\n{dna(1)}\n").status == 0
    assert ElementTree.parse("p.svg").getroot().tag.endswith("svg")


def test_lanes_for_each_method_the_existing_mask_and_genes():
    entry = record(dna(1).replace("GA", "ga"))
    entry.features = [SeqFeature(SimpleLocation(30, 90, -1), "CDS", qualifiers={"gene": ["abc"]})]
    *_, masks, genes = biomask.plot(entry, biomask.Dust() | biomask.Tantan()).axes
    assert [x.get_text() for x in masks.get_yticklabels()] == ["dust", "tantan", "existing"]
    assert runs(genes.patches[-1].get_data()[0] > -1) == [(30, 90)]
    assert genes.texts[0].get_text() == "abc"
