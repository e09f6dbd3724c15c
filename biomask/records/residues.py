"""Tracks as columns with a row a residue, for the TSV and for pandas."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from Bio.SeqRecord import SeqRecord
from numpy.typing import NDArray

from biomask.core.errors import BiomaskError
from biomask.core.sequences import Sequences, as_array, describe, each_record, letters_of
from biomask.prediction.tracks import EXPOSURE, NO_LABEL, P_BURIED, RSA, TRACKS, Track
from biomask.records.annotations import CHAIN, NUMBER, POSITION, SEGMENT

FIRST_COLUMNS = ("id", POSITION, "residue", EXPOSURE.column, P_BURIED.column, RSA.column, SEGMENT)


def track_table(records: Iterable[SeqRecord]) -> dict[str, NDArray[Any]]:
    """List each residue with its tracks, as the TSV does.

    Args:
        records: One annotated protein or many.

    Returns:
        An array for each column, which `pandas.DataFrame` takes. An unknown value is NaN or "".

    Examples:
        >>> biomask.track_table(biomask.annotate_exposure(prion))["residue"][:3].tolist()
        ['M', 'A', 'N']
    """
    records = list(each_record(records))
    columns = residue_columns(records, column_names(records))
    owners = columns["id"]
    for name, texts in texts_of(records).items():
        if name in columns:
            columns[name] = np.array(texts, object)[owners]
    for name, values in columns.items():
        if values.dtype == np.uint8:
            columns[name] = (
                np.where(values == ord(NO_LABEL), 0, values).astype(np.uint32).view("U1")
            )
    return columns


def is_predicted(record: SeqRecord) -> bool:
    return any(key in record.letter_annotations for key in (EXPOSURE.key, P_BURIED.key))


def keys_by_column(record: SeqRecord) -> dict[str, tuple[Track, str]]:
    """Observations have the tracks' own columns, unless there are predictions to take those."""
    annotations, prefix = record.letter_annotations, "observed_" * is_predicted(record)
    found = {x.column: (x, x.key) for x in TRACKS.values() if x.key in annotations}
    observed = (x for x in TRACKS.values() if x.observed_key in annotations)
    return found | {prefix + track.column: (track, track.observed_key) for track in observed}


def column_names(records: Iterable[SeqRecord]) -> list[str]:
    """The first seven always, and then those for which there is data."""
    used = set[str]()
    for record in records:
        if not (keys := keys_by_column(record)) and len(record):
            raise BiomaskError(
                f"{describe(record)} has no exposure to write; call annotate_exposure first"
            )
        used.update(keys, [CHAIN, NUMBER] if NUMBER in record.letter_annotations else [])
    tracks = [track.column for track in TRACKS.values()]
    later = [*tracks, CHAIN, NUMBER, *(f"observed_{column}" for column in tracks)]
    return [*FIRST_COLUMNS, *(name for name in later if name in used and name not in FIRST_COLUMNS)]


def texts_of(records: Sequence[SeqRecord]) -> dict[str, list[str]]:
    """The columns with one text a record."""
    return {
        "id": [str(x.id) for x in records],
        CHAIN: [str(x.annotations.get(CHAIN, "")) for x in records],
    }


def residue_columns(records: Sequence[SeqRecord], names: Sequence[str]) -> dict[str, NDArray[Any]]:
    """Letters are bytes, and the columns of `texts_of` hold each row's record number."""
    letters, offsets = Sequences.join([letters_of(record) for record in records])
    owners = np.repeat(np.arange(len(records)), np.diff(offsets))
    columns: dict[str, NDArray[Any]] = {
        "id": owners,
        CHAIN: owners,
        "residue": letters,
        SEGMENT: np.ones(len(letters), np.int64),
    }
    columns[POSITION] = np.arange(1, len(letters) + 1) - offsets[owners]
    if NUMBER in names:
        columns[NUMBER] = np.full(len(letters), "", object)
    for track in TRACKS.values():
        for name in {track.column, f"observed_{track.column}"}.intersection(names):
            unknown = np.uint8(ord(NO_LABEL)) if track.is_text else np.float32(np.nan)
            columns[name] = np.full(len(letters), unknown)
    for record, start, stop in zip(records, offsets.tolist(), offsets[1:].tolist(), strict=False):
        annotations = record.letter_annotations
        for name in annotations.keys() & {SEGMENT, POSITION, NUMBER}:
            columns[name][start:stop] = annotations[name]
        for name, (track, key) in keys_by_column(record).items():
            values: Any = annotations[key]
            if track.is_text:
                values = as_array((values if isinstance(values, str) else "".join(values)).encode())
            columns[name][start:stop] = values
    return {name: columns[name] for name in names}
