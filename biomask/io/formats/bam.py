"""Unaligned BAM, single or paired. (dnaio reads only single reads, and most of these are pairs.)"""

import io
import struct
from collections.abc import Iterator

from Bio.SeqRecord import SeqRecord

from biomask.core.batches import BATCH_LETTERS, BATCH_RECORDS
from biomask.core.errors import BiomaskError
from biomask.core.reads import Names, Reads
from biomask.core.sequences import Sequences

_FIXED_FIELDS = struct.Struct("<8xB3xHHI12x")  # the name's length, CIGAR's, flags, the read's
_UNMAPPED, _REVERSED, _FIRST, _SECOND = 4, 16, 64, 128
_MATE_SUFFIXES = {_FIRST: b"/1", _SECOND: b"/2"}
_BASES = bytes.maketrans(b"0123456789abcdef", b"=ACMGRSVTWYHKDBN")
# A read with no qualities has 255 throughout, and gets 1 as from samtools.
_QUALITIES = bytes(min(score, 93) + 33 if score < 255 else 34 for score in range(256))


def read_records(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    return (record for reads in read_reads(stream, name) for record in reads.with_records().records)


def read_reads(stream: io.BufferedReader, name: str) -> Iterator[Reads]:
    _take(stream, 4)
    _take_sized(stream)  # the header's text
    for _ in range(int.from_bytes(_take(stream, 4), "little")):
        _take_sized(stream)  # a reference's name
        _take(stream, 4)
    group, letters = list[tuple[bytes, bytes, bytes]](), 0
    while size := stream.read(4):
        size += _take(stream, 4 - len(size))
        group.append(_read_of(_take(stream, int.from_bytes(size, "little"))))
        letters += len(group[-1][1])
        if letters >= BATCH_LETTERS or len(group) == BATCH_RECORDS:
            yield _as_reads(group, name)
            group, letters = [], 0
    if group:
        yield _as_reads(group, name)


def _as_reads(group: list[tuple[bytes, bytes, bytes]], source: str) -> Reads:
    names, bases, qualities = map(Sequences.join, zip(*group, strict=True))
    return Reads(titles=Names(names), sequences=bases, qualities=qualities.letters, source=source)


def _read_of(record: bytes) -> tuple[bytes, bytes, bytes]:
    name_length, operations, flags, length = _FIXED_FIELDS.unpack_from(record)
    if flags & (_UNMAPPED | _REVERSED) != _UNMAPPED:
        raise BiomaskError("this BAM has aligned reads; convert it with samtools fastq")
    name_end = _FIXED_FIELDS.size + name_length
    bases_start = name_end + 4 * operations
    bases_end = bases_start + (length + 1) // 2
    if bases_end + length > len(record):
        raise BiomaskError("the BAM file is damaged")
    name = record[_FIXED_FIELDS.size : name_end - 1]
    return (
        name + _MATE_SUFFIXES.get(flags & (_FIRST | _SECOND), b""),
        record[bases_start:bases_end].hex()[:length].encode().translate(_BASES),
        record[bases_end : bases_end + length].translate(_QUALITIES),
    )


def _take_sized(stream: io.BufferedReader) -> bytes:
    return _take(stream, int.from_bytes(_take(stream, 4), "little"))


def _take(stream: io.BufferedReader, count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise BiomaskError("the BAM file is cut off")
    return data
