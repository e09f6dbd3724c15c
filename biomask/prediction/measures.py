"""Measures of agreement between two columns of values."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biomask.core.sequences import Flags

Numbers = NDArray[np.floating[Any]]

_CALIBRATION_BINS = 10


def mcc(observed: Flags, predicted: Flags) -> float:
    """The Matthews correlation coefficient; 0 when either side has only one class."""
    total, hits = len(observed), int((observed & predicted).sum())
    real, called = int(observed.sum()), int(predicted.sum())
    spread = real * called * (total - real) * (total - called)
    return (total * hits - real * called) / math.sqrt(spread) if spread else 0.0


def f1(observed: Flags, predicted: Flags) -> float | None:
    if not observed.any():
        return None
    return float(2 * (observed & predicted).sum() / (observed.sum() + predicted.sum()))


def auc(observed: Flags, probability: Numbers) -> float | None:
    """The chance that a positive outscores a negative, ties counting half."""
    positives, negatives = probability[observed], np.sort(probability[~observed])
    if not len(positives) or not len(negatives):
        return None
    beaten = sum(np.searchsorted(negatives, positives, side) for side in ("left", "right"))
    return float(np.mean(beaten) / (2 * len(negatives)))


def calibration_error(observed: Flags, probability: Numbers) -> float:
    """The mean gap between probability and observed frequency, over bins of equal width."""
    bins = np.minimum(probability * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(abs(np.bincount(bins, probability - observed)).sum() / len(observed))
