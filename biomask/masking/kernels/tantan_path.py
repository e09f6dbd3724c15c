"""The most probable path through tantan's gapped model (Viterbi), in fixed point.

Whole numbers make tied paths tie exactly, so that a fixed rule settles them wherever they lie.
Each letter has a row of scores relative to the background's. Only the row before each block is
kept, and the way back recomputes the blocks in which the path is not all background.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biomask.core.jit import fill, inlined, kernel
from biomask.core.molecule import Molecule
from biomask.core.regions import Regions
from biomask.core.sequences import Bytes, Flags, Ints, Sequences
from biomask.masking.kernels.tantan_gaps import transitions_of
from biomask.masking.kernels.tantan_scores import lay_out, scores_for
from biomask.masking.methods.tantan import Tantan
from biomask.masking.pieces import Piece

Scores = NDArray[np.int32]
Path = NDArray[np.int16]  # a period, its negative in an insertion, or 0 in the background

_UNIT = 1 << 22
_NEVER = np.int32(-1 << 29)
_LANES = _MARGIN = 16  # a row has a margin at each end, for its neighbours' sake
_HIGHEST = 10 * _UNIT  # no state leads the background by more: it could be left for it
_BLOCK = 256
_REPEAT, _INSERTION = 0, 1


class _Model(NamedTuple):
    """Log probabilities. Arrays have the longest period first."""

    codes: Bytes
    ratios: Scores
    entering: Scores
    staying: Scores
    deletion_lands: Scores
    insertion_lands: Scores
    opening: np.int32
    extending: np.int32
    staying_out: np.int32
    leaving: np.int32


class _Scratch(NamedTuple):
    profile: Scores
    rows: Scores  # [letter of the block + 1, repeat or insertion, state]
    deleted: Scores
    checkpoints: Scores
    leaves: Flags  # whether the background after each letter is best reached from a repeat


def runs_of_states(model: Tantan, piece: Piece, molecule: Molecule) -> Regions:
    """The stretches of a piece's path that stay in one state, other than the background."""
    path = piece.trim(_best_path(model, piece.sequences, molecule))
    bounds = np.concatenate([[0], np.flatnonzero(path[1:] != path[:-1]) + 1, [len(path)]])
    [kept] = path[bounds[:-1][: len(path)]].nonzero()
    starts, ends = bounds[kept], bounds[kept + 1]
    offsets = piece.sequences.offsets if piece.own is None else np.zeros(1, np.int64)
    numbers = np.searchsorted(offsets, starts, "right") - 1
    shift = piece.start - offsets[numbers]
    rows = np.column_stack([numbers + piece.first, starts + shift, ends + shift])
    return Regions(rows, {"state": path[starts]})


