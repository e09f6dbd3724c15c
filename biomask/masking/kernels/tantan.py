"""tantan (Frith 2011): a hidden Markov model of inexact tandem repeats.

One state is the background; each other state says "this letter repeats the one `period` back".
Forward-backward gives every letter's probability of being in a repeat state.
"""

import functools
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from biomask.core.batches import Batch
from biomask.core.jit import CACHE_LINE, aligned, inlined, kernel, summing_kernel
from biomask.core.molecule import Molecule
from biomask.core.parallel import run_all
from biomask.core.sequences import Bytes, Floats, Ints, Sequences
from biomask.masking.kernels.tantan_gaps import (
    flow_scratch,
    flows_of,
    move_through_gaps,
    transitions_of,
)
from biomask.masking.kernels.tantan_scores import lay_out, scores_for
from biomask.masking.methods.tantan import Tantan
from biomask.masking.pieces import Piece, pieces_of

_LANES = 8  # states come in multiples of this, leaving vector loops no remainder
_BLOCK = 4096  # letters whose likelihood ratios are laid out at once
_RESCALE_EVERY = 64  # letters; too few for float64 to overflow
# A state's value is relative to its chance of being entered, so a rare one's can be huge. Keeping
# the background small leaves room for that, down to where states, padding included, are cleared.
_RESCALED, _NEGLIGIBLE = 1e-100, 1e-290

_Totals = tuple[float, float]  # the values of the background, and of all repeat states together


class _Model(NamedTuple):
    codes: Bytes
    ratios: Floats
    entering: Floats  # the probability of entering each repeat state, longest period first
    staying_out: float
    leaving: float


def probabilities(masker: Tantan, sequences: Sequences, molecule: Molecule) -> Floats:
    model, flows = _model(masker, molecule)
    states = len(model.entering)
    scratch = np.empty((2, len(model.ratios) + 1, _BLOCK + states + CACHE_LINE))
    gaps = None if flows is None else (flows, flow_scratch(states))
    result, forward = np.empty((2, len(sequences.letters)))
    _forward_backward(*sequences, model, gaps, scratch, forward, result)
    return result


def probabilities_along(masker: Tantan, batch: Batch, threads: int | None) -> Floats:
    """For one record of any length."""
    sequences = batch.gaps.removed_from_each(batch.sequences)
    result = np.empty(len(sequences.letters))

    def compute(piece: Piece) -> None:
        own = piece.trim(probabilities(masker, piece.sequences, batch.molecule))
        result[piece.start : piece.start + len(own)] = own

    run_all([partial(compute, piece) for piece in pieces_of(sequences, masker.context)], threads)
    return batch.gaps.spread(result)


@functools.lru_cache
def _model(masker: Tantan, molecule: Molecule) -> tuple[_Model, Floats | None]:
    scores = scores_for(molecule, masker.match or 1, masker.mismatch or 1)
    moves = transitions_of(masker, scores.scale, _LANES)
    states = len(moves.entering)
    entering = aligned.py_func(np.zeros(states + CACHE_LINE))[:states]  # type: ignore[attr-defined]
    entering[:] = moves.entering
    model = _Model(
        scores.codes,
        scores.ratios,
        entering,
        1 - float(masker.repeat_start),
        float(masker.repeat_end),
    )
    return model, flows_of(moves, masker) if moves.opening else None


@kernel
def _forward_backward(
    letters: Bytes,
    offsets: Ints,
    model: _Model,
    gaps: Any,
    scratch: Floats,
    forward: Floats,
    result: Floats,
) -> None:
    for number in range(len(offsets) - 1):
        start, stop = offsets[number], offsets[number + 1]
        growths = forward[start:stop], result[start:stop]
        # A letter's chance of being background is forward times backward, over the total. From
        # one letter to the one before, the first shrinks by its growth and the second grows.
        background = model.staying_out / _sweep(letters[start:stop], model, gaps, scratch, *growths)
        growth_ahead = model.staying_out
        for position in range(stop - 1, start - 1, -1):
            at = np.uint64(position)
            background *= result[at] / growth_ahead
            growth_ahead = forward[at]
            result[at] = max(0.0, 1 - background)


@summing_kernel
def _sweep(
    sequence: Bytes, model: _Model, gaps: Any, scratch: Floats, forward: Floats, backward: Floats
) -> float:
    """Find the factor by which the background's value grows at each letter, in both passes.

    They run side by side, so that one has work while the other waits for a sum. Returns the
    forward growth of one step past the end.
    """
    states = len(model.entering)
    ahead_profile, back_profile = scratch[0, :-1], scratch[int(len(sequence) > _BLOCK), :-1]
    ahead_repeats, back_repeats = aligned(scratch[0, -1])[:states], aligned(scratch[1, -1])[:states]
    for state in range(states):
        ahead_repeats[state] = back_repeats[state] = 0
    if gaps is not None:
        _rescale_rows(gaps[1][0], 0.0)
        _rescale_rows(gaps[1][1], 0.0)
    ahead = back = (_RESCALED, 0.0)
    for step in range(len(sequence)):
        position = len(sequence) - 1 - step
        if step % _BLOCK == 0:
            _lay_out(sequence, step, model, ahead_profile)
        if len(sequence) > _BLOCK and (step == 0 or position % _BLOCK == _BLOCK - 1):
            _lay_out(sequence, position - position % _BLOCK, model, back_profile)
        if gaps is not None:
            move_through_gaps(ahead_repeats, back_repeats, gaps[0], gaps[1], step % 2)
        ahead = _advance(sequence, step, model, ahead_profile, ahead_repeats, ahead, forward)
        back = _advance(sequence, position, model, back_profile, back_repeats, back, backward)
        if step % _RESCALE_EVERY == 0:
            if gaps is not None:
                _rescale_rows(gaps[1][0], _RESCALED / ahead[0])
                _rescale_rows(gaps[1][1], _RESCALED / back[0])
            ahead = _rescale(model, ahead_repeats, ahead)
            back = _rescale(model, back_repeats, back)
    return model.staying_out + model.leaving * ahead[1] / ahead[0]


@inlined
def _advance(
    sequence: Bytes,
    position: int,
    model: _Model,
    profile: Floats,
    repeats: Floats,
    totals: _Totals,
    growth: Floats,
) -> _Totals:
    """Take in one letter.

    With each repeat state's value held relative to its chance of being entered, the forward and
    backward passes follow this same recurrence.
    """
    background, in_repeats = totals
    code, column = model.codes[sequence[np.uint64(position)]], np.uint64(position % _BLOCK)
    total = 0.0
    for state in range(len(repeats)):
        value = background + (1 - model.leaving) * repeats[state]
        value *= profile[code, column + np.uint64(state)]
        repeats[state] = value
        total += model.entering[state] * value
    following = model.staying_out * background + model.leaving * in_repeats
    growth[np.uint64(position)] = following / background
    return following, total


@kernel
def _rescale(model: _Model, repeats: Floats, totals: _Totals) -> _Totals:
    scale = _RESCALED / totals[0]
    for state in range(len(repeats)):
        repeats[state] *= scale if model.entering[state] > _NEGLIGIBLE else 0.0
    return _RESCALED, totals[1] * scale


@kernel
def _rescale_rows(rows: Floats, scale: float) -> None:
    for row in range(len(rows)):
        for state in range(rows.shape[1]):
            rows[row, state] *= scale


@inlined
def _lay_out(sequence: Bytes, first: int, model: _Model, profile: Floats) -> None:
    lay_out(sequence, first, _BLOCK, len(model.entering), model.codes, model.ratios, 0.0, profile)
