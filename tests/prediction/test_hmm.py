"""The hidden Markov model against enumeration and hmmlearn."""

import itertools
import math
from array import array

import numpy as np
import peers
import pytest
from samples import AMINO_ACIDS, CHAINS, GLYCOPHORIN, protein, record, uniform

import biomask

MODEL = biomask.load_model("hmm")


def labelled(letters, labels, **more):
    chain = record(letters)
    chain.letter_annotations = {"observed_exposure": labels, **more}
    return chain


def path_probability(letters, buried):
    """Summed over the amino acids at each unknown letter."""
    choices = [[AMINO_ACIDS.index(x)] if x in AMINO_ACIDS else range(20) for x in letters]
    total = 0
    for codes in itertools.product(*choices):
        states = [code + 20 * label for code, label in zip(codes, buried, strict=True)]
        steps = (MODEL.transition[pair] for pair in itertools.pairwise(states))
        total += MODEL.start[states[0]] * math.prod(steps)
    return total


@pytest.mark.parametrize(
    "letters",
    [
        "W",
        "X",
        "LV",
        "MKVLAAGIV",
        "LLXVI",
        "XILB",
        "AZC*D",
        "KJ",
        *(protein(n, 8) for n in range(5)),
    ],
)
def test_against_enumeration(letters):
    paths = {
        p: path_probability(letters, p) for p in itertools.product((0, 1), repeat=len(letters))
    }
    labels, log_probability = MODEL.viterbi(letters)
    assert log_probability == pytest.approx(math.log(max(paths.values())))
    assert paths[tuple(int(x == "*") for x in labels)] == pytest.approx(
        max(paths.values()), rel=1e-9, abs=0
    )
    total = sum(paths.values())
    posterior, log_likelihood = MODEL.forward_backward(letters)
    assert log_likelihood == pytest.approx(math.log(total))
    assert posterior == pytest.approx(
        np.array(list(paths.values())) @ np.array(list(paths)) / total
    )


def test_against_hmmlearn():
    general = peers.hmmlearn(MODEL)
    chains = [str(x.seq) for x in biomask.io.parse(CHAINS) if "X" not in x.seq]
    for letters in [*chains, uniform(1, 35_000, AMINO_ACIDS)]:
        log_probability, states = general.decode(peers.hmmlearn_input(letters))
        labels = "".join("-*"[state // 20] for state in states)
        assert MODEL.viterbi(letters) == (labels, pytest.approx(log_probability))
        log_likelihood, posteriors = general.score_samples(peers.hmmlearn_input(letters))
        ours, our_likelihood = MODEL.forward_backward(letters)
        assert our_likelihood == pytest.approx(log_likelihood)
        np.testing.assert_allclose(ours, posteriors[:, 20:].sum(1), atol=1e-8)


def test_baum_welch_agrees_with_hmmlearn():
    sequences = [uniform(seed, 300, AMINO_ACIDS) for seed in range(60)]
    general = peers.hmmlearn(MODEL, n_iter=1, params="st")
    general.fit(peers.hmmlearn_input("".join(sequences)), list(map(len, sequences)))
    ours = biomask.train(map(record, sequences), unlabelled=True, rounds=1)
    np.testing.assert_allclose(ours.transition, general.transmat_, atol=1e-8)
    np.testing.assert_allclose(ours.start, general.startprob_, atol=1e-8)


def test_baum_welch_never_lowers_the_likelihood():
    records = [record("MKLEFIP" + protein(seed, 80, "X")) for seed in range(5)]
    refined = biomask.train(records, unlabelled=True, rounds=40)
    history = refined.provenance["log_likelihoods"]
    assert len(history) == 41
    assert np.diff(history).min() > -1e-9
    assert history[-1] > history[0] + 10
    assert np.isfinite(refined.forward_backward(uniform(1, 9999, AMINO_ACIDS))[0]).all()


def test_counting_takes_every_pair_but_not_breaks_or_unknown_letters():
    chains = [
        labelled("ACD", "-*-"),
        labelled("AXCAD", "-----", segment=array("I", [1, 1, 1, 1, 2])),
    ]
    model = biomask.train(chains)
    counts = np.ones((40, 40))
    counts[0, 21] = counts[21, 2] = counts[1, 0] = 2
    np.testing.assert_allclose(model.transition, counts / counts.sum(1, keepdims=True))
    assert model.start[0] == pytest.approx((3 + 1) / (7 + 40))


def test_threshold_is_read_from_the_labels_or_redraws_them():
    chain = labelled("ACDE", "**--", observed_rsa=array("f", [0, 0.19, 0.21, 0.9]))
    assert biomask.train([chain]).threshold == 0.2
    redrawn = biomask.train([chain], threshold=0.5)
    assert redrawn.threshold == 0.5
    assert redrawn.start[22] > redrawn.start[2]


def test_glycophorin_helix_is_buried():
    chain = biomask.annotate_exposure(biomask.io.read(GLYCOPHORIN), MODEL)
    labels = chain.letter_annotations["exposure"]
    assert labels[92:113] == "*" * 21
    assert labels[30:85].count("*") < 8


def test_posterior_decoding(prion):
    values = biomask.annotate_exposure(prion, MODEL, decode="posterior").letter_annotations
    assert values["exposure"] == "".join("-*"[p > 0.5] for p in values["p_buried"])
    assert values["exposure"] != MODEL.viterbi(prion)[0]
