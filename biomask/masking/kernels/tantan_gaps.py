"""tantan's transitions, and the step by which insertions and deletions change a repeat's period.

Arrays have a place for each state, longest period first, after any padding.
"""

import math
from typing import NamedTuple

import numpy as np

from biomask.core.errors import ParameterError
from biomask.core.jit import inlined
from biomask.core.sequences import Floats
from biomask.masking.methods.tantan import Tantan

# The rows of a pass's flows: factors for each state, then the two that hold for all of them.
_STAY, _INTO_DELETION, _FROM_DELETION, _INTO_INSERTION, _FROM_INSERTION, _EXTEND = range(6)
_DELETED = 2  # the row of scratch after the two that insertions take turns in


class Transitions(NamedTuple):
    entering: Floats
    staying: Floats
    deletion_lands: Floats  # the chance that a deletion which gets as far as this period ends
    insertion_lands: Floats
    opening: float  # of either kind of gap
    extending: float


def transitions_of(masker: Tantan, scale: float, lanes: int) -> Transitions:
    """`scale` is the scores' lambda, and the states are padded to a multiple of `lanes`."""
    longest = masker.max_period or 1
    periods = np.arange(longest + -longest % lanes, 0, -1)
    is_real = periods <= longest
    weights = is_real * float(masker.decay) ** (periods - 1.0)
    opening = extending = 0.0
    if masker.gap_extend and longest > 1:
        extending = math.exp(-scale * masker.gap_extend)
        opening = extending * math.exp(-scale * (masker.gap_open or 0)) / (1 - extending)
    if masker.repeat_end + 2 * opening >= 1 and opening:
        raise ParameterError("gaps this cheap leave a repeat no chance to go on; raise their cost")
    ways_out = (periods > 1).astype(int) + (periods < longest)
    return Transitions(
        masker.repeat_start * weights / weights.sum(),
        is_real * (1 - masker.repeat_end - opening * ways_out),
        (periods < longest) * np.where(periods == 1, 1, 1 - extending),
        (is_real & (periods > 1)) * np.where(periods == longest, 1, 1 - extending),
        opening,
        extending,
    )


def flows_of(moves: Transitions, masker: Tantan) -> Floats:
    """The factors of the forward and the backward pass.

    Forward values are relative to their weights, which brings in the decay. The backward pass
    takes each gap from its far end.
    """
    opens, decay, goes_on = moves.opening * (moves.staying > 0), masker.decay, moves.extending
    forward = [
        moves.staying,
        opens * decay,
        moves.deletion_lands,
        opens / decay,
        moves.insertion_lands,
    ]
    backward = [moves.staying, moves.deletion_lands, opens, moves.insertion_lands, opens]
    flows = np.zeros((2, _EXTEND + 1, len(opens)))
    flows[:, :_EXTEND] = forward, backward
    flows[:, _EXTEND, :2] = (goes_on * decay, goes_on / decay), (goes_on, goes_on)
    flows[:, [_STAY, _FROM_DELETION, _FROM_INSERTION]] /= 1 - masker.repeat_end  # applied later
    return flows


def flow_scratch(states: int) -> Floats:
    return np.zeros((2, _DELETED + 1, states + 2))


@inlined
def move_through_gaps(
    ahead: Floats, back: Floats, flows: Floats, scratch: Floats, turn: int
) -> None:
    """Mix the values of both passes' repeat states as one letter's gaps do."""
    # Sums over a deletion's length are serial, so the passes share a loop and hide each other's wait.
    last, forward_sum, backward_sum = np.uint64(len(ahead) - 1), 0.0, 0.0
    forward_factor, backward_factor = flows[0, _EXTEND, 0], flows[1, _EXTEND, 0]
    for state in range(len(ahead)):
        mirrored = last - np.uint64(state)
        scratch[0, _DELETED, state], scratch[1, _DELETED, mirrored] = forward_sum, backward_sum
        forward_sum = forward_factor * forward_sum + flows[0, _INTO_DELETION, state] * ahead[state]
        backward_sum = (
            backward_factor * backward_sum + flows[1, _INTO_DELETION, mirrored] * back[mirrored]
        )
    _mix(ahead, flows[0], scratch[0, _DELETED], scratch[0, turn, 1:], scratch[0, 1 - turn])
    _mix(back, flows[1], scratch[1, _DELETED], scratch[1, turn, 1:], scratch[1, 1 - turn, 2:])


@inlined
def _mix(
    repeats: Floats, flows: Floats, deleted: Floats, inserted: Floats, shifted: Floats
) -> None:
    """`shifted` becomes the next letter's `inserted`, one period along."""
    extending = flows[_EXTEND, 1]
    for state in range(len(repeats)):
        shifted[state] = (
            flows[_INTO_INSERTION, state] * repeats[state] + extending * inserted[state]
        )
    for state in range(len(repeats)):
        repeats[state] = (
            flows[_STAY, state] * repeats[state]
            + flows[_FROM_DELETION, state] * deleted[state]
            + flows[_FROM_INSERTION, state] * inserted[state]
        )
