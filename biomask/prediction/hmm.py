"""The 40-state hidden Markov model of Stevens and Boucher, Python Programming for Biology.

A state is (exposure, amino acid) and emits its own amino acid, so only two states fit each
residue and decoding never touches the full 40 x 40 table. Summing over the amino acids at an
unknown residue ties the labels on its two sides together. The kernels therefore track the last
two labels, and a *step* weighs three: `step[before, previous, current]`.
"""

import math
import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biomask.core.errors import ParameterError
from biomask.core.gaps import Gaps
from biomask.core.jit import inlined, kernel
from biomask.core.sequences import (
    AMINO_ACID_CODES,
    AMINO_ACIDS,
    Bytes,
    Flags,
    Floats,
    SequenceLike,
    as_array,
    letters_of,
)
from biomask.prediction.chains import UNKNOWN
from biomask.prediction.model import Decode, ExposureModel, Prediction
from biomask.prediction.tracks import EXPOSURE, P_BURIED

LETTERS = len(AMINO_ACIDS)
STATES = 2 * LETTERS
# Rows of the step table: after each amino acid, after an unknown residue that follows each
# letter, and the start.
_AFTER_UNKNOWN = LETTERS
_START = _AFTER_UNKNOWN + LETTERS + 1
_SMALLEST_PROBABILITY = 1e-30
_RESCALE_BELOW = 1e-100


@dataclass(frozen=True, kw_only=True, eq=False)
class HiddenMarkovModel(ExposureModel):
    """The model of Stevens and Boucher, *Python Programming for Biology* (2015).

    Its 40 states run exposed then buried, each over ACDEFGHIKLMNPQRSTVWY.

    Attributes:
        start: Each state's probability at the first residue, shape (40,).
        transition: From the row's state to the column's, shape (40, 40).

    Examples:
        >>> biomask.load_model("hmm").transition.shape
        (40, 40)
    """

    start: Floats = field(repr=False)
    transition: Floats = field(repr=False)

    decodings = ("viterbi", "posterior")
    longest_protein = sys.maxsize
    residues_per_task = 250_000

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, shape in (("start", (STATES,)), ("transition", (STATES, STATES))):
            table = np.array(getattr(self, name), np.float64)
            if table.shape != shape or table.min() < 0 or not np.allclose(table.sum(-1), 1):
                raise ParameterError(f"{name} must have shape {shape} and rows that sum to 1")
            table = table.clip(_SMALLEST_PROBABILITY)  # every sequence keeps some path
            table.flags.writeable = False
            object.__setattr__(self, name, table)

    @property
    def kind(self) -> str:
        return "hmm"

    @property
    def emission(self) -> Floats:
        """Shape (40, 20)."""
        return np.tile(np.eye(LETTERS), (2, 1))

    def viterbi(self, sequence: SequenceLike) -> tuple[str, float]:
        """Find the most probable labels.

        Args:
            sequence: A protein.

        Returns:
            The labels, `?` at a gap, and the natural log probability of the sequence with them.

        Examples:
            >>> biomask.load_model("hmm").viterbi("KE-DK")[0]
            '--?--'
        """
        letters = as_array(letters_of(sequence))
        gaps = Gaps.of(letters)
        buried, log_probability = self._best_path(gaps.removed_from(letters))
        return str(EXPOSURE.stored(gaps.spread(buried.astype(np.float32)))), log_probability

    def forward_backward(self, sequence: SequenceLike) -> tuple[Floats, float]:
        """Sum over all labellings.

        Args:
            sequence: A protein.

        Returns:
            Each residue's probability of being buried, and the natural log likelihood.

        Examples:
            >>> biomask.load_model("hmm").forward_backward("MKVL")[0].shape
            (4,)
        """
        letters = as_array(letters_of(sequence))
        gaps = Gaps.of(letters)
        pairs, log_likelihood = self.label_pairs(gaps.removed_from(letters))
        return gaps.spread(pairs[:, :, 1].sum(1)), log_likelihood

    def label_pairs(self, letters: Bytes) -> tuple[Floats, float]:
        """Probabilities `[residue, previous label, its label]`, and the log likelihood."""
        pairs = np.empty((len(letters), 2, 2))
        return pairs, _forward_backward(letters, self._steps, pairs, np.empty(len(letters), "f"))

    def _predict(self, letters: Bytes, decode: Decode | None) -> Prediction:
        p_buried = np.empty(len(letters), np.float32)
        _forward_backward(letters, self._steps, np.empty((len(letters), 2, 2)), p_buried)
        buried = p_buried > 0.5 if decode == "posterior" else self._best_path(letters)[0]
        return {EXPOSURE.key: buried.astype(np.float32), P_BURIED.key: p_buried}

    def _best_path(self, letters: Bytes) -> tuple[Flags, float]:
        choices, buried = np.empty((len(letters), 2, 2), np.bool_), np.empty(len(letters), np.bool_)
        return buried, _viterbi(letters, self._log_steps, choices, buried)

    @cached_property
    def _steps(self) -> Floats:
        """Shape (rows, 21 letters, 2, 2, 2)."""
        start = self.start.reshape(2, LETTERS)
        transition = self.transition.reshape(2, LETTERS, 2, LETTERS)
        onward = _with_unknown(transition)
        # Which amino acid an unknown residue is, given its label and the state before it. With
        # no known state before it, the start frequencies stand in: inexact only inside a run.
        identity = np.concatenate([transition, np.broadcast_to(start, (2, 1, 2, LETTERS))], 1)
        identity /= identity.sum(-1, keepdims=True)

        steps = np.empty((_START + 1, LETTERS + 1, 2, 2, 2))
        steps[:_AFTER_UNKNOWN] = onward.transpose(1, 3, 0, 2)[:, :, None]
        steps[_AFTER_UNKNOWN:_START] = np.einsum("eafx,fxgc->acefg", identity, onward)
        steps[_START] = _with_unknown(start).T[:, None, None]
        return steps

    @cached_property
    def _log_steps(self) -> Floats:
        return np.log(self._steps)

    def _stored(self) -> tuple[dict[str, Any], None]:
        return {"start": self.start.tolist(), "transition": self.transition.tolist()}, None


