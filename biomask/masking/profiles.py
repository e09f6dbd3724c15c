"""The entropy along a sequence, and the composition behind it."""

import numpy as np

from biomask.core.batches import Batch
from biomask.core.sequences import Floats, SequenceLike
from biomask.masking.kernels.entropy import ALPHABETS, profile_of
from biomask.masking.methods.entropy import Entropy


def entropy_profile(
    sequence: SequenceLike, window: int = 12, *, molecule: str | None = None
) -> Floats:
    """Compute the entropy of the window at each start.

    Args:
        sequence: A `SeqRecord`, `Seq`, `str` or `bytes`.
        window: Its length, in letters. It passes over an alignment's gaps.
        molecule: "dna" or "protein", if the usual judgement is wrong.

    Returns:
        An array of values from 0 to 1; NaN at a gap, and for a window with a non-standard letter.

    Examples:
        >>> biomask.entropy_profile("AAAACCGN", window=4).round(2).tolist()
        [0.0, 0.41, 0.5, 0.75, nan]
    """
    return _profile(sequence, window, molecule, 0)[: max(0, len(sequence) - window + 1)]


def centred_profile(sequence: SequenceLike, window: int, molecule: str | None) -> Floats:
    """One value a letter: the entropy of the window centred there, or NaN."""
    return _profile(sequence, window, molecule, window // 2)


def _profile(sequence: SequenceLike, window: int, molecule: str | None, shift: int) -> Floats:
    batch = Batch.of(sequence, molecule, None)
    letters = batch.gaps.removed_from(batch.sequences.letters)
    profile = profile_of(letters, batch.molecule, Entropy(window).window)
    per_letter = np.full(len(letters), np.nan)
    per_letter[shift : shift + len(profile)] = profile
    return batch.gaps.spread(per_letter)


def repetition_vector(window: SequenceLike, *, molecule: str | None = None) -> tuple[int, ...]:
    """Count a window's letters.

    Args:
        window: A `SeqRecord`, `Seq`, `str` or `bytes`.
        molecule: "dna" or "protein", if the usual judgement is wrong.

    Returns:
        The counts of the alphabet's 4 or 20 letters, in falling order.

    Examples:
        >>> biomask.repetition_vector("AGCC")
        (2, 1, 1, 0)
    """
    batch = Batch.of(window, molecule, None)
    codes, alphabet_size = ALPHABETS[batch.molecule]
    counts = np.bincount(codes[batch.sequences.letters], minlength=alphabet_size)[:alphabet_size]
    return tuple(sorted(counts.tolist(), reverse=True))
