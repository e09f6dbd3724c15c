"""Measures of agreement between predicted and observed burial."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biomask.exposure.chains import UNKNOWN, Chain
from biomask.exposure.model import Prediction
from biomask.sequences import Flags

Values = NDArray[np.floating[Any]]

_LOOSE_THRESHOLD = 0.2
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Scores:
    """Pooled over residues, with buried as the positive class. `None` means undefined."""

    residues: int
    accuracy: float
    all_exposed_accuracy: float
    mcc: float
    precision: float | None
    recall: float | None
    auc: float | None
    calibration_error: float
    pearson_r: float | None
    mcc_20: float | None


def score_chains(chains: Sequence[Chain], predictions: Sequence[Prediction]) -> Scores:
    """Pool the chains' standard amino acids."""
    columns = [
        (chain.buried == 1, buried, p_buried, chain.rsa, chain.rsa * np.nan if rsa is None else rsa)
        for chain, (buried, p_buried, rsa) in zip(chains, predictions, strict=True)
    ]
    standard = np.concatenate([chain.codes != UNKNOWN for chain in chains])
    return score(*(np.concatenate(column)[standard] for column in zip(*columns, strict=True)))


def score(
    observed: Flags, predicted: Flags, p_buried: Values, observed_rsa: Values, rsa: Values
) -> Scores:
    """Compare one value a residue. Either RSA may hold NaN where it is unknown."""
    both = np.isfinite(observed_rsa) & np.isfinite(rsa)
    observed_rsa, rsa = observed_rsa[both], rsa[both]
    has_rsa = len(rsa) > 1 and observed_rsa.std() > 0 and rsa.std() > 0
    return Scores(
        residues=len(observed),
        accuracy=float((observed == predicted).mean()),
        all_exposed_accuracy=float((~observed).mean()),
        mcc=mcc(observed, predicted),
        precision=float(observed[predicted].mean()) if predicted.any() else None,
        recall=float(predicted[observed].mean()) if observed.any() else None,
        auc=_auc(observed, p_buried),
        calibration_error=_calibration_error(observed, p_buried),
        pearson_r=float(np.corrcoef(observed_rsa, rsa)[0, 1]) if has_rsa else None,
        mcc_20=mcc(observed_rsa < _LOOSE_THRESHOLD, rsa < _LOOSE_THRESHOLD) if has_rsa else None,
    )


def mcc(observed: Flags, predicted: Flags) -> float:
    """The Matthews correlation coefficient; 0 when either side has only one class."""
    total, hits = len(observed), int((observed & predicted).sum())
    buried, called = int(observed.sum()), int(predicted.sum())
    spread = buried * called * (total - buried) * (total - called)
    return (total * hits - buried * called) / math.sqrt(spread) if spread else 0.0


def _auc(observed: Flags, p_buried: Values) -> float | None:
    """The chance that a buried residue outscores an exposed one, ties counting half."""
    buried, exposed = p_buried[observed], np.sort(p_buried[~observed])
    if not len(buried) or not len(exposed):
        return None
    beaten = np.searchsorted(exposed, buried, "left") + np.searchsorted(exposed, buried, "right")
    return float(beaten.mean() / (2 * len(exposed)))


def _calibration_error(observed: Flags, p_buried: Values) -> float:
    """The mean gap between probability and observed frequency, over bins of equal width."""
    bins = np.minimum(p_buried * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(abs(np.bincount(bins, p_buried - observed)).sum() / len(observed))
