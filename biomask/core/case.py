"""Whether lower case is a mask, or only an input's style."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from biomask.core.batches import Batch
from biomask.core.jit import kernel
from biomask.core.sequences import Bytes

AnyBatch = TypeVar("AnyBatch", bound=Batch)

UPPER, LOWER = 1, 2
_N, _X = b"NX"
_LETTERS_PER_LOOK = 4096
_HELD_IN_MEMORY = 1 << 26


def is_lower_case(letters: Bytes) -> bool:
    """N, X and gaps say nothing of case."""
    return _case_of(letters) == LOWER


def with_case_judged(batches: Iterable[AnyBatch]) -> Iterator[AnyBatch]:
    """One input's batches, marked if none of it is in upper case.

    A soft mask may cover any number of opening records, so they wait for the first capital.
    """
    batches, seen, waiting = iter(batches), 0, 0
    with tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY, prefix="biomask-") as spool:
        with_capital = []
        for batch in batches:
            seen |= _case_of(batch.sequences.letters)
            if seen & UPPER:
                with_capital.append(batch)
                del batch
                break
            pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
            waiting += 1
        spool.seek(0)
        for _ in range(waiting):
            yield replace(pickle.load(spool), is_lower_case=seen == LOWER)
    if with_capital:
        yield with_capital.pop()
    yield from batches


@kernel
def _case_of(letters: Bytes) -> int:
    """`UPPER` if any letter is, else `LOWER` if any is, else 0."""
    lower = False
    for start in range(0, len(letters), _LETTERS_PER_LOOK):
        look, upper = letters[start : start + _LETTERS_PER_LOOK], False
        for position in range(len(look)):
            letter = look[position]
            capital = letter & 0xDF
            tells = bool((capital >= 65) & (capital <= 90) & (capital != _N) & (capital != _X))
            upper |= tells & bool(letter == capital)
            lower |= tells
        if upper:
            return UPPER
    return LOWER if lower else 0
