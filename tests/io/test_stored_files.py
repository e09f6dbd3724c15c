"""What release 0.1.0 wrote opens with the same content."""

import numpy as np
import pytest
from samples import FIXTURES, STRUCTURE

import biomask


@pytest.mark.parametrize("name", ["hmm", "neural"])
def test_a_model_predicts_what_it_did(name):
    stored, model = (
        biomask.io.read(FIXTURES / f"{name}.tsv"),
        biomask.load_model(FIXTURES / f"{name}.biomask"),
    )
    again = biomask.annotate_exposure(stored[:], model).letter_annotations
    assert again.keys() == stored.letter_annotations.keys()
    assert again["exposure"] == stored.letter_annotations["exposure"]
    for key in again.keys() & {"p_buried", "rsa"}:
        np.testing.assert_allclose(again[key], stored.letter_annotations[key], atol=1e-4)
    assert model.to_bytes() == (FIXTURES / f"{name}.biomask").read_bytes()
    with pytest.raises(biomask.ParameterError, match="gives no other"):
        biomask.annotate_exposure(stored, model, threshold=0.25)


def test_observations():
    [now] = biomask.label(STRUCTURE, as_deposited=True)
    table, pair = (biomask.io.read(FIXTURES / x) for x in ("observed.tsv", "observed.paired.txt"))
    for stored in (table, pair):
        assert (stored.id, stored.seq) == (now.id, now.seq)
        assert (
            stored.letter_annotations["observed_exposure"]
            == now.letter_annotations["observed_exposure"]
        )
    np.testing.assert_allclose(
        table.letter_annotations["observed_rsa"], now.letter_annotations["observed_rsa"], atol=1e-4
    )


def test_annotated_genbank(prion):
    restored = biomask.restore_annotations(
        biomask.io.read(FIXTURES / "prion.gp")
    ).letter_annotations
    [now] = biomask.annotate([prion], exposure=biomask.load_model("hmm"))
    assert restored == {key: now.letter_annotations[key] for key in ("low_complexity", "exposure")}
