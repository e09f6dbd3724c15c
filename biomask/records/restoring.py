"""Letter annotations back from the features that `add_features` made of them."""

from array import array
from typing import Any

import numpy as np
from Bio.SeqFeature import SeqFeature
from Bio.SeqRecord import SeqRecord

from biomask.core.gaps import Gaps
from biomask.core.sequences import Flags, as_array, check_record, letters_of
from biomask.prediction.tracks import TRACKS
from biomask.records.annotations import LOW_COMPLEXITY, method_of
from biomask.records.features import MASK_KIND, kind_of, kinds_of


def restore_annotations(record: SeqRecord) -> SeqRecord:
    """Fill in `low_complexity`, `exposure` and any other labels from biomask's features.

    Args:
        record: An annotation that it already has is left as it is. Features hold no probabilities.

    Returns:
        The same record.

    Examples:
        >>> bare = SeqRecord(prion.seq, features=biomask.add_features(prion).features)
        >>> sum(biomask.restore_annotations(bare).letter_annotations["low_complexity"])
        98
    """
    annotations = check_record(record).letter_annotations
    by_kind: dict[str | None, list[SeqFeature]] = {}
    for feature in record.features:
        by_kind.setdefault(kind_of(feature), []).append(feature)

    def is_restorable(key: str, kinds: list[str]) -> bool:
        was_added = by_kind.keys() & kinds or method_of(record, f"{key}_features") == "0"
        return bool(was_added) and key not in annotations

    def covered(kind: str) -> Flags:
        flags = np.zeros(len(record), np.bool_)
        for feature in by_kind.get(kind, ()):
            for part in feature.location.parts if feature.location is not None else ():
                flags[int(part.start) : int(part.end)] = True
        return flags

    if is_restorable(LOW_COMPLEXITY, [MASK_KIND]):
        annotations[LOW_COMPLEXITY] = array("B", covered(MASK_KIND).tobytes())
    for key, track in TRACKS.items():
        if is_restorable(key, kinds_of(track)):
            values: Any = sum(
                code * covered(x.name) for code, x in enumerate(track.states) if x.feature
            )
            values = values.astype(np.float32)
            values[Gaps.of(as_array(letters_of(record))).columns] = np.nan
            annotations[key] = track.stored(values)
    return record
