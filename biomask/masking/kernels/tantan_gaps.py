"""tantan's transitions, and the step by which insertions and deletions change a repeat's period.

Arrays have a place for each state, longest period first, after any padding.
"""

import math
from typing import NamedTuple

import numpy as np

from biomask.core.errors import ParameterError
from biomask.core.jit import fusing_kernel, inlined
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
        np.where(periods == 1, 1, 1 - extending) * (periods < longest),
        np.where(periods == longest, 1, 1 - extending) * (is_real & (periods > 1)),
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
    _sum_deletions(ahead, back, flows, scratch)
    _mix(ahead, flows[0], scratch[0, _DELETED], scratch[0, turn, 1:], scratch[0, 1 - turn])
    _mix(back, flows[1], scratch[1, _DELETED], scratch[1, turn, 1:], scratch[1, 1 - turn, 2:])


@fusing_kernel
def _sum_deletions(ahead: Floats, back: Floats, flows: Floats, scratch: Floats) -> None:
    """For each state, the decaying sum over the states before it, or going back, after it.

    Such a sum is serial. Two states a step, in both passes at once, cut the wait to a quarter.
    """
    one, last = np.uint64(1), np.uint64(len(ahead) - 1)
    opens, factor, sums = flows[0, _INTO_DELETION], flows[0, _EXTEND, 0], scratch[0, _DELETED]
    lands, back_factor = flows[1, _INTO_DELETION], flows[1, _EXTEND, 0]
    back_sums, total, back_total = scratch[1, _DELETED], 0.0, 0.0
    for pair in range(len(ahead) // 2):
        at = np.uint64(2 * pair)
        first, second = opens[at] * ahead[at], opens[at + one] * ahead[at + one]
        sums[at], sums[at + one] = total, factor * total + first
        total = factor * factor * total + (factor * first + second)
        at = last - at
        first, second = lands[at] * back[at], lands[at - one] * back[at - one]
        back_sums[at], back_sums[at - one] = back_total, back_factor * back_total + first
        back_total = back_factor * back_factor * back_total + (back_factor * first + second)


@inlined
def _mix(
    repeats: Floats, flows: Floats, deleted: Floats, inserted: Floats, shifted: Floats
) -> None:
    """`shifted` becomes the next letter's `inserted`, one period along."""
    extending, into_insertion = flows[_EXTEND, 1], flows[_INTO_INSERTION]
    stay, from_deletion, from_insertion = (
        flows[_STAY],
        flows[_FROM_DELETION],
        flows[_FROM_INSERTION],
    )
    for state in range(len(repeats)):
        value, waiting = repeats[state], inserted[state]
        shifted[state] = into_insertion[state] * value + extending * waiting
        gained = from_deletion[state] * deleted[state] + from_insertion[state] * waiting
        repeats[state] = stay[state] * value + gained
