"""Masked intervals in the formats that other tools read."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias
from urllib.parse import quote

import numpy as np

from biomask.batches import Batch, id_of
from biomask.errors import BiomaskError
from biomask.files import encode
from biomask.io.rows import Choice, format_rows, quoted
from biomask.masking.intervals import Intervals, letters_in
from biomask.masking.masker import Masker
from biomask.sequences import Sequences

Results: TypeAlias = Iterable[tuple[Batch, Masker, Intervals]]

_GFF_ID_PUNCTUATION = ".:^*$@!+_?-|"


def bed_lines(batch: Batch, intervals: Intervals) -> bytes:
    numbers, starts, ends = intervals.T
    return format_rows(len(numbers), _ids(batch, numbers, str), "\t", starts, "\t", ends, "\n")


def bed(results: Results) -> Iterator[bytes]:
    for batch, _, intervals in results:
        yield bed_lines(batch, intervals)


def gff3(results: Results) -> Iterator[bytes]:
    # No sequence-region lines: a validator refuses them for duplicate ids and empty records.
    yield b"##gff-version 3\n"
    for batch, masker, intervals in results:
        numbers, starts, ends = intervals.T
        ids = _ids(batch, numbers, _gff_id)
        rest = f"\t.\t.\t.\tNote={quote(masker.description, ' ')}\n"
        source_and_type = "\tbiomask\tlow_complexity_region\t"
        yield format_rows(len(numbers), ids, source_and_type, starts + 1, "\t", ends, rest)


def interval(results: Results) -> Iterator[bytes]:
    """NCBI's format: every record's header, then its intervals with their ends included."""
    for batch, _, intervals in results:
        numbers, starts, ends = intervals.T
        headers = Sequences.join([encode(f">{title}\n") for title in batch.titles])
        # A record's first interval is preceded by all the headers since the last interval.
        firsts = np.diff(numbers, prepend=-1) > 0
        bounds = headers.offsets[np.concatenate(([0, 0], numbers[firsts] + 1))]
        before = Choice(Sequences(headers.letters[: bounds[-1]], bounds), firsts.cumsum() * firsts)
        yield format_rows(len(numbers), before, starts, " - ", ends - 1, "\n")
        yield headers.letters[bounds[-1] :].tobytes()


def summary(results: Results) -> Iterator[bytes]:
    yield b"id\tlength\tmasked\tfraction\tregions\n"
    for batch, _, intervals in results:
        lengths = np.diff(batch.sequences.offsets)
        masked = letters_in(intervals, len(lengths))
        yield format_rows(
            len(lengths),
            Choice.among((quoted(name) + "\t" for name in batch.ids), np.arange(len(lengths))),
            lengths,
            "\t",
            masked,
            Choice.of_fractions(masked / np.maximum(lengths, 1)),
            "\t",
            np.bincount(intervals[:, 0], minlength=len(lengths)),
            "\n",
        )


def maskinfo(results: Results) -> Iterator[bytes]:
    """ASN.1 for `makeblastdb -mask_data`. Records go by position, as without `-parse_seqids`."""
    first, position, separator = None, 0, ""
    for batch, masker, intervals in results:
        if len(batch.sequences.letters):
            if first is None:
                first = batch.molecule
                yield _maskinfo_opening(masker.name, masker.description)
            elif batch.molecule is not first:
                raise BiomaskError(f"{batch.describe()}: a BLAST database holds only {first}s")
        if len(intervals):
            numbers, starts, ends = intervals.T
            opens = (np.diff(numbers, prepend=-1) > 0).astype(np.int64)
            opens[0] += bool(separator)
            opens[1:] *= 2
            openings = [
                ",\n        ",
                "\n      packed-int {\n        ",
                " },\n      packed-int {\n        ",
            ]
            yield format_rows(
                len(numbers),
                Choice.among(openings, opens),
                "{ from ",
                starts,
                ", to ",
                ends - 1,
                ", id local id ",
                numbers + position + 1,
                " }",
            )
            separator = " }"
        position += len(batch.titles)
    if first is None:
        raise BiomaskError("the input has no letters to make mask data from")
    yield encode(f"{separator}\n    }},\n    more FALSE\n  }}\n}}\n")


FORMATS: dict[str, Callable[[Results], Iterator[bytes]]] = {
    format.__name__: format for format in (bed, gff3, interval, maskinfo, summary)
}


def _ids(batch: Batch, numbers: np.ndarray, escape: Callable[[str], str]) -> Choice:
    """The id of each interval's record."""
    used, picks = np.unique(numbers, return_inverse=True)
    ids = [id_of(batch.titles[number]) for number in used.tolist()]
    if "" in ids:
        raise BiomaskError(f"{batch.source}: a record has no id to name its regions by")
    return Choice.among(map(escape, ids), picks)


def _gff_id(name: str) -> str:
    return quote(encode(name), _GFF_ID_PUNCTUATION).replace("~", "%7E")


def _maskinfo_opening(method: str, description: str) -> bytes:
    program = {"dust": 10, "seg": 20}.get(method, 100)  # BLAST's numbers; 100 is "other"
    return encode(
        f"Blast-db-mask-info ::= {{\n  algo-id 1,\n  algo-program {program},\n"
        f'  algo-options "{description}",\n  masks {{\n    masks {{'
    )
