"""Regions."""

import random

import numpy as np
import pytest
from samples import runs

from biomask import BiomaskError, Regions


@pytest.mark.parametrize("seed", range(20))
def test_the_union_is_right_for_any_input(seed):
    rng = random.Random(seed)
    rows = [
        (rng.randrange(3), x, x + rng.choice([0, 1, 5, 40])) for x in rng.choices(range(99), k=seed)
    ]
    first, second = (Regions(np.array(x, np.int64).reshape(-1, 3)) for x in (rows[::2], rows[1::2]))
    for number, found in enumerate((first | second).by_sequence(3)):
        flags = [any(n == number and a <= at < b for n, a, b in rows) for at in range(140)]
        assert list(found) == runs(flags)


def test_attributes_follow_their_regions():
    regions = Regions.of([(7, 9), (1, 4)], name=["b", "a"])
    assert regions[regions.starts > 1].attributes["name"].tolist() == ["b"]
    with pytest.raises(BiomaskError):
        Regions.of([(5, 2)])
