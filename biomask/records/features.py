"""Annotations as features, which unlike letter annotations survive GenBank, and back."""

from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from Bio.SeqFeature import Location, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from biomask.exposure.chains import BURIED, labels_as_text
from biomask.masking.intervals import runs_of
from biomask.molecule import Molecule, lone_molecule
from biomask.records.annotations import (
    EXPOSURE,
    LOW_COMPLEXITY,
    P_BURIED,
    method_of,
    note_method,
)
from biomask.records.complexity import annotate_complexity, stored_intervals
from biomask.sequences import Flags, as_array, check_record, letters_of
from biomask.version import __version__

_MARKER = "ab initio prediction:biomask:"
# A feature's note opens with its kind, which is how a later run finds it.
KINDS = {LOW_COMPLEXITY: "low complexity", EXPOSURE: "buried"}
_REGION_NAMES = {LOW_COMPLEXITY: "Compositionally biased region", EXPOSURE: "Buried region"}


class Region(NamedTuple):
    start: int
    end: int
    details: str


def add_features(record: SeqRecord) -> SeqRecord:
    """Add a feature for each low-complexity region and buried run, and return the record.

    Earlier biomask features of the same kind are replaced. A record with neither annotation is
    masked first, by the default method.
    """
    if not KINDS.keys() & check_record(record).letter_annotations.keys():
        annotate_complexity(record)
    is_protein = lone_molecule(record, as_array(letters_of(record)), None) is Molecule.PROTEIN
    strand = None if is_protein else 1
    for key, kind in KINDS.items():
        if key in record.letter_annotations:
            name = _REGION_NAMES[key] if is_protein else None
            features = [
                new_feature(SimpleLocation(start, end, strand), kind + details, name)
                for start, end, details in regions_of(record, key)
            ]
            replace_features(record, kind, features)
            # Tells "nothing was found" from "no features were added".
            note_method(record, f"{key}_features", str(len(features)))
    return record


def restore_annotations(record: SeqRecord) -> SeqRecord:
    """Fill in `low_complexity` and `exposure` from biomask's features, and return the record.

    An annotation that the record already has is left as it is.
    """
    annotations = check_record(record).letter_annotations
    for key in KINDS.keys() - annotations.keys():
        features = [feature for feature in record.features if _kind_of(feature) == KINDS[key]]
        if features or method_of(record, f"{key}_features") == "0":
            covered = _covered(features, len(record))
            is_mask = key == LOW_COMPLEXITY
            annotations[key] = array("B", covered.tobytes()) if is_mask else labels_as_text(covered)
    return record


def regions_of(record: SeqRecord, key: str) -> Iterator[Region]:
    """The runs in the annotation `key`, each with the rest of its feature's note."""
    method = method_of(record, key)
    details = f"; {method}" if method else ""
    if key == LOW_COMPLEXITY:
        for _, start, end in stored_intervals(record).tolist():
            yield Region(start, end, details)
        return
    buried = as_array("".join(record.letter_annotations[key]).encode()) == ord(BURIED)
    p_buried = record.letter_annotations.get(P_BURIED)
    for _, start, end in runs_of(buried, np.array((0, len(buried)))).tolist():
        if p_buried is None:
            yield Region(start, end, details)
        else:
            mean = sum(p_buried[start:end]) / (end - start)
            yield Region(start, end, f"; mean probability {mean:.2f}{details}")


def new_feature(location: Location, note: str, region_name: str | None = None) -> SeqFeature:
    """A GenPept `Region` if it has a name, else a `misc_feature`: INSDC has no better key."""
    feature = SeqFeature(location, "Region" if region_name else "misc_feature")
    if region_name:
        feature.qualifiers["region_name"] = [region_name]
    feature.qualifiers["note"] = [note]
    feature.qualifiers["inference"] = [_MARKER + __version__]
    return feature


def replace_features(record: SeqRecord, kind: str, features: Iterable[SeqFeature]) -> None:
    record.features = [*(x for x in record.features if _kind_of(x) != kind), *features]


def first_value(feature: SeqFeature, qualifier: str) -> str:
    """A qualifier's first value or "", whether it is held in a list or not."""
    values = feature.qualifiers.get(qualifier) or ""
    return str(values[0] if isinstance(values, (list, tuple)) else values)


def _kind_of(feature: SeqFeature) -> str | None:
    if not first_value(feature, "inference").startswith(_MARKER):
        return None
    return first_value(feature, "note").partition(";")[0]


def _covered(features: list[SeqFeature], length: int) -> Flags:
    covered = np.zeros(length, np.bool_)
    for feature in features:
        for part in feature.location.parts if feature.location is not None else ():
            covered[int(part.start) : int(part.end)] = True
    return covered
