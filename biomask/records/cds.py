"""Analysing the proteins that a nucleotide record encodes, and mapping the results back."""

from collections.abc import Iterator
from typing import Any

from Bio.Data.CodonTable import TranslationError
from Bio.Seq import Seq
from Bio.SeqFeature import CompoundLocation, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from biomask.errors import warn
from biomask.exposure.model import Decode, ExposureModel
from biomask.masking.masker import Masker
from biomask.records.annotations import EXPOSURE, LOW_COMPLEXITY
from biomask.records.features import KINDS, first_value, new_feature, regions_of, replace_features
from biomask.records.stream import annotate
from biomask.sequences import check_record, describe

_NAMING_QUALIFIERS = ("protein_id", "locus_tag", "systematic_id", "gene", "label")
_INHERITED_QUALIFIERS = ("gene", "locus_tag")


def add_cds_features(
    record: SeqRecord,
    masker: Masker | None = None,
    *,
    exposure: bool | ExposureModel | None = False,
    decode: Decode | None = None,
    threads: int | None = None,
) -> SeqRecord:
    """Mask each CDS's protein, and add features over the codons of its regions.

    With `exposure`, buried runs are mapped too. Earlier features of these kinds are replaced.
    Pseudogenes are passed over, and so, with a warning, is a CDS that cannot be mapped.
    """
    genes = list(_genes(check_record(record)))
    proteins = annotate(
        (protein for _, protein in genes),
        masker,
        exposure=exposure,
        decode=decode,
        molecule="protein",
        threads=threads,
    )
    keys = [LOW_COMPLEXITY, EXPOSURE] if exposure else [LOW_COMPLEXITY]
    found: dict[str, list[SeqFeature]] = {key: [] for key in keys}
    for (cds, _), protein in zip(genes, proteins, strict=True):
        for key in keys:
            found[key] += _mapped_features(cds, protein, key)
    for key in keys:
        replace_features(record, f"{KINDS[key]} in protein", found[key])
    return record


def _genes(record: SeqRecord) -> Iterator[tuple[SeqFeature, SeqRecord]]:
    for cds in record.features:
        if cds.type != "CDS" or cds.qualifiers.keys() & {"pseudo", "pseudogene"}:
            continue
        name = first_value(cds, *_NAMING_QUALIFIERS) or "unnamed"
        try:
            yield cds, SeqRecord(Seq(_protein_of(cds, record)), name)
        except (ValueError, KeyError, TranslationError) as error:
            warn(f"{describe(record)}: CDS {name} is passed over: {error}")


def _protein_of(cds: SeqFeature, record: SeqRecord) -> str:
    if cds.location is None:
        raise ValueError("Biopython could not read its location")
    codons = (len(cds.location) - _frame(cds)) // 3
    if translation := "".join(first_value(cds, "translation").split()).removesuffix("*"):
        # Allow for a stop codon, or for a last residue read from two bases.
        if abs(len(translation) - codons) > 1:
            raise ValueError(f"its {codons} codons do not match its {len(translation)} residues")
        return translation
    bases = cds.extract(record.seq)[_frame(cds) :][: 3 * codons]
    return str(bases.translate(first_value(cds, "transl_table") or "1")).removesuffix("*")


def _frame(cds: SeqFeature) -> int:
    codon_start = first_value(cds, "codon_start") or "1"
    if codon_start not in ("1", "2", "3"):
        raise ValueError(f"its codon_start is {codon_start}")
    return int(codon_start) - 1


def _mapped_features(cds: SeqFeature, protein: SeqRecord, key: str) -> Iterator[SeqFeature]:
    frame = _frame(cds)
    for start, end, details in regions_of(protein, key):
        parts = _stretch(cds.location, frame + 3 * start, frame + 3 * end)
        if not parts or all(part.ref for part in parts):  # its codons lie in another record
            continue
        feature = new_feature(
            CompoundLocation(parts) if len(parts) > 1 else parts[0],
            f"{KINDS[key]} in protein; {protein.id} residues {start + 1}-{end}{details}",
        )
        for qualifier in _INHERITED_QUALIFIERS:
            if value := first_value(cds, qualifier):
                feature.qualifiers[qualifier] = [value]
        yield feature


def _stretch(location: Any, start: int, end: int) -> list[SimpleLocation]:
    """Where bases `start` to `end` of the spliced CDS lie. Its parts are in reading order."""
    parts = []
    for part in location.parts:
        first, stop = max(start, 0), min(end, len(part))
        if first < stop:
            if part.strand == -1:
                first, stop = len(part) - stop, len(part) - first
            origin = int(part.start)
            parts.append(SimpleLocation(origin + first, origin + stop, part.strand, part.ref))
        start, end = start - len(part), end - len(part)
    return parts
