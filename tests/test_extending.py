"""A method, a track and a format are each declared in one place."""

from dataclasses import dataclass
from pathlib import Path

import peers
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from samples import CHAINS, fasta

import biomask
from biomask.io import table
from biomask.masking.choosing import METHODS
from biomask.masking.masker import Method
from biomask.masking.parameters import parameter
from biomask.prediction.tracks import TRACKS, State, Track


@dataclass(frozen=True)
class Late(Method):
    after: int = parameter(19, 1, 26, "The place in the alphabet to exceed.")

    name = "late"

    def flags(self, sequences, molecule):
        return sequences.letters % 32 > self.after


def test_a_toy_method(cli, monkeypatch):
    monkeypatch.setitem(METHODS, "late", Late)
    assert "late: The place" in " ".join(cli("fasta", "--help").out.split())
    text = fasta(["ACG-TAAAAAAAAC"])
    assert cli("regions", "--method", "late,dust", "--after", 6, text=text).out == "s0\t2\t13\n"
    assert cli("regions", "--method", "late", "--after", 99, text=text).refused("after", status=2)


def test_a_toy_format(cli, monkeypatch):
    toy = table.Format(
        ("toy",),
        (".toy",),
        lambda head: head.first.startswith("toy "),
        read_records=lambda stream, _: (SeqRecord(Seq(x[4:].strip()), "t") for x in stream),
        write_regions=lambda masks: (repr(list(mask.regions)).encode() for mask in masks),
    )
    monkeypatch.setattr(table, "FORMATS", [toy, *table.FORMATS])
    assert cli("regions", "--format", "toy", text="toy CAAAAAAAAG\n").out == "[(1, 9)]"
    biomask.pipeline.regions("in.txt", "out.toy")
    assert Path("out.toy").read_text() == "[(1, 9)]"


@pytest.mark.pytorch
def test_a_toy_track(cli, monkeypatch):
    peers.module("torch")
    states = State("n", "neutral"), State("c", "charged", "Charged region")
    monkeypatch.setitem(TRACKS, "charge", Track("charge", "q", "Charge", states, measure="f1"))
    chains = list(biomask.io.parse(CHAINS))
    for chain in chains:
        chain.letter_annotations["observed_charge"] = "".join("nc"[x in "DEKR"] for x in chain.seq)
    biomask.io.write(chains, "train.tsv", "exposure-tsv")
    biomask.pipeline.train("train.tsv", "m", kind="neural", epochs=4)
    assert (
        biomask.pipeline.evaluate("train.tsv", "x", model="m").results["scores"]["charged_f1"] > 0.9
    )
    assert cli("exposure", "--model", "m", "--format", "tsv", CHAINS).out.split()[7] == "q"
    assert "Charged region" in cli("genbank", "--segments", "--model", "m", CHAINS).out
    lanes = biomask.plot(chains[0], exposure=biomask.load_model("m")).axes[-1]
    assert "Charge" in [text.get_text() for text in lanes.get_yticklabels()]
