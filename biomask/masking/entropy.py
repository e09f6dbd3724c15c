"""Masking by a vote of low-entropy windows, a simplification of SEG for DNA and protein."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple, Self

import numpy as np

from biomask.batches import Maskable, batches_of, entry_of
from biomask.errors import BiomaskError, ParameterError, check_range
from biomask.jit import kernel, summing_kernel
from biomask.masking.masker import Masker, Task
from biomask.masking.pieces import Piece, pieces_of
from biomask.masking.windows import (
    LONGEST_WINDOW,
    ORDER_UNIT,
    OTHERS_SHIFT,
    ROUNDING,
    order_of,
    window_orders,
)
from biomask.molecule import Molecule, named_molecule
from biomask.parallel import run_all
from biomask.sequences import (
    AMINO_ACID_CODES,
    BASE_CODES,
    Bytes,
    Flags,
    Floats,
    Ints,
    SequenceLike,
    Sequences,
)

_ALPHABETS = {Molecule.NUCLEOTIDE: (BASE_CODES, 4), Molecule.PROTEIN: (AMINO_ACID_CODES, 20)}


class Statistics(NamedTuple):
    mean: float
    deviation: float
    cutoff: float


@dataclass(frozen=True)
class Entropy(Masker):
    """Masks a letter when more than `vote` of the windows over it have entropy below `cutoff`.

    `cutoff` is a number from 0 to 1, "record" for the mean of each record's windows minus their
    standard deviation, or "pooled" for the same over a whole input, which needs `fit`.
    """

    window: int = 12
    cutoff: float | Literal["record", "pooled"] = "record"
    vote: float = 0.25

    name = "entropy"

    def __post_init__(self) -> None:
        check_range("window", self.window, 2, LONGEST_WINDOW, whole=True)
        check_range("vote", self.vote, 0, 1)
        if self.cutoff not in ("record", "pooled"):
            check_range('cutoff, unless "record" or "pooled",', self.cutoff, 0, 1)

    def fit(self, records: Iterable[SequenceLike], *, molecule: str | None = None) -> Self:
        """A masker whose cutoff is pooled over `records`, which must be of one kind."""
        fitted = self.fit_batches(batches_of(map(entry_of, records), named_molecule(molecule)))
        if len(fitted) > 1:
            raise BiomaskError("the records mix nucleotides and proteins; fit each kind apart")
        if not fitted:
            raise BiomaskError("there are no records to fit a cutoff to")
        return fitted.popitem()[1]

    def fit_batches(
        self, batches: Iterable[Maskable], threads: int | None = None
    ) -> dict[Molecule, Self]:
        """A masker with a pooled cutoff for each kind of molecule in `batches`."""
        totals: dict[Molecule, Floats] = {}
        for batch in batches:
            before = totals.get(batch.molecule, np.zeros(3))
            moments = self._moments(batch.sequences, batch.molecule, threads)
            # A running sum rounds the same way wherever the batches happen to end.
            totals[batch.molecule] = np.vstack([before, moments]).cumsum(0)[-1]
        return {kind: replace(self, cutoff=float(_cutoffs(sums))) for kind, sums in totals.items()}

    def statistics(
        self, sequence: SequenceLike, *, molecule: str | None = None, threads: int | None = None
    ) -> Statistics:
        """The entropy of one sequence's windows, and the cutoff that this masker gives it."""
        moments = self._moments(*self._lone(sequence, molecule), threads).sum(0)
        cutoff = _cutoffs(moments) if isinstance(self.cutoff, str) else self.cutoff
        return Statistics(*map(float, (*_mean_and_deviation(moments), cutoff)))

    def tasks(self, sequences: Sequences, molecule: Molecule, threads: int | None) -> list[Task]:
        if self.cutoff == "pooled":
            raise ParameterError("a pooled cutoff needs a first pass: use Entropy().fit(records)")
        tasks: list[Task] = []
        masker = self
        for piece in pieces_of(sequences, self.context):
            if piece.own is None:
                masker = self
            elif piece.start == 0 and self.cutoff == "record":
                # A stretch cannot see its whole record, so it is handed the record's cutoff.
                record = sequences.select(piece.first, piece.first + 1)
                moments = self._moments(record, molecule, threads).sum(0)
                masker = replace(self, cutoff=float(_cutoffs(moments)))
            tasks.append(partial(masker._mask_piece, piece, molecule))
        return tasks

    @property
    def context(self) -> int:
        return self.window - 1

    def _flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        letters, offsets = sequences
        profile = self._profile(letters, molecule)
        if self.cutoff == "record":
            cutoffs = _cutoffs(_moments_of(profile, offsets, self.window))
        else:
            cutoffs = np.full(len(offsets) - 1, self.cutoff, np.float64)
        flags = np.zeros(len(letters), np.bool_)
        _vote(profile, offsets, int(self.window), cutoffs, float(self.vote), flags)
        return flags

    def _profile(self, letters: Bytes, molecule: Molecule) -> Floats:
        codes, alphabet_size = _ALPHABETS[molecule]
        orders = window_orders(letters, codes, self.window)
        scale = 1 / (ORDER_UNIT * self.window * math.log2(alphabet_size))
        profile = np.empty(len(orders))
        _to_entropy(orders, order_of(self.window), scale, profile)
        return profile

    def _moments(self, sequences: Sequences, molecule: Molecule, threads: int | None) -> Floats:
        """Rows of moments, one for each whole sequence or stretch."""

        def of_piece(piece: Piece) -> Floats:
            letters, offsets = piece.sequences
            if piece.own is not None:  # count the windows that start in the stretch
                letters, offsets = Sequences.single(letters[piece.own.start :])
            return _moments_of(self._profile(letters, molecule), offsets, self.window)

        tasks = [partial(of_piece, piece) for piece in pieces_of(sequences, self.context)]
        return np.vstack(run_all(tasks, threads))


def entropy_profile(
    sequence: SequenceLike, window: int = 12, *, molecule: str | None = None
) -> Floats:
    """The entropy, from 0 to 1, of the window at each start; NaN if it has a non-standard letter.

    >>> entropy_profile("AAAACCGN", window=4).round(2).tolist()
    [0.0, 0.41, 0.5, 0.75, nan]
    """
    masker = Entropy(window)
    sequences, kind = masker._lone(sequence, molecule)
    return masker._profile(sequences.letters, kind)


def centred_profile(sequence: SequenceLike, window: int, molecule: str | None) -> Floats:
    """One value a letter: the entropy of the window centred there, or NaN."""
    profile = entropy_profile(sequence, window, molecule=molecule)
    centred = np.full(len(sequence), np.nan)
    centred[window // 2 : window // 2 + len(profile)] = profile
    return centred


def repetition_vector(window: SequenceLike, *, molecule: str | None = None) -> tuple[int, ...]:
    """The counts of the alphabet's 4 or 20 letters, in falling order.

    >>> repetition_vector("AGCC")
    (2, 1, 1, 0)
    """
    sequences, kind = Entropy()._lone(window, molecule)
    codes, alphabet_size = _ALPHABETS[kind]
    counts = np.bincount(codes[sequences.letters], minlength=alphabet_size)[:alphabet_size]
    return tuple(sorted(counts.tolist(), reverse=True))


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
