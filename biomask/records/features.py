"""Annotations as features, which unlike letter annotations survive GenBank."""

import functools
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from Bio.SeqFeature import Location, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from biomask.core.evidence import lone_molecule
from biomask.core.molecule import Molecule, declared_molecule
from biomask.core.regions import Regions
from biomask.core.sequences import as_array, check_record, letters_of
from biomask.masking.running import parts_described
from biomask.prediction.tracks import EXPOSURE, TRACKS, Track
from biomask.records.annotations import FOUND_BY, LOW_COMPLEXITY, method_of, note_method
from biomask.records.complexity import annotate_complexity
from biomask.records.stored_masks import stored_regions
from biomask.version import __version__

MASK_KIND, REPEAT_KIND = "low complexity", "tandem repeat"
_MARKER = "ab initio prediction:biomask:"


class Label(NamedTuple):
    """All of one of our features but its location. Its note opens with its kind."""

    note: str
    region_name: str | None = None  # for a GenPept `Region`
    unit: str | None = None  # for a `repeat_region`

    def feature(self, location: Location | None) -> SeqFeature:
        """By default a `misc_feature`: INSDC has no better key."""
        feature = SeqFeature(location, "misc_feature")
        if self.region_name:
            feature.type, feature.qualifiers["region_name"] = "Region", [self.region_name]
        elif self.unit:
            feature.type = "repeat_region"
            feature.qualifiers |= {"rpt_type": ["tandem"], "rpt_unit_seq": [self.unit.lower()]}
        feature.qualifiers |= {"note": [self.note], "inference": [_MARKER + __version__]}
        return feature


# A feature before the costly step of making it a `SeqFeature`: its start, its end and the rest.
Span = tuple[int, int, Label]


def add_features(
    record: SeqRecord, *, segments: bool = False, repeats: Regions | None = None
) -> SeqRecord:
    """Add a feature for each low-complexity region and buried run, and sort the features.

    Args:
        record: Earlier biomask features of the same kinds are replaced. If it has no annotation to
            make features from, it is masked first, by the default method.
        segments: Also add helices, strands, disordered regions and membrane segments.
        repeats: Also add these tracts, from `tandem_repeats`.

    Returns:
        The same record.

    Examples:
        >>> print(biomask.add_features(prion).features[0].location)
        [49:94]
    """
    if not {LOW_COMPLEXITY, EXPOSURE.key} & check_record(record).letter_annotations.keys():
        annotate_complexity(record)
    record.features += [
        label.feature(SimpleLocation(start, end, None if label.region_name else 1))
        for start, end, label in make_way_for_features(record, segments, repeats)
    ]
    record.features.sort(key=feature_order)
    return record


def feature_order(feature: SeqFeature) -> int:
    if feature.type == "source" or feature.location is None:
        return -1
    starts = [part.start for part in feature.location.parts if not part.ref]
    return min((int(start) for start in starts if isinstance(start, int)), default=0)


def make_way_for_features(record: SeqRecord, segments: bool, repeats: Regions | None) -> list[Span]:
    """Remove the features that the record's annotations replace, and describe the new ones."""
    molecule = declared_molecule(record) or lone_molecule(
        record, as_array(letters_of(record)), None
    )
    is_protein = molecule is Molecule.PROTEIN
    spans: list[Span] = []
    for key, kinds, found in spans_by_key(record, segments, is_protein):
        remove_features(record, kinds)
        note_method(record, f"{key}_features", str(len(found)))  # tells "none" from "not added"
        spans += found
    if repeats is not None:
        remove_features(record, [REPEAT_KIND])
        spans += _repeat_spans(repeats, is_protein)
    return spans


def spans_by_key(
    record: SeqRecord, segments: bool, is_protein: bool
) -> Iterator[tuple[str, list[str], list[Span]]]:
    """For each annotation that makes features: its key, their kinds, and the features."""
    if LOW_COMPLEXITY in record.letter_annotations:
        yield LOW_COMPLEXITY, [MASK_KIND], _mask_spans(record, is_protein)
    for key, track in TRACKS.items():
        if key in record.letter_annotations and track.states and (segments or track is EXPOSURE):
            yield key, kinds_of(track), list(_track_spans(record, track))


def kinds_of(track: Track) -> list[str]:
    return [state.name for state in track.states if state.feature]


def _mask_spans(record: SeqRecord, is_protein: bool) -> list[Span]:
    method, bits = method_of(record, LOW_COMPLEXITY), record.letter_annotations.get(FOUND_BY)
    return [
        (start, end, _mask_label(method, bits[start] if bits else -1, is_protein))
        for start, end in stored_regions(record)
    ]


@functools.lru_cache(maxsize=1024)
def _mask_label(method: str | None, found_by: int, is_protein: bool) -> Label:
    details = f"; {parts_described(method, found_by)}" if method else ""
    return Label(MASK_KIND + details, "Compositionally biased region" if is_protein else None)


def _track_spans(record: SeqRecord, track: Track) -> Iterator[Span]:
    method, annotations = method_of(record, EXPOSURE.key), record.letter_annotations
    values, details = track.values(annotations[track.key]), f"; {method}" if method else ""
    [columns] = np.isfinite(values).nonzero()  # a run goes on across an alignment's gaps
    probabilities = np.asarray(annotations.get(track.probability, ()), np.float64)
    for code, state in enumerate(track.states):
        if state.feature:
            for first, stop in Regions.runs_of(
                values[columns] == code, np.array((0, len(columns)))
            ):
                inside, mean = columns[first:stop], ""
                if len(probabilities):
                    mean = f"; mean probability {probabilities[inside].mean():.2f}"
                label = Label(state.name + mean + details, state.feature)
                yield int(inside[0]), int(inside[-1]) + 1, label


def _repeat_spans(repeats: Regions, is_protein: bool) -> Iterator[Span]:
    columns = (
        repeats.attributes.get(x, np.empty(0)).tolist() for x in ("unit", "copies", "purity")
    )
    for (start, end), unit, copies, purity in zip(repeats, *columns, strict=True):
        note = f"{REPEAT_KIND}; period {len(unit)}; {copies:.1f} copies; purity {purity:.2f}"
        label = (
            Label(f"{note}; unit {unit}", "Repetitive region")
            if is_protein
            else Label(note, None, unit)
        )
        yield start, end, label


def remove_features(record: SeqRecord, kinds: Collection[str]) -> None:
    if record.features:
        record.features = [x for x in record.features if kind_of(x) not in kinds]


def first_value(feature: SeqFeature, *qualifiers: str) -> str:
    """The first value, in a list or not, of the first of `qualifiers` that has one; else ""."""
    for qualifier in qualifiers:
        values = feature.qualifiers.get(qualifier) or ""
        if value := str(values[0] if isinstance(values, (list, tuple)) else values):
            return value
    return ""


def kind_of(feature: SeqFeature) -> str | None:
    if not first_value(feature, "inference").startswith(_MARKER):
        return None
    return first_value(feature, "note").partition(";")[0]
