"""What longdust expects of a run of k-mers by chance, which it takes off the run's score."""

import functools
import math
from typing import NamedTuple

import numpy as np

from biomask.core.jit import kernel
from biomask.core.sequences import Floats

_LARGE_MEAN = 30  # from here on Stirling's series is exact to 1e-6


class Tables(NamedTuple):
    chance: Floats  # by the run's length: the expected sum of ln c! over its k-mers' counts c
    logs: Floats  # ln c, by count
    screen_length: int


@functools.lru_cache(maxsize=8)
def tables_for(kmer: int, window: int, threshold: float, gc: float | None) -> Tables:
    # K-mers fall into classes by their number of G and C.
    strong = np.arange(kmer + 1)
    sizes = np.array([math.comb(kmer, count) * 2.0**kmer for count in strong.tolist()])
    share = 0.5 if gc is None else gc
    chances = (share / 2) ** strong * ((1 - share) / 2) ** (kmer - strong)
    chance, logs = np.empty(window + 1), np.log(np.arange(max(window + 3, 256)).clip(1))
    _sum_expectations(sizes, chances, logs, chance)
    lengths = np.arange(window + 1)
    [passing] = (logs[: window + 1].cumsum() - threshold * lengths - chance > 0).nonzero()
    shortest = int(passing[0]) if len(passing) else window
    return Tables(chance, logs, int(shortest * math.log(shortest) / threshold))


@kernel
def _sum_expectations(sizes: Floats, chances: Floats, logs: Floats, totals: Floats) -> None:
    for length in range(len(totals)):
        totals[length] = 0
        for group in range(len(sizes)):
            totals[length] += sizes[group] * _expected_log_factorial(length * chances[group], logs)


@kernel
def _expected_log_factorial(mean: float, logs: Floats) -> float:
    """Of a Poisson count."""
    if mean >= _LARGE_MEAN:
        entropy = 0.5 * math.log(2 * math.pi * math.e * mean)
        entropy -= 1 / (12 * mean) + 1 / (24 * mean**2) + 19 / (360 * mean**3)
        return entropy + mean * math.log(mean) - mean
    total, weight, log_factorial = 0.0, mean, 0.0
    for count in range(2, 256):
        weight *= mean / count
        log_factorial += logs[count]
        total += weight * log_factorial
        if weight * log_factorial <= 1e-12 * total:
            break
    return total * math.exp(-mean)
