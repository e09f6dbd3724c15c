"""FASTQ, wrapped or not, parsed into arrays: an object for each read costs more than DUST."""

import io
from collections.abc import Iterator

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.errors import BiomaskError
from biomask.core.jit import copy_bytes, inlined, kernel
from biomask.core.reads import Names, Reads
from biomask.core.sequences import Bytes, Flags, Ints, Sequences, as_array, read_only
from biomask.io.formats.fasta import format_fasta

_BLOCK_BYTES = 1 << 21
_NEWLINE, _SPACE, _AT, _PLUS, _HASH, _SEMICOLON, _TILDE = b"\n @+#;~"
_BYTE_ORDER_MARK = 0xEF
_PROBLEMS = (
    "",
    "the read is cut off",
    "expected a header that starts with '@'",
    "expected a line that starts with '+'",
    "the '+' line names another read",
    "the read has not as many qualities as letters",
)
_FINE, _UNFINISHED, _NO_HEADER, _NO_PLUS, _OTHER_NAME, _LENGTHS_DIFFER = range(len(_PROBLEMS))


def read_records(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    return (record for reads in read_reads(stream, name) for record in reads.with_records().records)


def read_reads(stream: io.BufferedReader, name: str) -> Iterator[Reads]:
    rest, lines_before, repeats_names, is_last = b"", 0, None, False
    while not is_last:
        wanted = max(_BLOCK_BYTES, len(rest))
        block = stream.read(wanted)
        is_last = len(block) < wanted
        data = rest + block + b"\n" * is_last
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        text = as_array(data)
        line_starts = np.append(0, np.flatnonzero(text == _NEWLINE) + 1)
        names, letters, qualities = (np.empty(len(text), np.uint8) for _ in range(3))
        offsets = np.zeros((2, len(line_starts) // 2 + 2), np.int64)
        count, resume, problem, line, named = _parse(
            text, line_starts, names, letters, qualities, offsets
        )
        if problem > _UNFINISHED or (problem and is_last):
            raise BiomaskError(f"line {lines_before + line + 1}: {_PROBLEMS[problem]}")
        rest, lines_before = data[line_starts[resume] :], lines_before + resume
        if count:
            repeats_names = named if repeats_names is None else repeats_names
            name_offsets, offsets = offsets[:, : count + 1]
            reads = Reads(
                titles=Names(Sequences(read_only(names[: name_offsets[-1]]), name_offsets)),
                sequences=Sequences(read_only(letters[: offsets[-1]]), offsets),
                qualities=read_only(qualities[: offsets[-1]]),
                repeats_names=repeats_names,
                source=name,
            )
            _check_printable(reads, reads.sequences.letters, "a sequence letter")
            _check_printable(reads, qualities[: offsets[-1]], "a quality")
            yield reads


def format_reads(reads: Reads, letters: Sequences, chosen: Flags) -> Iterator[memoryview]:
    """The chosen reads with these letters, as FASTQ, or as FASTA if they have no qualities."""
    if reads.qualities is None:
        yield from format_fasta(list(reads.titles), letters, 0, chosen)
        return
    names = reads.titles.texts
    text = np.empty(2 * (len(names.letters) + len(letters.letters) + 3 * len(reads)), np.uint8)
    yield text[
        : _lay_out(*names, *letters, reads.qualities, reads.repeats_names, chosen, text)
    ].data


def _check_printable(reads: Reads, values: Bytes, what: str) -> None:
    if values.min(initial=_TILDE) <= _SPACE or values.max(initial=0) > _TILDE:
        at = int(np.argmax((values <= _SPACE) | (values > _TILDE)))
        name = reads.ids[int(np.searchsorted(reads.sequences.offsets, at, "right")) - 1]
        stray = values[at : at + 4].tobytes().decode(errors="replace")[0]
        raise BiomaskError(f"read {name} has {stray!r}, which is not {what}")


@inlined
def _line(text: Bytes, line_starts: Ints, line: int) -> tuple[int, int]:
    """Where a line starts and ends, without any spaces at its end."""
    start, end = line_starts[np.uint64(line)], line_starts[np.uint64(line + 1)] - 1
    while end > start and text[np.uint64(end - 1)] <= _SPACE:
        end -= 1
    return start, end


@kernel
def _parse(
    text: Bytes, line_starts: Ints, names: Bytes, letters: Bytes, qualities: Bytes, offsets: Ints
) -> tuple[int, int, int, int, bool]:
    """Copy out the whole reads.

    Returns their number, the line after them, what stopped it and on which line, and whether the
    first read has its name on its "+" line.
    """
    lines, count, line, is_named = len(line_starts) - 1, 0, 0, False
    while line < lines:
        first = line
        name, end = _line(text, line_starts, line)
        name += 3 if end - name >= 3 and text[name] == _BYTE_ORDER_MARK else 0
        line += 1
        if name == end or text[name] == _HASH or text[name] == _SEMICOLON:
            continue
        if text[name] != _AT:
            return count, first, _NO_HEADER, first, is_named
        name, name_end = name + 1, line_starts[line] - 1
        copy_bytes(names, offsets[0, count], text, name, name_end - name)

        length, rows, to = 0, 0, offsets[1, count]
        while True:
            if line == lines:
                return count, first, _UNFINISHED, line - 1, is_named
            start, end = _line(text, line_starts, line)
            if text[start] == _PLUS:
                break
            if text[start] == _AT:
                return count, first, _NO_PLUS, line, is_named
            copy_bytes(letters, to + length, text, start, end - start)
            length, rows, line = length + end - start, rows + (end > start), line + 1
        if end - start > 1:
            differences = end - start - 1 > name_end - name
            again, original = text[start + 1 : end], text[name:name_end]
            for position in range(min(len(again), len(original))):
                differences |= again[position] != original[position]
            if differences:
                return count, first, _OTHER_NAME, line, is_named
            is_named |= count == 0

        filled, line = 0, line + 1
        while filled < length:
            if line == lines:
                return count, first, _UNFINISHED, line - 1, is_named
            start, end = _line(text, line_starts, line)
            if filled + end - start > length or (filled and rows == 1 and text[start] == _AT):
                return count, first, _LENGTHS_DIFFER, line - (filled > 0), is_named
            copy_bytes(qualities, to + filled, text, start, end - start)
            filled, line = filled + end - start, line + 1
        offsets[0, count + 1], offsets[1, count + 1] = (
            offsets[0, count] + name_end - name,
            to + length,
        )
        count += 1
    return count, lines, _FINE, lines, is_named


@kernel
def _lay_out(
    names: Bytes,
    name_offsets: Ints,
    letters: Bytes,
    offsets: Ints,
    qualities: Bytes,
    repeats_names: bool,
    chosen: Flags,
    text: Bytes,
) -> int:
    written = 0
    for number in range(len(chosen)):
        if chosen[number]:
            name, name_end = name_offsets[number], name_offsets[number + 1]
            text[np.uint64(written)] = _AT
            written = _put_line(text, written + 1, names, name, name_end)
            written = _put_line(text, written, letters, offsets[number], offsets[number + 1])
            text[np.uint64(written)] = _PLUS
            written = _put_line(text, written + 1, names, name, name_end if repeats_names else name)
            written = _put_line(text, written, qualities, offsets[number], offsets[number + 1])
    return written


@inlined
def _put_line(text: Bytes, at: int, source: Bytes, start: int, end: int) -> int:
    copy_bytes(text, at, source, start, end - start)
    text[np.uint64(at + end - start)] = _NEWLINE
    return at + end - start + 1
