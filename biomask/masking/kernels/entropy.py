"""Masking by a vote of low-entropy windows, a simplification of SEG for DNA and protein."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from biomask.core.batches import Batch
from biomask.core.jit import kernel, summing_kernel
from biomask.core.molecule import Molecule
from biomask.core.parallel import run_all
from biomask.core.regions import Regions
from biomask.core.sequences import (
    AMINO_ACID_CODES,
    BASE_CODES,
    Bytes,
    Flags,
    Floats,
    Ints,
    Sequences,
)
from biomask.masking.kernels.windows import (
    ORDER_UNIT,
    OTHERS_SHIFT,
    ROUNDING,
    order_of,
    window_orders,
)
from biomask.masking.pieces import Piece, pieces_of

ALPHABETS = {Molecule.NUCLEOTIDE: (BASE_CODES, 4), Molecule.PROTEIN: (AMINO_ACID_CODES, 20)}


def tasks(
    sequences: Sequences,
    molecule: Molecule,
    window: int,
    cutoff: float | None,
    vote: float,
    threads: int | None,
) -> list[Callable[[], Regions]]:
    """Without a `cutoff`, each record has its own."""
    work, own = [], cutoff
    for piece in pieces_of(sequences, window - 1):
        if piece.own is None:
            own = cutoff
        elif piece.start == 0 and cutoff is None:
            # A stretch cannot see its whole record, so it is handed the record's cutoff.
            record = sequences.select(piece.first, piece.first + 1)
            own = float(_cutoffs(_moments(record, molecule, window, threads).sum(0)))
        work.append(piece.task(partial(_flags, window, own, vote), molecule))
    return work


def pooled_cutoffs(
    batches: Iterable[Batch], window: int, threads: int | None
) -> dict[Molecule, float]:
    totals: dict[Molecule, Floats] = {}
    for batch in batches:
        moments = _moments(
            batch.gaps.removed_from_each(batch.sequences), batch.molecule, window, threads
        )
        # A running sum rounds the same way wherever the batches happen to end.
        totals[batch.molecule] = np.vstack(
            [totals.get(batch.molecule, np.zeros(3)), moments]
        ).cumsum(0)[-1]
    return {kind: float(_cutoffs(sums)) for kind, sums in totals.items()}


def statistics(batch: Batch, window: int, threads: int | None) -> tuple[float, float, float]:
    """The mean, the deviation and the cutoff."""
    sequences = batch.gaps.removed_from_each(batch.sequences)
    moments = _moments(sequences, batch.molecule, window, threads).sum(0)
    mean, deviation = _mean_and_deviation(moments)
    return float(mean), float(deviation), float(_cutoffs(moments))


def profile_of(letters: Bytes, molecule: Molecule, window: int) -> Floats:
    """The entropy of the window at each start."""
    codes, alphabet_size = ALPHABETS[molecule]
    orders = window_orders(letters, codes, window)
    scale = 1 / (ORDER_UNIT * window * math.log2(alphabet_size))
    profile = np.empty(len(orders))
    _to_entropy(orders, order_of(window), scale, profile)
    return profile


def _flags(
    window: int, cutoff: float | None, vote: float, sequences: Sequences, molecule: Molecule
) -> Flags:
    letters, offsets = sequences
    profile = profile_of(letters, molecule, window)
    if cutoff is None:
        cutoffs = _cutoffs(_moments_of(profile, offsets, window))
    else:
        cutoffs = np.full(len(offsets) - 1, cutoff, np.float64)
    flags = np.zeros(len(letters), np.bool_)
    _vote(profile, offsets, int(window), cutoffs, float(vote), flags)
    return flags


def _moments(sequences: Sequences, molecule: Molecule, window: int, threads: int | None) -> Floats:
    """Rows of moments, one for each whole sequence or stretch."""

    def of_piece(piece: Piece) -> Floats:
        letters, offsets = piece.sequences
        if piece.own is not None:  # count the windows that start in the stretch
            letters, offsets = Sequences.single(letters[piece.own.start :])
        return _moments_of(profile_of(letters, molecule, window), offsets, window)

    work = [partial(of_piece, piece) for piece in pieces_of(sequences, window - 1)]
    return np.vstack(run_all(work, threads))


def _mean_and_deviation(moments: Floats) -> tuple[Floats, Floats]:
    """From rows of (count, sum, sum of squares)."""
    count, total, squares = moments.T
    count = np.maximum(count, 1)
    mean = total / count
    return mean, np.sqrt(np.maximum(squares / count - mean**2, 0))


def _cutoffs(moments: Floats) -> Floats:
    mean, deviation = _mean_and_deviation(moments)
    return np.maximum(mean - deviation, 0)


def _moments_of(profile: Floats, offsets: Ints, window: int) -> Floats:
    moments = np.empty((len(offsets) - 1, 3))
    _sum_moments(profile, offsets, int(window), moments)
    return moments


@kernel
def _to_entropy(orders: Ints, highest_order: int, scale: float, profile: Floats) -> None:
    for start in range(len(orders)):
        has_others = orders[start] >> OTHERS_SHIFT
        profile[start] = math.nan if has_others else (highest_order - orders[start]) * scale


@summing_kernel
def _sum_moments(profile: Floats, offsets: Ints, window: int, moments: Floats) -> None:
    for number in range(len(moments)):
        entropies = profile[offsets[number] : max(0, offsets[number + 1] - window + 1)]
        count = total = squares = 0.0
        for start in range(len(entropies)):
            is_defined = entropies[start] >= 0
            entropy = entropies[start] if is_defined else 0.0
            count += 1.0 if is_defined else 0.0
            total += entropy
            squares += entropy * entropy
        moments[number, 0], moments[number, 1], moments[number, 2] = count, total, squares


@kernel
def _vote(
    profile: Floats,
    offsets: Ints,
    window: int,
    cutoffs: Floats,
    vote: float,
    flags: Flags,
) -> None:
    for number in range(len(cutoffs)):
        entropies = profile[offsets[number] : max(0, offsets[number + 1] - window + 1)]
        masked = flags[offsets[number] : offsets[number + 1]]
        cutoff = cutoffs[number] - ROUNDING
        low = voters = 0  # NaN fails both comparisons below, and so does not vote
        for position in range(len(masked)):
            if position < len(entropies):
                low += entropies[position] < cutoff
                voters += entropies[position] >= 0
            if position >= window:
                passed = entropies[np.uint64(position - window)]
                low -= passed < cutoff
                voters -= passed >= 0
            masked[position] = low > vote * voters + ROUNDING
