"""Writing tracks as a table, one residue a line."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import IO, Any

import numpy as np
from Bio.SeqIO.Interfaces import SequenceWriter
from Bio.SeqRecord import SeqRecord

from biomask.core.files import decode
from biomask.io.rows import Choice, format_columns, quoted
from biomask.prediction.tracks import NO_LABEL, TRACKS
from biomask.records.residues import FIRST_COLUMNS, column_names, residue_columns, texts_of

_RECORDS_AT_ONCE = 100


def write_records(records: Iterable[SeqRecord], text: IO[str]) -> int:
    """A stream whose later records bring new tracks gets a new header there."""
    names = column_names(records) if isinstance(records, Sequence) else []
    count, header, records = 0, list[str](), iter(records)
    while group := list(islice(records, _RECORDS_AT_ONCE)):
        if not set(needed := column_names(group)) <= set(names):
            names = needed
        if header != names:
            header = names
            text.write("\t".join(header) + "\n")
        columns: dict[str, Any] = residue_columns(group, names)
        for name, texts in texts_of(group).items():
            if name in columns:
                columns[name] = Choice.among(map(quoted, texts), columns[name])
        for track in TRACKS.values():
            for name in (
                {track.column, f"observed_{track.column}"} & columns.keys() if track.numeric else ()
            ):
                columns[name] = np.nan_to_num(columns[name] + ord("0"), nan=ord(NO_LABEL)).astype(
                    np.uint8
                )
        text.write(decode(format_columns(columns.values())))
        count += len(group)
    if not header:
        text.write("\t".join(FIRST_COLUMNS) + "\n")
    return count


class TsvWriter(SequenceWriter[str]):
    modes = "t"

    def write_records(self, records: Iterable[SeqRecord]) -> int:
        return write_records(records, self.handle)
