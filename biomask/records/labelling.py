"""Labelled records from structures."""

import os
import re
from array import array
from pathlib import Path
from typing import Any

from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from biomask.errors import check_range
from biomask.exposure.chains import DEFAULT_THRESHOLD, Chain, labels_as_text
from biomask.files import PathLike, display_name, naming_errors
from biomask.records.annotations import (
    OBSERVED_EXPOSURE,
    OBSERVED_RSA,
    SEGMENT,
    float_array,
    note_method,
)

STRUCTURE_SUFFIX = re.compile(r"\.(pdb\d*|ent|cif|mmcif)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


def label(
    structure: PathLike | Any, *, threshold: float = DEFAULT_THRESHOLD, alone: bool = False
) -> list[SeqRecord]:
    """One record for each protein chain of a PDB or mmCIF file, or of a Bio.PDB structure.

    Records carry `observed_rsa`, `observed_exposure` (buried below `threshold`) and `segment`,
    which counts up at each chain break. With `alone`, other chains do not cover a chain.
    """
    from biomask.exposure.structures import read_residues, residues_of
    from biomask.exposure.surface import measure_chains

    check_range("threshold", threshold, 0, 1)
    if isinstance(structure, (str, os.PathLike)):
        name = STRUCTURE_SUFFIX.sub("", Path(display_name(structure)).name)
        with naming_errors(display_name(structure)):
            chains = measure_chains(read_residues(structure), threshold, alone=alone)
    else:
        chains = measure_chains(residues_of(structure), threshold, alone=alone)
        name = str(structure.get_full_id()[0])
    return [_record_of(chain, name, threshold) for chain in chains]


def _record_of(chain: Chain, structure_name: str, threshold: float) -> SeqRecord:
    name = "_".join([*structure_name.split(), *chain.id.split()])
    record = SeqRecord(Seq(chain.letters.tobytes()), name, name, "")
    record.annotations["molecule_type"] = "protein"
    record.letter_annotations = {
        OBSERVED_EXPOSURE: labels_as_text(chain.buried == 1),
        OBSERVED_RSA: float_array(chain.rsa),
        SEGMENT: array("I", (~chain.follows_previous).cumsum().tolist()),
    }
    note_method(record, OBSERVED_EXPOSURE, f"shrake-rupley threshold={threshold}")
    return record
