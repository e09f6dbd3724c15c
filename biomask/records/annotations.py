"""Where results live in a `SeqRecord`.

Per-letter values are `array.array`, `str` or `list`: unlike NumPy arrays, those survive
`record + record`.
"""

from typing import Any

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.molecule import Molecule, declared_molecule
from biomask.core.sequences import has_letters, letters_of

LOW_COMPLEXITY, ENTROPY = "low_complexity", "entropy"
FOUND_BY = "low_complexity_found_by"  # for a union: a bit for each part that found the region
SEGMENT, POSITION, NUMBER, CHAIN = "segment", "position", "number", "chain"

# A structured comment is the one kind of annotation that GenBank output keeps as a mapping.
_COMMENTS, _OURS = "structured_comment", "biomask"


def note_method(record: SeqRecord, key: str, description: str) -> None:
    """Record what made the per-letter annotation `key`."""
    annotations: dict[str, Any] = record.annotations
    # New dictionaries, because copies of a record share the old ones.
    comments = annotations[_COMMENTS] = {**annotations.get(_COMMENTS, {})}
    comments[_OURS] = {**comments.get(_OURS, {}), key: description}


def method_of(record: SeqRecord, key: str) -> str | None:
    annotations: dict[str, Any] = record.annotations
    description: str | None = annotations.get(_COMMENTS, {}).get(_OURS, {}).get(key)
    return description


def note_molecule(record: SeqRecord, molecule: Molecule) -> None:
    """Make `molecule_type` agree with `molecule`, so that later steps judge the record alike."""
    if declared_molecule(record) is molecule:
        return
    if molecule is Molecule.PROTEIN:
        record.annotations["molecule_type"] = "protein"
        return
    letters = letters_of(record) if has_letters(record) else b""
    is_rna = b"T" not in letters and b"t" not in letters and (b"U" in letters or b"u" in letters)
    record.annotations["molecule_type"] = "RNA" if is_rna else "DNA"


def segment_breaks(record: SeqRecord) -> list[int]:
    """The positions at which a chain resumes after missing residues."""
    if SEGMENT not in record.letter_annotations:
        return []
    breaks: list[int] = (np.flatnonzero(np.diff(record.letter_annotations[SEGMENT])) + 1).tolist()
    return breaks
