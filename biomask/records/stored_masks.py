"""A mask as a record's letter annotations, and back."""

from array import array

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch
from biomask.core.regions import Regions
from biomask.masking.running import Mask
from biomask.records.annotations import FOUND_BY, LOW_COMPLEXITY, note_method, note_molecule

_LETTERS_AT_ONCE = 1 << 22
_ONES = np.ones(256, np.uint8)


def store_mask(mask: Mask[Batch]) -> None:
    """Annotate the batch's records."""
    batch, regions, offsets = mask.batch, mask.regions, mask.batch.sequences.offsets
    values = {LOW_COMPLEXITY: array("B", [0]) * int(offsets[-1])}
    flags = np.asarray(values[LOW_COMPLEXITY])
    regions.paint(flags, offsets, _ONES)
    if (parts := len(mask.masker.parts)) > 1:
        values[FOUND_BY] = array("B" if parts <= 8 else "I", [0]) * len(flags)
        bits = np.asarray(values[FOUND_BY])
        bits[flags.view(np.bool_)] = mask.found_by.astype(bits.dtype).repeat(
            regions.ends - regions.starts
        )
    bounds = offsets.tolist()
    for number, record in enumerate(batch.records):
        start, stop = bounds[number : number + 2]
        if stop - start == len(record):  # not so if it has only a length
            annotations = record.letter_annotations
            annotations.pop(FOUND_BY, None)
            for key, per_letter in values.items():  # a chromosome's are not copied
                annotations[key] = per_letter if len(bounds) == 2 else per_letter[start:stop]
            note_method(record, LOW_COMPLEXITY, mask.masker_of(number).description)
            note_molecule(record, batch.molecule)


def stored_regions(record: SeqRecord) -> Regions:
    stored, parts = np.asarray(record.letter_annotations[LOW_COMPLEXITY]), []
    for start in range(0, len(stored), _LETTERS_AT_ONCE):
        flags = stored[start : start + _LETTERS_AT_ONCE] != 0
        parts.append(Regions.runs_of(flags, np.array((0, len(flags)))))
        if start:
            parts[-1].rows[:, 1:] += start
    return parts[0] if len(parts) == 1 else Regions.concatenated(parts).merged()
