"""Tables with a row a region or a row a record."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch
from biomask.core.files import encode
from biomask.io.rows import format_columns, quoted
from biomask.masking.masker import Masker
from biomask.masking.running import Mask
from biomask.prediction.tracks import TRACKS, State, Values
from biomask.records.residues import keys_by_column
from biomask.records.tables import no_mask, region_columns


def region_rows(
    masks: Iterable[Mask[Batch]],
    masker: Masker,
    sequence: bool = False,
    cds: bool = False,
    threads: int | None = None,
) -> Iterator[bytes]:
    for_genes = masker if cds else None
    yield encode("\t".join(region_columns(no_mask(masker), sequence, for_genes)) + "\n")
    for mask in masks:
        yield format_columns(region_columns(mask, sequence, for_genes, threads).values())


def masked_by_record(masks: Iterable[Mask[Batch]]) -> Iterator[bytes]:
    yield b"id\tlength\tmasked\tfraction\tregions\n"
    for mask in masks:
        lengths, masked = mask.batch.lengths, mask.batch.letters_in(mask.regions)
        counts = np.bincount(mask.regions.numbers, minlength=len(lengths))
        ids = np.array(mask.batch.ids, object)
        yield format_columns([ids, lengths, masked, masked / np.maximum(lengths, 1), counts])


def tracks_by_record(records: Iterable[SeqRecord], text: IO[str]) -> int:
    """Each state's share of a protein's labelled residues, or its number of segments."""
    states = [
        (x, code, state)
        for x in TRACKS.values()
        for code, state in enumerate(x.states)
        if state.feature
    ]
    text.write("\t".join(["id", "length", *(x.name.replace(" ", "_") for *_, x in states)]) + "\n")
    count = 0
    for count, record in enumerate(records, 1):  # noqa: B007
        stored = {
            column: record.letter_annotations[key]
            for column, (_, key) in keys_by_column(record).items()
        }
        cells = [
            _summary(track.values(stored.get(track.column, ())), code, state)
            for track, code, state in states
        ]
        length = len(record) - record.count("-") - record.count(".")
        text.write("\t".join([quoted(str(record.id)), str(length), *cells]) + "\n")
    return count


def _summary(values: Values, code: int, state: State) -> str:
    is_in = values[np.isfinite(values)] == code
    if not len(is_in):
        return ""
    return (
        str(is_in[0] + (is_in[1:] > is_in[:-1]).sum()) if state.counted else f"{is_in.mean():.4f}"
    )