def _best_path(masker: Tantan, sequences: Sequences, molecule: Molecule) -> Path:
    model = _model(masker, molecule)
    states, longest = len(model.entering), int(np.diff(sequences.offsets).max())
    scratch = _Scratch(
        np.empty((len(model.ratios), _BLOCK + states), np.int32),
        np.full((_BLOCK + 1, 2, states + 2 * _MARGIN), _NEVER),
        np.empty(states, np.int32),
        np.empty((longest // _BLOCK + 1, 2, states + 2 * _MARGIN), np.int32),
        np.empty(longest, np.bool_),
    )
    path = np.zeros(len(sequences.letters), np.int16)
    _best_paths(*sequences, model, scratch, path)
    return path


@functools.lru_cache
def _model(masker: Tantan, molecule: Molecule) -> _Model:
    def logs(chances: ArrayLike) -> Any:
        return np.rint(np.log(np.maximum(chances, 1e-99)) * _UNIT).clip(_NEVER).astype(np.int32)

    scores = scores_for(molecule, masker.match or 1, masker.mismatch or 1)
    *by_state, opening, extending = transitions_of(masker, scores.scale, _LANES)
    singles = logs([opening, extending, 1 - masker.repeat_start, masker.repeat_end])
    return _Model(scores.codes, logs(scores.ratios), *map(logs, by_state), *singles)


@kernel
def _best_paths(
    letters: Bytes, offsets: Ints, model: _Model, scratch: _Scratch, path: Path
) -> None:
    rows, checkpoints = scratch.rows, scratch.checkpoints
    for number in range(len(offsets) - 1):
        sequence = letters[offsets[number] : offsets[number + 1]]
        own, blocks = path[offsets[number] :], (len(sequence) + _BLOCK - 1) // _BLOCK
        for kind in range(2):
            fill(checkpoints[0, kind], _NEVER)
        for block in range(blocks):
            if block:
                _copy_row(rows[_BLOCK], checkpoints[block])
            _fill_block(sequence, block, model, scratch)
        state, is_filled = 0, True
        for block in range(blocks - 1, -1, -1):
            first = block * _BLOCK
            for position in range(min(len(sequence), first + _BLOCK) - 1, first - 1, -1):
                if state or scratch.leaves[position]:
                    if not is_filled:
                        _fill_block(sequence, block, model, scratch)
                        is_filled = True
                    state = own[position] = _state_before(state, rows[position - first + 1], model)
            is_filled = False


@inlined
def _copy_row(source: Scores, target: Scores) -> None:
    for kind in range(2):
        for state in range(source.shape[1]):
            target[kind, state] = source[kind, state]


@inlined
def _larger(first: Any, second: Any) -> np.int32:
    """In 32 bits, which numba would otherwise widen, halving the lanes."""
    return max(np.int32(first), np.int32(second))


@kernel
def _fill_block(sequence: Bytes, block: int, model: _Model, scratch: _Scratch) -> None:
    states, first, rows = len(model.entering), block * _BLOCK, scratch.rows
    entering, opening, extending = model.entering, model.opening, model.extending
    lay_out(sequence, first, _BLOCK, states, model.codes, model.ratios, _NEVER, scratch.profile)
    _copy_row(scratch.checkpoints[block], rows[0])
    best = lead = _NEVER  # the highest score, and the most by which one beats entering its state
    for state in range(states):
        best = _larger(best, rows[0, _REPEAT, _MARGIN + state])
        lead = _larger(
            lead, rows[0, _REPEAT, _MARGIN + state] - _larger(entering[state], _NEVER >> 1)
        )
    for step in range(min(_BLOCK, len(sequence) - first)):
        repeats, longer = rows[step, _REPEAT, _MARGIN:], rows[step, _REPEAT, _MARGIN - 1 :]
        inserted = rows[step, _INSERTION, _MARGIN:]
        background = _larger(model.staying_out, best + model.leaving)
        if lead + opening + extending >= 0:  # only then can a deletion of two letters win
            _delete_more(longer, lead + opening, extending, scratch.deleted)
            longer = scratch.deleted
        ratios = scratch.profile[model.codes[sequence[first + step]], step:]
        new_repeats = rows[step + 1, _REPEAT, _MARGIN:]
        best = lead = _NEVER
        for state in range(states):
            score = _larger(
                _larger(entering[state], repeats[state] + model.staying[state]),
                _larger(
                    inserted[state] + model.insertion_lands[state],
                    longer[state] + opening + model.deletion_lands[state],
                ),
            )
            score = new_repeats[state] = _larger(score + ratios[state] - background, _NEVER)
            best, lead = (
                _larger(best, score),
                _larger(lead, score - _larger(entering[state], _NEVER >> 1)),
            )
        new_inserted, shorter, shorter_inserted = (
            rows[step + 1, _INSERTION, _MARGIN:],
            repeats[1:],
            inserted[1:],
        )
        for state in range(states):
            grown = _larger(shorter[state] + opening, shorter_inserted[state] + extending)
            new_inserted[state] = grown - background
        scratch.leaves[first + step] = best + model.leaving >= model.staying_out


@kernel
def _delete_more(longer: Scores, budget: np.int32, extending: np.int32, deleted: Scores) -> None:
    """Each state's best source by a deletion of any length that `budget` pays for."""
    for state in range(len(deleted)):
        deleted[state] = _larger(longer[state], _NEVER)
    for more in range(1, min(int(budget // -extending) + 1, len(deleted))):
        reached, cost = deleted[more:], np.int32(more * extending)
        for state in range(len(reached)):
            reached[state] = _larger(reached[state], longer[state] + cost)


@kernel
def _state_before(following: int, row: Scores, model: _Model) -> int:
    """A letter's state, from its row and the next letter's state.

    On a tie, a repeat state comes from an insertion, then the longest deletion, then itself, then
    the background. The background comes from the longest period.
    """
    states = len(model.entering)
    repeats, inserted = row[_REPEAT, _MARGIN:], row[_INSERTION, _MARGIN:]
    own = states - abs(following)
    if following < 0:
        is_longer = inserted[own + 1] + model.extending >= repeats[own + 1] + model.opening
        return following + 1 if is_longer else -following - 1
    if following == 0:
        own = 0
        for state in range(states):
            own = state if repeats[state] > repeats[own] else own
        return states - own
    best, found = np.int64(model.entering[own]), 0
    if repeats[own] + model.staying[own] >= best:
        best, found = repeats[own] + model.staying[own], following
    cost = model.opening + model.deletion_lands[own]
    for state in range(own - 1, -1, -1):
        if repeats[state] + cost >= best:
            best, found = repeats[state] + cost, states - state
        cost += model.extending
        if cost + _HIGHEST < best:
            break
    return -following if inserted[own] + model.insertion_lands[own] >= best else found