def _with_unknown(table: Floats) -> Floats:
    return np.concatenate([table, table.sum(-1, keepdims=True)], -1)


@inlined
def _step_at(letters: Bytes, position: int) -> tuple[int, int]:
    """The row and column of the step that leads to `position`."""
    row = _START
    if position:
        row = AMINO_ACID_CODES[letters[position - 1]]
        if row == UNKNOWN:
            before = AMINO_ACID_CODES[letters[position - 2]] if position > 1 else UNKNOWN
            row = _AFTER_UNKNOWN + before
    return row, AMINO_ACID_CODES[letters[position]]


# In both kernels a name such as `eb` holds a value for two adjacent labels: exposed, buried.


@kernel
def _viterbi(letters: Bytes, log_steps: Floats, came_from_buried: Flags, buried: Flags) -> float:
    ee, eb, be, bb = 0.0, -math.inf, -math.inf, -math.inf
    for position in range(len(letters)):
        step, choice = log_steps[_step_at(letters, position)], came_from_buried[position]
        (ee, choice[0, 0]), (eb, choice[0, 1]), (be, choice[1, 0]), (bb, choice[1, 1]) = (
            _better(ee + step[0, 0, 0], be + step[1, 0, 0]),
            _better(ee + step[0, 0, 1], be + step[1, 0, 1]),
            _better(eb + step[0, 1, 0], bb + step[1, 1, 0]),
            _better(eb + step[0, 1, 1], bb + step[1, 1, 1]),
        )
    current = max(eb, bb) > max(ee, be)
    best, previous = _better(eb, bb) if current else _better(ee, be)
    for position in range(len(letters) - 1, -1, -1):
        buried[position] = current
        current, previous = previous, came_from_buried[position, int(previous), int(current)]
    return best


@kernel
def _better(from_exposed: float, from_buried: float) -> tuple[float, bool]:
    return max(from_exposed, from_buried), from_buried >= from_exposed


@kernel
def _forward_backward(
    letters: Bytes, steps: Floats, pairs: Floats, p_buried: NDArray[np.float32]
) -> float:
    log_scale = 0.0
    ee, eb, be, bb = 1.0, 0.0, 0.0, 0.0
    for position in range(len(letters)):
        step, pair = steps[_step_at(letters, position)], pairs[position]
        ee, eb, be, bb = (
            ee * step[0, 0, 0] + be * step[1, 0, 0],
            ee * step[0, 0, 1] + be * step[1, 0, 1],
            eb * step[0, 1, 0] + bb * step[1, 1, 0],
            eb * step[0, 1, 1] + bb * step[1, 1, 1],
        )
        total = ee + eb + be + bb
        if total < _RESCALE_BELOW:
            ee, eb, be, bb = ee / total, eb / total, be / total, bb / total
            log_scale += math.log(total)
        pair[0, 0], pair[0, 1], pair[1, 0], pair[1, 1] = ee, eb, be, bb
    log_likelihood = log_scale + math.log(ee + eb + be + bb)

    ee = eb = be = bb = 1.0
    for position in range(len(letters) - 1, -1, -1):
        step, pair = steps[_step_at(letters, position)], pairs[position]
        joint = (pair[0, 0] * ee, pair[0, 1] * eb, pair[1, 0] * be, pair[1, 1] * bb)
        scale = 1 / (joint[0] + joint[1] + joint[2] + joint[3])
        pair[0, 0], pair[0, 1] = joint[0] * scale, joint[1] * scale
        pair[1, 0], pair[1, 1] = joint[2] * scale, joint[3] * scale
        p_buried[position] = pair[0, 1] + pair[1, 1]
        ee, eb, be, bb = (
            step[0, 0, 0] * ee + step[0, 0, 1] * eb,
            step[0, 1, 0] * be + step[0, 1, 1] * bb,
            step[1, 0, 0] * ee + step[1, 0, 1] * eb,
            step[1, 1, 0] * be + step[1, 1, 1] * bb,
        )
        total = ee + eb + be + bb
        if total < _RESCALE_BELOW:
            ee, eb, be, bb = ee / total, eb / total, be / total, bb / total
    return log_likelihood
