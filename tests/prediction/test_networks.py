"""Training the networks, and the ESM-2 models, which download the smallest backbone."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import peers
import pytest
from samples import AMINO_ACIDS, CHAINS, FIXTURES, PRION, STRUCTURE, uniform

import biomask
from biomask import BiomaskError
from biomask.core.sequences import as_array

SMALLEST = "facebook/esm2_t6_8M_UR50D"


@pytest.fixture
def chains():
    peers.module("torch")
    return [chain[:120] for chain in biomask.io.parse(CHAINS)]


@pytest.fixture(scope="module")
def backbone():
    try:
        return peers.module("biomask.prediction.esm.backbone").load_backbone(SMALLEST)
    except BiomaskError:
        peers.missing(f"a download of {SMALLEST}")


@pytest.mark.pytorch
def test_neural_training_is_seeded_and_learns(chains):
    first, again, other = (biomask.train(chains, "neural", epochs=12, seed=n) for n in (1, 1, 2))
    assert first.to_bytes() == again.to_bytes() != other.to_bytes()
    assert biomask.evaluate(first, chains).auc > 0.7
    assert "rsa" not in biomask.annotate_exposure(chains[0], first).letter_annotations


@pytest.mark.pytorch
def test_a_teacher_passes_on_rsa(chains, cli):
    cli("exposure", CHAINS, "-o", "teacher.tsv")
    cli("train", "--kind", "neural", "--epochs", 3, "--teacher", "teacher.tsv", CHAINS, "-o", "m")
    assert biomask.evaluate(biomask.load_model("m"), biomask.label(STRUCTURE)).pearson_r > 0.2


def test_esm_beats_the_neural_model_whatever_its_batch(backbone):
    model, chains = biomask.load_model("esm-8m"), list(biomask.io.parse(CHAINS))
    assert biomask.evaluate(model, chains).auc > biomask.evaluate(None, chains).auc
    alone = biomask.annotate_exposure(chains[0][:], model).letter_annotations["rsa"]
    assert next(biomask.annotate(chains, exposure=model)).letter_annotations["rsa"] == alone


@pytest.mark.filterwarnings("ignore:Specified provider")  # the GPU's graph runs on the processor
@pytest.mark.pytorch
def test_embeddings_match_plain_transformers(backbone, prion):
    transformers = peers.module("transformers")
    tokens = transformers.AutoTokenizer.from_pretrained(SMALLEST)(
        str(prion.seq), return_tensors="pt"
    )
    plain = transformers.EsmModel.from_pretrained(SMALLEST)(**tokens).last_hidden_state[0, 1:-1]
    expected = plain.detach().numpy()
    for ours, least in ((backbone, 0.995), (type(backbone)(SMALLEST, on_gpu=True), 0.99999)):
        found = ours.embed(as_array(bytes(prion.seq))).astype(float)
        lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
        assert ((found * expected).sum(1) / lengths).mean() > least


def test_long_proteins_go_through_overlapping_windows(backbone):
    letters = as_array(uniform(1, 2000, AMINO_ACIDS).encode())
    whole = backbone.embed(letters)
    np.testing.assert_array_equal(whole[:894], backbone.embed(letters[:1022])[:894])
    np.testing.assert_array_equal(whole[894:1660], backbone.embed(letters[766:1788])[128:894])
    np.testing.assert_array_equal(whole[1660:], backbone.embed(letters[-1022:])[-340:])


@pytest.mark.pytorch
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


def test_a_backbone_with_other_weights_is_refused(backbone, cli, tmp_path):
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file, save_file

    shutil.copy(hf_hub_download(SMALLEST, "config.json"), tmp_path)
    weights = load_file(hf_hub_download(SMALLEST, "model.safetensors"))
    save_file({f"x.{name}": values for name, values in weights.items()}, "model.safetensors")
    assert cli("exposure", "--model", "esm-8m", "--backbone", ".", PRION).refused("lacks")


def test_converted_weights_survive_damage_and_an_unwritable_cache(backbone, monkeypatch, tmp_path):
    from biomask.prediction.esm.weights import converted

    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path)
    graph = converted(SMALLEST, int8=True)
    [path] = (tmp_path / "biomask").iterdir()
    path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    assert converted(SMALLEST, int8=True) == graph
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", path)
    assert converted(SMALLEST, int8=True) == graph


def test_a_format_1_head_predicts_as_it_did(backbone):
    stored = biomask.io.read(FIXTURES / "esm-8m.tsv")
    again = biomask.annotate_exposure(stored[:], biomask.load_model(FIXTURES / "esm-8m.biomask"))
    for key in ("p_buried", "rsa"):
        difference = np.subtract(again.letter_annotations[key], stored.letter_annotations[key])
        assert abs(difference).mean() < 0.01


@pytest.mark.pytorch
def test_each_file_teaches_its_own_tracks(chains, cli):
    def table(column, labels):
        rows = (f"{n}\t{x}\t{labels(x)}" for n, chain in enumerate(chains) for x in chain.seq)
        Path(f"{column}.tsv").write_text("\n".join([f"id\tresidue\t{column}", *rows]))
        return f"{column}.tsv"

    structure = table("ss", lambda x: "G" if x in "AELK" else "T")
    disorder = table("disorder", lambda x: int(x in "PSG"))
    options = ("--kind", "neural", "--epochs", 6, "--validation", structure, "-o", "m")
    assert cli("train", *options, structure, disorder).status == 0
    scores = json.loads(cli("evaluate", "--model", "m", "--json", structure, disorder).out)
    assert min(scores["ss_q3"], scores["disorder_auc"]) > 0.95
    assert cli("evaluate", "--model", "m", CHAINS).refused("none of the tracks")


@pytest.mark.pytorch
def test_a_teacher_model_passes_on_every_track(chains, cli):
    options = ("--kind", "neural", "--epochs", 1, "--teacher", PRION, "--teacher-model", "neural")
    assert cli("train", *options, CHAINS, "-o", "m").status == 0
    header = cli("exposure", "--model", "m", "--format", "tsv", PRION).out.splitlines()[0]
    assert header.split()[7:] == ["ss", "disorder", "p_disorder", "membrane"]


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "biomask.prediction.training.networks", None)
    with pytest.raises(BiomaskError, match=r'pip install "\.\[train\]"'):
        biomask.train([], "neural")
