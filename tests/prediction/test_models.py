"""What all exposure models share: annotations, files, metrics and the commands."""

import json
import pickle
import zipfile
from array import array
from pathlib import Path

import numpy as np
import pytest
from samples import AMINO_ACIDS, CHAINS, PRION, ROOT, STRUCTURE, fasta, record, uniform

import biomask
from biomask import BiomaskError
from biomask.prediction.metrics import score

MODELS = ["hmm", "neural"]


def predictions(chain):
    return {key: chain.letter_annotations.get(key) for key in ("exposure", "p_buried", "rsa")}


def test_a_new_prediction_replaces_the_old_and_spares_the_observation(prion):
    prion.letter_annotations["observed_exposure"] = "-" * len(prion)
    values = biomask.annotate_exposure(prion).letter_annotations
    assert [type(values[key]) for key in ("exposure", "p_buried", "rsa")] == [str, array, array]
    assert (prion + prion).letter_annotations["rsa"] == values["rsa"] * 2
    biomask.annotate_exposure(prion, biomask.load_model("hmm"))
    assert set(values) == {"exposure", "p_buried", "observed_exposure"}
    assert values["observed_exposure"] == "-" * len(prion)


@pytest.mark.parametrize("name", MODELS)
def test_batches_threads_case_and_pickling_change_nothing(name):
    model = biomask.load_model(name)
    sequences = [uniform(n, n * 61 % 700, AMINO_ACIDS + "XBZJUO*") for n in range(30)]
    alone = [biomask.annotate_exposure(record(x), model, molecule="protein") for x in sequences]
    assert all(0 <= p <= 1 for chain in alone for p in chain.letter_annotations["p_buried"])
    records = [*(record(x.lower()) for x in sequences), record(uniform(1, 99))]
    *together, gene = biomask.annotate(
        records, exposure=pickle.loads(pickle.dumps(model)), threads=3
    )
    assert list(map(predictions, together)) == list(map(predictions, alone))
    assert list(gene.letter_annotations) == ["low_complexity"]


@pytest.mark.parametrize("name", MODELS)
def test_titin_sized_protein(name):
    chain = record(uniform(1, 35_000, AMINO_ACIDS))
    biomask.annotate_exposure(chain, biomask.load_model(name))
    assert 0.1 < np.mean(chain.letter_annotations["p_buried"]) < 0.7


def test_refusals(cli, prion):
    with pytest.raises(BiomaskError, match="record r is a nucleotide"):
        biomask.annotate_exposure(record(uniform(1, 99)))
    with pytest.raises(BiomaskError, match="limit of 100,000"):
        biomask.annotate_exposure(record("MKL" * 40_000))
    assert cli("exposure", text=fasta([uniform(1, 99)])).refused("in.txt", "s0", "nucleotide")
    assert cli("exposure", "--decode", "viterbi", PRION).refused("posterior", status=2)
    assert cli("exposure", "--model", "nural", PRION).refused("nural", "neural")
    assert cli("train", "--epochs", 3, CHAINS).refused("pseudocount", status=2)
    assert cli("train", text="").refused("no labelled")


def test_the_default_model_beats_the_hmm():
    chains = list(biomask.io.parse(CHAINS))
    hmm = biomask.evaluate(biomask.load_model("hmm"), chains, decode="posterior")
    assert biomask.evaluate(None, chains).mcc > hmm.mcc + 0.05 > 0.3
    assert (ROOT / "biomask/prediction/models/neural.biomask").stat().st_size < 5e6


@pytest.mark.parametrize("name", MODELS)
def test_model_file_round_trip_and_damage(name, tmp_path, prion):
    model, path = biomask.load_model(name), tmp_path / "model"
    model.save(path)
    loaded = biomask.load_model(path)
    assert (loaded.threshold, loaded.provenance) == (0.07, model.provenance)
    expected = predictions(biomask.annotate_exposure(prion, model))
    assert predictions(biomask.annotate_exposure(prion, loaded)) == expected
    data = path.read_bytes()
    for damaged in (b"", data[:-99], data[:200] + b"oops" + data[204:], pickle.dumps(1)):
        path.write_bytes(damaged)
        with pytest.raises(BiomaskError, match="damaged"):
            biomask.load_model(path)


def test_format_1_opens_and_newer_ones_are_refused(tmp_path):
    tables = {"start": [1 / 40] * 40, "transition": [[1 / 40] * 40] * 40}

    def load(**changes):
        manifest = {"format": "biomask-model", "version": 1, "kind": "hmm", "threshold": 0.2}
        with zipfile.ZipFile(tmp_path / "model", "w") as archive:
            content = {**manifest, "provenance": {}, "parameters": tables, **changes}
            archive.writestr("model.json", json.dumps(content))
        return biomask.load_model(tmp_path / "model")

    assert load().forward_backward("MK")[0].tolist() == [0.5, 0.5]
    with pytest.raises(BiomaskError, match="upgrade biomask"):
        load(version=3)
    with pytest.raises(BiomaskError, match="sum to 1"):
        load(parameters={**tables, "start": [1] * 40})


def test_metrics_on_a_worked_example():
    observed = np.array([1, 1, 1, 0, 0, 0, 0, 0], bool)
    p_buried = np.array([0.95, 0.65, 0.35, 0.65, 0.35, 0.15, 0.15, 0.05])
    rsa = np.array([0, 0, 0.05, 0.1, 0.3, 0.5, 0.7, np.nan])
    predicted = {"exposure": 1.0 * (p_buried > 0.5), "p_buried": p_buried, "rsa": rsa / 2}
    scores = score({"exposure": 1.0 * observed, "rsa": rsa}, predicted)
    assert scores.as_dict() == pytest.approx(
        {
            "residues": 8,
            "accuracy": 6 / 8,
            "all_exposed_accuracy": 5 / 8,
            "mcc": (2 * 4 - 1 * 1) / 15,
            "precision": 2 / 3,
            "recall": 2 / 3,
            "auc": (5 + 4.5 + 3.5) / 15,
            "calibration_error": (0.05 + 0.3 + 0.3 + 0.3 + 0.05) / 8,
            "pearson_r": 1,
            "mcc_20": 8 / (4 * 5 * 3 * 2) ** 0.5,
        }
    )


def test_label_train_evaluate_predict(cli):
    assert cli("label", STRUCTURE, "--threshold", 0.2, "-o", "a.tsv.gz").status == 0
    assert cli("train", "a.tsv.gz", "-o", "mine").status == 0
    assert biomask.load_model("mine").threshold == 0.2
    assert (
        json.loads(cli("evaluate", "--model", "mine", "--json", "a.tsv.gz").out)["residues"] == 82
    )
    assert "Pearson" in cli("evaluate", "a.tsv.gz").out
    log = cli("train", "--unlabelled", "--model", "mine", "--rounds", 2, PRION, "-o", "new").err
    assert log.count("log likelihood") == 3
    header, letters, labels = cli("exposure", "--model", "mine", PRION).out.splitlines()
    assert header == PRION.read_text().splitlines()[0] + " [predicted]"
    assert labels == biomask.load_model("mine").viterbi(letters)[0]
    assert cli("exposure", "--model", "mine", "--no-ids", PRION).out.split() == [letters, labels]


def test_predictions_are_not_taken_for_observations(cli):
    Path("p.tsv").write_text(cli("exposure", "--format", "tsv", PRION).out)
    assert cli("train", "p.tsv").refused("no observed_exposure")
    assert cli("evaluate", text=cli("exposure", "--model", "hmm", PRION).out).refused("predictions")
    assert cli("evaluate", text=cli("exposure", "--no-ids", PRION).out).refused("predictions")
