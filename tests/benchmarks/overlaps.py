"""How much each method masks, and how much of that the others do: `overlaps.py FILE...`."""

import sys

from timing import row, table

# isort: split
import numpy as np

import biomask
from biomask import Dust, Longdust, LowerCase, Seg, Tantan


def flags(records, masker):
    return (
        np.hstack(
            [x.letter_annotations["low_complexity"] for x in biomask.annotate(records, masker)]
        )
        > 0
    )


for path in sys.argv[1:]:
    records = list(biomask.annotate(biomask.io.parse(path)))
    is_protein = records[0].annotations["molecule_type"] == "protein"
    maskers = [Seg(), Tantan()] if is_protein else [Dust(), Tantan(), Longdust(), LowerCase()]
    masks = {masker.name: flags(records, masker) for masker in maskers}
    called = sum(len(x) - (0 if is_protein else x.upper().count("N")) for x in records)
    table(path, "% masked", *(f"% of that by {name}" for name in masks))
    for name, mask in masks.items():
        shares = (100 * (mask & other).sum() / (mask.sum() or 1) for other in masks.values())
        row(name, 100 * mask.sum() / called, *shares)
