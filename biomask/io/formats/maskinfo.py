"""Mask data for `makeblastdb -mask_data`, in ASN.1.

makeblastdb looks up each sequence among the masks, and passes over those that match nothing. It
goes by position, or with `-parse_seqids` by typed id. One file cannot serve both.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from biomask.core.batches import Batch
from biomask.core.errors import BiomaskError, ParameterError, prefixing_errors
from biomask.core.files import encode
from biomask.io.formats.seq_ids import local_number, seq_ids, text
from biomask.io.rows import Choice, format_rows
from biomask.masking.running import Mask

_PROGRAMS, _OTHER_PROGRAM = {"dust": 10, "seg": 20}, 100  # BLAST's numbers
_OPENINGS = [",\n        ", "\n      packed-int {\n        ", " },\n      packed-int {\n        "]


def maskinfo(masks: Iterable[Mask[Batch]], parse_seqids: bool | None = None) -> Iterator[bytes]:
    first, position, is_open = None, 0, False
    misleading: list[int] = []  # numeric ids that are not their record's position
    for mask in masks:
        batch = mask.batch
        if len(batch.sequences.letters):
            if first is None:
                first = batch.molecule
                yield _opening(mask.masker.name, mask.masker.description)
            elif batch.molecule is not first:
                raise BiomaskError(f"{batch.describe()}: a BLAST database holds only {first}s")
        if parse_seqids is None:
            numbers = enumerate(map(local_number, batch.ids), position + 1)
            misleading = sorted([*misleading, *(x for at, x in numbers if x not in (None, at))])[:1]
        position += len(batch)
        if misleading and misleading[0] <= position:
            raise ParameterError(
                f"the id {misleading[0]} is also another record's position, so a mask could land "
                "on the wrong sequence; give --parse-seqids or --no-parse-seqids, as makeblastdb "
                "will get"
            )
        if len(mask.regions):
            yield _entries(mask, position - len(batch), bool(parse_seqids), is_open)
            is_open = True
    if first is None:
        raise BiomaskError("the input has no letters to make mask data from")
    yield encode(f"{' }' * is_open}\n    }},\n    more FALSE\n  }}\n}}\n")


def _opening(method: str, description: str) -> bytes:
    program = _PROGRAMS.get(method, _OTHER_PROGRAM)
    return encode(
        f"Blast-db-mask-info ::= {{\n  algo-id 1,\n  algo-program {program},\n"
        f"  algo-options {text(description)},\n  masks {{\n    masks {{"
    )


def _entries(mask: Mask[Batch], before: int, typed: bool, follows_another: bool) -> bytes:
    """A record's regions once under each id that makeblastdb might give it."""
    numbers, firsts, counts = np.unique(mask.regions.numbers, return_index=True, return_counts=True)
    with prefixing_errors(mask.batch.source):
        ids = [
            seq_ids(mask.batch.ids[n]) if typed else [f"local id {before + n + 1}"]
            for n in numbers.tolist()
        ]
    firsts, counts = (np.repeat(x, list(map(len, ids))) for x in (firsts, counts))
    entries = np.repeat(np.arange(len(counts)), counts)
    within = np.arange(len(entries)) - (counts.cumsum() - counts)[entries]
    _, starts, ends = mask.regions.rows[firsts[entries] + within].T
    opens = 2 * (within == 0)
    opens[0] = 1 + follows_another
    names = Choice.among((name for names in ids for name in names), entries)
    return format_rows(
        len(entries),
        Choice.among(_OPENINGS, opens),
        "{ from ",
        starts,
        ", to ",
        ends - 1,
        ", id ",
        names,
        " }",
    )
