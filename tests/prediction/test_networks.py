"""Training the networks, and the ESM-2 models, which download the smallest backbone."""

import sys

import numpy as np
import peers
import pytest
from samples import AMINO_ACIDS, CHAINS, PRION, STRUCTURE, record, uniform

import biomask
from biomask import BiomaskError
from biomask.core.sequences import as_array

SMALLEST = "facebook/esm2_t6_8M_UR50D"


@pytest.fixture
def chains():
    peers.module("torch")
    peers.module("onnx")
    return [chain[:120] for chain in biomask.io.parse(CHAINS)]


@pytest.fixture(scope="module")
def backbone():
    peers.module("transformers")
    try:
        return peers.module("biomask.prediction.esm.backbone").load_backbone(SMALLEST)
    except BiomaskError:
        peers.missing(f"a download of {SMALLEST}")


def test_neural_training_is_seeded_and_learns(chains):
    first, again, other = (biomask.train(chains, "neural", epochs=12, seed=n) for n in (1, 1, 2))
    assert first.to_bytes() == again.to_bytes() != other.to_bytes()
    assert biomask.evaluate(first, chains).auc > 0.7
    assert "rsa" not in biomask.annotate_exposure(chains[0], first).letter_annotations


def test_a_teacher_passes_on_rsa(chains, cli):
    cli("exposure", CHAINS, "-o", "teacher.tsv")
    cli("train", "--kind", "neural", "--epochs", 3, "--teacher", "teacher.tsv", CHAINS, "-o", "m")
    assert biomask.evaluate(biomask.load_model("m"), biomask.label(STRUCTURE)).pearson_r > 0.2


def test_esm_beats_the_neural_model_whatever_its_batch(backbone):
    model, chains = biomask.load_model("esm-8m"), list(biomask.io.parse(CHAINS))
    assert biomask.evaluate(model, chains).auc > biomask.evaluate(None, chains).auc
    alone = biomask.annotate_exposure(chains[0][:], model).letter_annotations["rsa"]
    assert next(biomask.annotate(chains, exposure=model)).letter_annotations["rsa"] == alone


def test_embeddings_match_plain_transformers(backbone, prion):
    transformers = peers.module("transformers")
    tokens = transformers.AutoTokenizer.from_pretrained(SMALLEST)(
        str(prion.seq), return_tensors="pt"
    )
    plain = transformers.EsmModel.from_pretrained(SMALLEST)(**tokens).last_hidden_state[0, 1:-1]
    expected = plain.detach().numpy()
    error = backbone.embed(as_array(bytes(prion.seq))) - expected
    assert np.linalg.norm(error) < 0.03 * np.linalg.norm(expected)


def test_long_proteins_go_through_overlapping_windows(backbone):
    letters = as_array(uniform(1, 2000, AMINO_ACIDS).encode())
    whole = backbone.embed(letters)
    np.testing.assert_array_equal(whole[:894], backbone.embed(letters[:1022])[:894])
    np.testing.assert_array_equal(whole[894:1660], backbone.embed(letters[766:1788])[128:894])
    np.testing.assert_array_equal(whole[1660:], backbone.embed(letters[-1022:])[-340:])


def test_esm_training_with_a_cache_and_a_backbone_folder(backbone, chains, cli, tmp_path):
    transformers = peers.module("transformers")
    for part in (transformers.AutoTokenizer, transformers.EsmModel):
        part.from_pretrained(SMALLEST).save_pretrained("folder")
    options = {"backbone": SMALLEST, "cache": tmp_path / "cache", "epochs": 8}
    model = biomask.train(chains, "esm", **options)
    assert biomask.train(chains, "esm", **options).to_bytes() == model.to_bytes()
    assert biomask.evaluate(model, chains).auc > 0.75
    by_name = cli("exposure", "--model", "esm-8m", PRION).out
    assert cli("exposure", "--model", "esm-8m", "--backbone", "folder", PRION).out == by_name
    assert cli("exposure", "--model", "esm", "--backbone", "folder", PRION).refused("width 320")
    assert cli("exposure", "--model", "esm", "--backbone", "./none", PRION).refused("--backbone")


def test_missing_extras_say_what_to_install(monkeypatch):
    for module in ("biomask.prediction.esm.backbone", "onnx"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(BiomaskError, match=r'pip install "\.\[esm\]"'):
        biomask.annotate_exposure(record("MKL"), biomask.load_model("esm"))
    with pytest.raises(BiomaskError, match=r'pip install "\.\[train\]"'):
        biomask.train([], "neural")
