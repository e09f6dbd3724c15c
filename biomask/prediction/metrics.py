"""Scoring predicted tracks against observed ones."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from biomask.prediction.chains import Chain, pooled
from biomask.prediction.measures import auc, calibration_error, f1, mcc
from biomask.prediction.model import Prediction
from biomask.prediction.tracks import DISORDER, EXPOSURE, RSA, TRACKS, Track, Values

_LOOSE_THRESHOLD = 0.2


@dataclass(frozen=True)
class Scores:
    """Accuracy, pooled over standard residues. `None` means undefined.

    Attributes:
        residues: How many were scored on any track.
        accuracy: The share of burial labels that are right.
        all_exposed_accuracy: The same for calling everything exposed.
        mcc: The Matthews correlation of the labels.
        precision: The share of residues called buried that are.
        recall: The share of buried residues that are called so.
        auc: The area under the ROC curve of `p_buried`.
        calibration_error: The mean gap between `p_buried` and the share buried, over ten bins.
        pearson_r: The correlation of RSA.
        mcc_20: The Matthews correlation of RSA below 0.2.
        tracks: The other tracks' scores, such as "ss_q3", "disorder_auc" and "signal_peptide_f1".

    Examples:
        >>> biomask.evaluate(None, biomask.label("data/1A7G.cif")).mcc > 0
        True
    """

    residues: int
    accuracy: float | None = None
    all_exposed_accuracy: float | None = None
    mcc: float | None = None
    precision: float | None = None
    recall: float | None = None
    auc: float | None = None
    calibration_error: float | None = None
    pearson_r: float | None = None
    mcc_20: float | None = None
    tracks: dict[str, float] = field(default_factory=dict)

    def as_dict(self) -> dict[str, float | None]:
        """Every score under its name."""
        scores = asdict(self)
        return {**{k: v for k, v in scores.items() if k != "tracks"}, **self.tracks}


def score_chains(chains: Sequence[Chain], predictions: Sequence[Prediction]) -> Scores:
    observed = {key: pooled(chains, track) for key, track in TRACKS.items()}
    predicted = {key: np.concatenate([x[key] for x in predictions]) for key in predictions[0]}
    return score(observed, predicted)


def score(observed: Prediction, predicted: Prediction) -> Scores:
    """Compare the tracks that both sides have, where both know them."""
    known = {
        key: np.isfinite(observed[key]) & np.isfinite(values)
        for key, values in predicted.items()
        if key in observed
    }
    burial: dict[str, float | None] = {}
    tracks: dict[str, float | None] = {}
    for key, where in known.items():
        if not where.any():
            continue
        track, real, called = TRACKS[key], observed[key][where], predicted[key][where]
        probability = predicted.get(track.probability, predicted[key])[where]
        if track is EXPOSURE:
            burial |= _label_scores(real == 1, called == 1, probability)
        elif track is RSA and real.std() > 0 and called.std() > 0:
            burial["pearson_r"] = float(np.corrcoef(real, called)[0, 1])
            burial["mcc_20"] = mcc(real < _LOOSE_THRESHOLD, called < _LOOSE_THRESHOLD)
        else:
            tracks |= _track_scores(track, real, called, probability)
    disordered = np.equal(observed.get(DISORDER.key, 0), 1)
    if EXPOSURE.key in predicted and disordered.any():
        tracks["disordered_called_buried"] = float(predicted[EXPOSURE.key][disordered].mean())
    residues = int(np.any([*known.values()], 0).sum())
    return Scores(residues, **burial, tracks={k: v for k, v in tracks.items() if v is not None})


def _label_scores(
    real: np.ndarray, called: np.ndarray, p_buried: Values
) -> dict[str, float | None]:
    return {
        "accuracy": float((real == called).mean()),
        "all_exposed_accuracy": float((~real).mean()),
        "mcc": mcc(real, called),
        "precision": float(real[called].mean()) if called.any() else None,
        "recall": float(called[real].mean()) if real.any() else None,
        "auc": auc(real, p_buried),
        "calibration_error": calibration_error(real, p_buried),
    }


def _track_scores(
    track: Track, real: Values, called: Values, probability: Values
) -> Iterator[tuple[str, float | None]]:
    if track.measure == "q3":
        yield f"{track.column}_q3", float((real == called).mean())
    elif track.measure == "auc":
        yield f"{track.column}_auc", auc(real == 1, probability)
    elif track.measure == "f1":
        for code, state in enumerate(track.states):
            if state.feature:
                yield f"{state.name.replace(' ', '_')}_f1", f1(real == code, called == code)
