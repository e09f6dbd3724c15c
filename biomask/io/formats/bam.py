"""Unaligned BAM, through dnaio."""

import io
from collections.abc import Iterator

import dnaio
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import BATCH_LETTERS, BATCH_RECORDS
from biomask.core.errors import BiomaskError
from biomask.core.reads import Names, Reads
from biomask.core.sequences import Sequences, as_array

_NO_QUALITY = '"'  # what samtools gives a read that has none


def read_records(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    return (record for reads in read_reads(stream, name) for record in reads.with_records().records)


def read_reads(stream: io.BufferedReader, name: str) -> Iterator[Reads]:
    group, letters = list[dnaio.SequenceRecord](), 0
    try:
        for read in dnaio.BamReader(stream):
            group.append(read)
            letters += len(read)
            if letters >= BATCH_LETTERS or len(group) == BATCH_RECORDS:
                yield _as_reads(group, name)
                group, letters = [], 0
    except NotImplementedError as error:
        raise BiomaskError(
            "this BAM has aligned or paired reads; convert it with samtools fastq"
        ) from error
    if group:
        yield _as_reads(group, name)


def _as_reads(group: list[dnaio.SequenceRecord], source: str) -> Reads:
    return Reads(
        titles=Names(Sequences.join([read.name.encode() for read in group])),
        sequences=Sequences.join([read.sequence.encode() for read in group]),
        qualities=as_array("".join(x.qualities or _NO_QUALITY * len(x) for x in group).encode()),
        source=source,
    )
