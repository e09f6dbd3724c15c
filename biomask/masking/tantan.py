"""tantan (Frith 2011, without gaps): a hidden Markov model of inexact tandem repeats.

One state is the background; each other state says "this letter repeats the one `period` back".
Forward-backward gives every letter's probability of being in a repeat state.
"""

import functools
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from biomask.errors import check_range
from biomask.jit import CACHE_LINE, aligned, inlined, kernel, summing_kernel
from biomask.masking.masker import Masker
from biomask.masking.pieces import PIECE_LETTERS, Piece, pieces_of
from biomask.masking.tantan_scores import likelihood_ratios
from biomask.molecule import Molecule
from biomask.parallel import run_all
from biomask.sequences import Bytes, Flags, Floats, Ints, SequenceLike, Sequences

_DEFAULT_PERIODS = {Molecule.NUCLEOTIDE: 100, Molecule.PROTEIN: 50}
_LONGEST_PERIOD = 1000
_LANES = 8  # states come in multiples of this, leaving vector loops no remainder
_BLOCK = 4096  # letters whose likelihood ratios are laid out at once
_NEGLIGIBLE = 1e-150  # states this unlikely, padding included, are cleared before they overflow
_RESCALE_EVERY = 64  # letters; too few for float64 to overflow


@dataclass(frozen=True)
class Tantan(Masker):
    """Masks letters whose probability of lying in a tandem repeat is at least `threshold`.

    A repeat starts with probability `repeat_start` a letter and ends with `repeat_end`. Each
    period up to `max_period` (100 for nucleotides, 50 for proteins) is `decay` times as likely
    as the one before.
    """

    repeat_start: float = 0.005
    repeat_end: float = 0.05
    max_period: int | None = None
    decay: float = 0.9
    threshold: float = 0.5

    name = "tantan"

    def __post_init__(self) -> None:
        check_range("repeat_start", self.repeat_start, 0, 0.99)
        check_range("repeat_end", self.repeat_end, 0.001, 1)
        check_range("decay", self.decay, 0.01, 1)
        check_range("threshold", self.threshold, 0, 1)
        if self.max_period is not None:
            check_range("max_period", self.max_period, 1, _LONGEST_PERIOD, whole=True)

    def probabilities(
        self, sequence: SequenceLike, *, molecule: str | None = None, threads: int | None = None
    ) -> Floats:
        """Each letter's probability of lying in a repeat."""
        sequences, kind = self._lone(sequence, molecule)
        result = np.empty(len(sequences.letters))

        def fill(piece: Piece) -> None:
            own = piece.trim(self._probabilities(piece.sequences, kind))
            result[piece.start : piece.start + len(own)] = own

        run_all([partial(fill, piece) for piece in pieces_of(sequences, self.context)], threads)
        return result

    @property
    def context(self) -> int:
        # The model forgets distant letters: at the defaults, to within 1e-12 after 4000.
        memory = max(4000, 40 * (self.max_period or 0), round(200 / self.repeat_end))
        return min(memory, PIECE_LETTERS)

    def _flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        return self._probabilities(sequences, molecule) >= self.threshold

    def _probabilities(self, sequences: Sequences, molecule: Molecule) -> Floats:
        codes, ratios = likelihood_ratios(molecule)
        periods = self.max_period or _DEFAULT_PERIODS[molecule]
        entering = _entering(periods, self.decay, self.repeat_start)
        model = _Model(
            codes, ratios, entering, 1 - float(self.repeat_start), float(self.repeat_end)
        )
        scratch = np.empty((2, len(ratios) + 1, _BLOCK + len(entering) + CACHE_LINE))
        probabilities, forward = np.empty((2, len(sequences.letters)))
        _forward_backward(*sequences, model, scratch, forward, probabilities)
        return probabilities


_Totals = tuple[float, float]  # the values of the background, and of all repeat states together


class _Model(NamedTuple):
    codes: Bytes
    ratios: Floats
    entering: Floats  # the probability of entering each repeat state, longest period first
    staying_out: float
    leaving: float


@functools.lru_cache
def _entering(periods: int, decay: float, repeat_start: float) -> Floats:
    weights = decay ** np.arange(periods, dtype=np.float64)[::-1]
    states = periods + -periods % _LANES
    entering = aligned.py_func(np.zeros(states + CACHE_LINE))[:states]  # type: ignore[attr-defined]
    entering[-periods:] = repeat_start * weights / weights.sum()
    return np.asarray(entering)


@kernel
def _forward_backward(
    letters: Bytes, offsets: Ints, model: _Model, scratch: Floats, forward: Floats, result: Floats
) -> None:
    for number in range(len(offsets) - 1):
        start, stop = offsets[number], offsets[number + 1]
        growths = forward[start:stop], result[start:stop]
        # A letter's chance of being background is forward times backward, over the total. From
        # one letter to the one before, the first shrinks by its growth and the second grows.
        background = model.staying_out / _sweep(letters[start:stop], model, scratch, *growths)
        growth_ahead = model.staying_out
        for position in range(stop - 1, start - 1, -1):
            at = np.uint64(position)
            background *= result[at] / growth_ahead
            growth_ahead = forward[at]
            result[at] = max(0.0, 1 - background)


@summing_kernel
def _sweep(
    sequence: Bytes, model: _Model, scratch: Floats, forward: Floats, backward: Floats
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
    ahead = back = (1.0, 0.0)
    for step in range(len(sequence)):
        position = len(sequence) - 1 - step
        if step % _BLOCK == 0:
            _lay_out(sequence, step, model, ahead_profile)
        if len(sequence) > _BLOCK and (step == 0 or position % _BLOCK == _BLOCK - 1):
            _lay_out(sequence, position - position % _BLOCK, model, back_profile)
        ahead = _advance(sequence, step, model, ahead_profile, ahead_repeats, ahead, forward)
        back = _advance(sequence, position, model, back_profile, back_repeats, back, backward)
        if step % _RESCALE_EVERY == 0:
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
    scale = 1 / totals[0]
    for state in range(len(repeats)):
        repeats[state] *= scale if model.entering[state] > _NEGLIGIBLE else 0.0
    return 1.0, totals[1] * scale


@kernel
def _lay_out(sequence: Bytes, first: int, model: _Model, profile: Floats) -> None:
    """Give each code a row of ratios against the letters in and before the block at `first`.

    A letter's ratios for all periods are then adjacent in its row.
    """
    codes, ratios, states = model.codes, model.ratios, len(model.entering)
    missing = max(0, states - first)  # columns before the start of the sequence
    earlier = sequence[first - states + missing : first + _BLOCK]
    for code in range(len(profile)):
        for column in range(missing):
            profile[code, column] = 0
    for index in range(len(earlier)):
        letter, at = codes[earlier[index]], np.uint64(missing + index)
        for code in range(len(profile)):
            profile[code, at] = ratios[letter, code]
