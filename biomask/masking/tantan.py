"""tantan (Frith 2011, without gaps): a hidden Markov model of inexact tandem repeats.

One state is the background; each other state says "this letter repeats the one `period` back".
Forward-backward gives every letter's probability of being in a repeat state.
"""

import functools
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from biomask.errors import check_range
from biomask.jit import kernel, summing_kernel
from biomask.masking.masker import Masker
from biomask.masking.pieces import PIECE_LETTERS, Piece, pieces_of
from biomask.masking.tantan_scores import likelihood_ratios
from biomask.molecule import Molecule
from biomask.parallel import run_all
from biomask.sequences import Bytes, Floats, Ints, SequenceLike, Sequences

_DEFAULT_PERIODS = {Molecule.NUCLEOTIDE: 100, Molecule.PROTEIN: 50}
_LONGEST_PERIOD = 1000
_LANES = 8  # states come in multiples of this, leaving vector loops no remainder
_BLOCK = 1024  # letters whose likelihood ratios are laid out at once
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

    def _flags(self, sequences: Sequences, molecule: Molecule) -> NDArray[np.bool_]:
        return self._probabilities(sequences, molecule) >= self.threshold

    def _probabilities(self, sequences: Sequences, molecule: Molecule) -> Floats:
        codes, ratios = likelihood_ratios(molecule)
        periods = self.max_period or _DEFAULT_PERIODS[molecule]
        entering = _entering(periods, self.decay, self.repeat_start)
        probabilities = np.empty(len(sequences.letters))
        _forward_backward(
            *sequences,
            codes,
            ratios,
            entering,
            1 - float(self.repeat_start),
            float(self.repeat_end),
            np.empty((len(ratios), _BLOCK + len(entering))),
            np.empty(len(entering)),
            probabilities,
        )
        return probabilities


@functools.lru_cache
def _entering(periods: int, decay: float, repeat_start: float) -> Floats:
    """The probability of entering each repeat state, longest period first."""
    weights = decay ** np.arange(periods, dtype=np.float64)[::-1]
    return np.pad(repeat_start * weights / weights.sum(), (-periods % _LANES, 0))


@summing_kernel
def _forward_backward(
    letters: Bytes,
    offsets: Ints,
    codes: Bytes,
    ratios: Floats,
    entering: Floats,
    staying_out: float,
    leaving: float,
    profile: Floats,
    repeats: Floats,
    probabilities: Floats,
) -> None:
    """`repeats` and `background` hold the forward values, and then the backward ones.

    Dividing by the background at every letter would make each wait for the last one's sum, so
    both passes rescale only now and then, by the same factors.
    """
    states = len(entering)
    staying_in = 1 - leaving
    for number in range(len(offsets) - 1):
        sequence = letters[offsets[number] : offsets[number + 1]]
        result = probabilities[offsets[number] : offsets[number + 1]]
        last = len(sequence) - 1

        background, in_repeats = 1.0, 0.0
        for state in range(states):
            repeats[state] = 0
        for position in range(len(sequence)):
            if position % _BLOCK == 0:
                _lay_out(sequence, position, codes, ratios, profile)
            code, column = codes[sequence[position]], np.uint64(position % _BLOCK)
            total = 0.0
            for state in range(states):
                value = background * entering[state] + staying_in * repeats[state]
                value *= profile[code, column + np.uint64(state)]
                repeats[state] = value
                total += value
            background, in_repeats = staying_out * background + leaving * in_repeats, total
            result[position] = background
            if position % _RESCALE_EVERY == 0:
                _scale(repeats, 1 / background)
                background, in_repeats = 1.0, in_repeats / background

        whole = staying_out * background + leaving * in_repeats
        background = staying_out / whole
        for state in range(states):
            repeats[state] = leaving / whole
        for position in range(last, -1, -1):
            at = np.uint64(position)
            if position % _BLOCK == _BLOCK - 1 and position != last:
                _lay_out(sequence, position + 1 - _BLOCK, codes, ratios, profile)
            if position % _RESCALE_EVERY == 0:
                _scale(repeats, 1 / result[at])
                background /= result[at]
            result[at] = max(0.0, 1 - result[at] * background)
            code, column = codes[sequence[at]], np.uint64(position % _BLOCK)
            total, left = 0.0, leaving * background
            for state in range(states):
                value = repeats[state] * profile[code, column + np.uint64(state)]
                repeats[state] = left + staying_in * value
                total += entering[state] * value
            background = staying_out * background + total


@kernel
def _lay_out(sequence: Bytes, first: int, codes: Bytes, ratios: Floats, profile: Floats) -> None:
    """Give each code a row of ratios against the letters in and before the block at `first`.

    A letter's ratios for all periods are then adjacent in its row.
    """
    states = profile.shape[1] - _BLOCK
    for column in range(states + min(_BLOCK, len(sequence) - first)):
        position = first - states + column
        if position < 0:
            for code in range(len(profile)):
                profile[code, column] = 0
        else:
            earlier = codes[sequence[np.uint64(position)]]
            for code in range(len(profile)):
                profile[code, column] = ratios[earlier, code]


@kernel
def _scale(values: Floats, factor: float) -> None:
    for index in range(len(values)):
        values[index] *= factor
