"""What each region is made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from biomask.core.batches import Batch
from biomask.core.jit import fill, kernel
from biomask.core.regions import Regions
from biomask.core.sequences import Bytes, Floats, Ints
from biomask.masking.kernels.entropy import ALPHABETS

_LETTERS, _MOST_DOMINANT = 26, 13
_A = ord("A")


def composition(batch: Batch, regions: Regions) -> dict[str, NDArray[Any]]:
    """Each region's entropy, the fewest letters that make over half of it, and its longest run."""
    codes, alphabet_size = ALPHABETS[batch.molecule]
    measures = np.empty((2, len(regions)))
    letters = np.zeros((len(regions), _MOST_DOMINANT + 1), np.uint32)
    runs = np.zeros((2, len(regions)), np.uint32)
    counts = np.empty((2, _LETTERS), np.int64)
    _compose(*batch.sequences, regions.rows, codes, counts, measures, letters, runs)
    return {
        "entropy": measures[0] / np.log(alphabet_size),
        "letters": letters.view(f"U{_MOST_DOMINANT + 1}")[:, 0],
        "share": measures[1],
        "run_letter": runs[0].view("U1"),
        "run_length": runs[1].astype(np.int64),
    }


@kernel
def _compose(
    letters: Bytes,
    offsets: Ints,
    rows: Ints,
    codes: Bytes,
    counts: Ints,
    measures: Floats,
    dominant: NDArray[np.uint32],
    runs: NDArray[np.uint32],
) -> None:
    by_letter, by_code = counts[0], counts[1]
    for row in range(len(rows)):
        origin = offsets[rows[row, 0]]
        fill(by_letter, 0)
        fill(by_code, 0)
        total = run = previous = 0
        for position in range(origin + rows[row, 1], origin + rows[row, 2]):
            letter = letters[position] & 0xDF
            if _A <= letter < _A + _LETTERS:
                by_letter[letter - _A] += 1
                by_code[codes[letter]] += 1
                total, run, previous = total + 1, run + 1 if letter == previous else 1, letter
                if run > runs[1, row]:
                    runs[0, row], runs[1, row] = letter, run
        standard, entropy = total - by_code[codes[0]], 0.0
        for code in range(codes[0]):
            if by_code[code]:
                entropy += by_code[code] / standard * np.log(standard / by_code[code])
        covered = place = 0
        while total and 2 * covered <= total:
            commonest = 0
            for letter in range(_LETTERS):
                commonest = letter if by_letter[letter] > by_letter[commonest] else commonest
            dominant[row, place] = _A + commonest
            covered, place, by_letter[commonest] = covered + by_letter[commonest], place + 1, 0
        measures[0, row], measures[1, row] = entropy if standard else np.nan, covered / total
