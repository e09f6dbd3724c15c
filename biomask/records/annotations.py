"""Where results live in a `SeqRecord`.

Per-letter values are `array.array` or `str`: unlike NumPy arrays, those survive `record + record`.
"""

from array import array
from typing import Any

import numpy as np
from Bio.SeqRecord import SeqRecord
from numpy.typing import NDArray

from biomask.molecule import Molecule, declared_evidence, molecule_for
from biomask.sequences import has_letters, letters_of

LOW_COMPLEXITY, ENTROPY = "low_complexity", "entropy"
EXPOSURE, P_BURIED, RSA = "exposure", "p_buried", "rsa"
OBSERVED_EXPOSURE, OBSERVED_RSA = "observed_exposure", "observed_rsa"
SEGMENT, SECONDARY_STRUCTURE = "segment", "secondary_structure"

# A structured comment is the one kind of annotation that GenBank output keeps as a mapping.
_COMMENTS, _OURS = "structured_comment", "biomask"


def float_array(values: NDArray[Any]) -> "array[float]":
    return array("f", values.astype(np.float32, copy=False).tobytes())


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
    declared = declared_evidence(record)
    if declared and molecule_for(declared) is molecule:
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
