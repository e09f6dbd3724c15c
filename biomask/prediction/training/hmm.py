"""Estimating the hidden Markov model's tables, with labels or without."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from biomask.core.errors import BiomaskError, check_range
from biomask.core.sequences import AMINO_ACID_CODES, AMINO_ACIDS, Floats, Sequences
from biomask.prediction.chains import Chain, pooled, summarise
from biomask.prediction.hmm import LETTERS, STATES, HiddenMarkovModel
from biomask.prediction.tracks import EXPOSURE
from biomask.version import __version__

log = logging.getLogger(__name__)

_STANDARD_RUN = re.compile(f"[{AMINO_ACIDS}]+".encode(), re.IGNORECASE)
# A trace of the old tables keeps pairs that the data lacks possible, and a step towards the old
# tables cannot lower the likelihood below theirs, as a pseudocount could.
_OLD_TABLE_WEIGHT = 1e-9


def train_by_counting(
    chains: Sequence[Chain], threshold: float, *, pseudocount: float = 1.0
) -> HiddenMarkovModel:
    """Count states and adjacent pairs, skipping chain breaks and non-standard letters."""
    check_range("pseudocount", pseudocount, 1e-12, 1e12)
    codes = np.concatenate([chain.codes for chain in chains])
    buried = pooled(chains, EXPOSURE)
    adjacent = np.concatenate([chain.follows_previous for chain in chains])[1:]
    known = np.isfinite(buried)
    if not known.any():
        raise BiomaskError("the input holds no labelled amino acids; the hmm learns only exposure")
    states = codes + LETTERS * (buried == 1)
    pairs = (STATES * states[:-1] + states[1:])[adjacent & known[:-1] & known[1:]]
    start = np.bincount(states[known], minlength=STATES)
    transition = np.bincount(pairs, minlength=STATES**2).reshape(STATES, STATES)
    return HiddenMarkovModel(
        start=_normalised(start + pseudocount),
        transition=_normalised(transition + pseudocount),
        threshold=threshold,
        provenance={
            "biomask": __version__,
            "method": "counting",
            "pseudocount": pseudocount,
            "training": summarise(chains),
        },
    )


def baum_welch(
    chains: Sequence[Chain], model: HiddenMarkovModel, *, rounds: int = 10
) -> HiddenMarkovModel:
    """Refine `model` on the chains' letters alone, cut at breaks and non-standard letters.

    The result's provenance lists the log likelihood at the start and after each round.
    """
    check_range("rounds", rounds, 1, 10_000, whole=True)
    fragments = [
        fragment
        for chain in chains
        for segment in np.split(chain.letters, np.flatnonzero(~chain.follows_previous))
        for fragment in _STANDARD_RUN.findall(segment.tobytes())
    ]
    if not fragments:
        raise BiomaskError("there are no standard amino acids to train on")
    sequences = Sequences.join(fragments)
    log_likelihoods: list[float] = []
    provenance = {
        "biomask": __version__,
        "method": "Baum-Welch",
        "started_from": model.provenance,
        "training": summarise(chains),
        "log_likelihoods": log_likelihoods,
    }
    for finished in range(rounds + 1):
        start, transition, log_likelihood = _expected_counts(model, sequences)
        log_likelihoods.append(log_likelihood)
        log.info("round %d: log likelihood %.3f", finished, log_likelihood)
        if finished < rounds:
            model = HiddenMarkovModel(
                start=_normalised(start + _OLD_TABLE_WEIGHT * model.start),
                transition=_normalised(transition + _OLD_TABLE_WEIGHT * model.transition),
                threshold=model.threshold,
                provenance=provenance,
            )
    return model


def _expected_counts(model: HiddenMarkovModel, data: Sequences) -> tuple[Floats, Floats, float]:
    start, transition = np.zeros((2, LETTERS)), np.zeros((LETTERS, LETTERS, 2, 2))
    log_likelihood = 0.0
    for letters in data.split():
        codes = AMINO_ACID_CODES[letters]
        pairs, fragment_log_likelihood = model.label_pairs(letters)
        start[:, codes[0]] += pairs[0].sum(0)
        np.add.at(transition, (codes[:-1], codes[1:]), pairs[1:])
        log_likelihood += fragment_log_likelihood
    return start.ravel(), transition.transpose(2, 0, 3, 1).reshape(STATES, STATES), log_likelihood


def _normalised(counts: np.ndarray) -> Floats:
    return np.asarray(counts / counts.sum(-1, keepdims=True))
