"""The most probable labels among those whose segments are plausible."""

import functools

import numpy as np

from biomask.core.jit import kernel
from biomask.core.sequences import Floats, Ints
from biomask.prediction.tracks import Track, Values


def plausible_labels(track: Track, probabilities: Values) -> Values:
    """Each residue's state, from its row of `probabilities`."""
    labels = probabilities.argmax(1)
    rules = _rules(track)
    if rules is not None and labels.any():
        totals = np.zeros((len(labels) + 1, len(track.states)))
        np.log(np.maximum(probabilities, 1e-9), dtype=np.float64).cumsum(0, out=totals[1:])
        _best_segments(totals, rules, np.empty_like(totals), np.empty(totals.shape, "i8"), labels)
    return np.asarray(labels, np.float32)


@functools.cache
def _rules(track: Track) -> Ints | None:
    rules = np.array([(state.shortest, state.opens_chain) for state in track.states], np.int64)
    return None if (rules == (1, 0)).all() else rules


@kernel
def _best_segments(totals: Floats, rules: Ints, best: Floats, previous: Ints, labels: Ints) -> None:
    """`best[end, state]` scores the residues before `end`, closing with a whole run of `state`."""
    length, states = len(labels), len(rules)
    for state in range(states):
        best[0, state] = -np.inf if state else 0.0
    for end in range(1, length + 1):
        for state in range(states):
            gain = totals[end, state] - totals[end - 1, state]
            best[end, state], previous[end, state] = best[end - 1, state] + gain, state
            start = end - rules[state, 0]
            if start < 0 or (start and rules[state, 1]):
                continue
            for other in range(states):
                score = best[start, other] + totals[end, state] - totals[start, state]
                if other != state and score > best[end, state]:
                    best[end, state], previous[end, state] = score, other
    end, state = length, 0
    for other in range(states):
        state = other if best[end, other] > best[end, state] else state
    while end:
        other = previous[end, state]
        start = end - (1 if other == state else rules[state, 0])
        for position in range(start, end):
            labels[position] = state
        end, state = start, other
