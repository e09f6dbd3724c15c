"""Annotations as features, which unlike letter annotations survive GenBank, and back."""

import re
from array import array
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np
from Bio.SeqFeature import Location, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from biomask.exposure.chains import BURIED, labels_as_text
from biomask.molecule import Molecule, declared_evidence, lone_evidence, molecule_for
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

_BURIED_RUN = re.compile(f"[{BURIED}]+")
_MARKER = "ab initio prediction:biomask:"
# A feature's note opens with its kind, which is how a later run finds it.
KINDS = {LOW_COMPLEXITY: "low complexity", EXPOSURE: "buried"}
_REGION_NAMES = {LOW_COMPLEXITY: "Compositionally biased region", EXPOSURE: "Buried region"}


Region: TypeAlias = tuple[int, int, str]  # start, end, and the note after its kind


class FeatureSet(NamedTuple):
    """The features of one kind, before the costly step of making each a `SeqFeature`."""

    kind: str
    region_name: str | None
    regions: list[Region]


def add_features(record: SeqRecord) -> SeqRecord:
    """Add a feature for each low-complexity region and buried run, and return the record.

    Earlier biomask features of the same kind are replaced. A record with neither annotation is
    masked first, by the default method.
    """
    if not KINDS.keys() & check_record(record).letter_annotations.keys():
        annotate_complexity(record)
    for kind, name, regions in make_way_for_features(record):
        record.features += [
            new_feature(SimpleLocation(start, end, None if name else 1), kind + details, name)
            for start, end, details in regions
        ]
    return record


def make_way_for_features(record: SeqRecord) -> list[FeatureSet]:
    """Remove the features that the record's annotations replace, and describe the new ones."""
    evidence = declared_evidence(record) or lone_evidence(record, as_array(letters_of(record)))
    sets = []
    for key, kind in KINDS.items():
        if key in record.letter_annotations:
            name = _REGION_NAMES[key] if molecule_for(evidence) is Molecule.PROTEIN else None
            sets.append(FeatureSet(kind, name, regions_of(record, key)))
            replace_features(record, kind, ())
            # Tells "nothing was found" from "no features were added".
            note_method(record, f"{key}_features", str(len(sets[-1].regions)))
    return sets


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


def regions_of(record: SeqRecord, key: str) -> list[Region]:
    """The runs in the annotation `key`."""
    method = method_of(record, key)
    details = f"; {method}" if method else ""
    if key == LOW_COMPLEXITY:
        return [(start, end, details) for _, start, end in stored_intervals(record).tolist()]
    labels = "".join(record.letter_annotations[key])
    runs = [match.span() for match in _BURIED_RUN.finditer(labels)]
    if (p_buried := record.letter_annotations.get(P_BURIED)) is None:
        return [(start, end, details) for start, end in runs]
    return [
        (start, end, f"; mean probability {fmean(p_buried[start:end]):.2f}{details}")
        for start, end in runs
    ]


def new_feature(location: Location | None, note: str, region_name: str | None = None) -> SeqFeature:
    """A GenPept `Region` if it has a name, else a `misc_feature`: INSDC has no better key."""
    feature = SeqFeature(location, "Region" if region_name else "misc_feature")
    if region_name:
        feature.qualifiers["region_name"] = [region_name]
    feature.qualifiers["note"] = [note]
    feature.qualifiers["inference"] = [_MARKER + __version__]
    return feature


def replace_features(record: SeqRecord, kind: str, features: Iterable[SeqFeature]) -> None:
    record.features = [*(x for x in record.features if _kind_of(x) != kind), *features]


def first_value(feature: SeqFeature, *qualifiers: str) -> str:
    """The first value, in a list or not, of the first of `qualifiers` that has one; else ""."""
    for qualifier in qualifiers:
        values = feature.qualifiers.get(qualifier) or ""
        if value := str(values[0] if isinstance(values, (list, tuple)) else values):
            return value
    return ""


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
