"""Regions as BED, GFF3 and NCBI's intervals."""

import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote

import numpy as np

from biomask.core.batches import Batch
from biomask.core.errors import BiomaskError
from biomask.core.files import encode
from biomask.core.sequences import Sequences
from biomask.io.rows import Choice, format_rows
from biomask.masking.running import Mask

Masks = Iterable[Mask[Batch]]

_GFF_ID_PUNCTUATION = ".:^*$@!+_?-|"
_BED_HEADER = re.compile(r"#|track$|browser$")


def bed(masks: Masks) -> Iterator[bytes]:
    return map(bed_lines, masks)


def bed_lines(mask: Mask[Batch]) -> bytes:
    """A tandem repeat is named by its unit."""
    regions, names = mask.regions, list[str | Choice]()
    if "unit" in regions.attributes:
        names = ["\t", Choice.among(regions.attributes["unit"], np.arange(len(regions)))]
    return format_rows(
        len(regions), _ids(mask, _bed_id), "\t", regions.starts, "\t", regions.ends, *names, "\n"
    )


def gff3(masks: Masks) -> Iterator[bytes]:
    # No sequence-region lines: a validator refuses them for duplicate ids and empty records.
    yield b"##gff-version 3\n"
    for mask in masks:
        regions = mask.regions
        if "unit" in regions.attributes:
            rows = zip(*(values.tolist() for values in regions.attributes.values()), strict=True)
            pattern = "period={};copies={:.2f};unit={};purity={:.3f};canonical_unit={}"
            kind, notes = (
                "tandem_repeat",
                Choice.among((pattern.format(*x) for x in rows), np.arange(len(regions))),
            )
        else:
            texts, picks = mask.descriptions()
            kind, notes = (
                "low_complexity_region",
                Choice.among((f"Note={quote(encode(x), ' ')}" for x in texts), picks),
            )
        place = _ids(mask, _gff_id), f"\tbiomask\t{kind}\t", regions.starts + 1, "\t", regions.ends
        yield format_rows(len(regions), *place, "\t.\t.\t.\t", notes, "\n")


def interval(masks: Masks) -> Iterator[bytes]:
    """NCBI's format: every record's header, then its intervals with their ends included."""
    for mask in masks:
        numbers, starts, ends = mask.regions.rows.T
        headers = Sequences.join([encode(f">{title}\n") for title in mask.batch.titles])
        # A record's first interval is preceded by all the headers since the last interval.
        firsts = np.diff(numbers, prepend=-1) > 0
        bounds = headers.offsets[np.concatenate(([0, 0], numbers[firsts] + 1))]
        before = Choice(Sequences(headers.letters[: bounds[-1]], bounds), firsts.cumsum() * firsts)
        yield format_rows(len(numbers), before, starts, " - ", ends - 1, "\n")
        yield headers.letters[bounds[-1] :].tobytes()


def _ids(mask: Mask[Batch], escape: Callable[[str], str]) -> Choice:
    """The id of each region's record."""
    numbers = mask.regions.numbers
    firsts = np.diff(numbers, prepend=-1) > 0
    ids = [mask.batch.ids[number] for number in numbers[firsts].tolist()]
    if "" in ids:
        raise BiomaskError(f"{mask.batch.source}: a record has no id to name its regions by")
    return Choice.among(map(escape, ids), firsts.cumsum() - 1)


def _bed_id(name: str) -> str:
    if _BED_HEADER.match(name):
        raise BiomaskError(
            f"readers of BED would skip the id {name} as a header; write GFF3, or rename it"
        )
    return name


def _gff_id(name: str) -> str:
    return quote(encode(name), _GFF_ID_PUNCTUATION).replace("~", "%7E")
