"""Analysing the proteins that a nucleotide record encodes, and mapping the results back."""

from collections.abc import Iterator
from typing import Any

from Bio.Data.CodonTable import TranslationError
from Bio.Seq import Seq
from Bio.SeqFeature import CompoundLocation, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from biomask.core.errors import warn
from biomask.core.sequences import check_record, describe
from biomask.masking.masker import Masker
from biomask.masking.methods.existing import NoMask
from biomask.prediction.model import Decode, ExposureModel
from biomask.records.features import (
    Label,
    Span,
    feature_order,
    first_value,
    remove_features,
    spans_by_key,
)
from biomask.records.stream import annotate

_NAMING_QUALIFIERS = ("protein_id", "locus_tag", "systematic_id", "gene", "label")
_INHERITED_QUALIFIERS = ("gene", "locus_tag")


def add_cds_features(
    record: SeqRecord,
    masker: Masker | None = None,
    *,
    exposure: bool | ExposureModel | None = False,
    segments: bool = False,
    threshold: float | None = None,
    decode: Decode | None = None,
    threads: int | None = None,
) -> SeqRecord:
    """Mask each CDS's protein, and add features over the codons of its regions.

    Args:
        record: A nucleotide. Earlier features of the same kinds are replaced. Pseudogenes are
            passed over, and so, with a warning, is a CDS that cannot be mapped.
        masker: For the proteins; by default SEG.
        exposure: `True` or a model, to map buried runs too.
        segments: With `exposure`, also helices, strands, disorder and membrane segments.
        threshold: The RSA, from 0 to 1, below which a residue is buried; by default the model's.
        decode: For the HMM, "viterbi" (the default) or "posterior".
        threads: By default all usable cores.

    Returns:
        The same record.

    Examples:
        >>> gene = SeqRecord(Seq("ATG" + "CAG" * 20), "gene")
        >>> gene.features.append(SeqFeature(SimpleLocation(0, 63, 1), "CDS"))
        >>> print(biomask.add_cds_features(gene).features[1].location)
        [3:63](+)
    """
    genes = list(genes_of(check_record(record)))
    proteins = annotate(
        (protein for _, protein in genes),
        masker and for_proteins(masker),
        exposure=exposure,
        threshold=threshold,
        decode=decode,
        molecule="protein",
        threads=threads,
    )
    replaced, features = set[str](), list[SeqFeature]()
    for (cds, _), protein in zip(genes, proteins, strict=True):
        for _, kinds, spans in spans_by_key(protein, segments, is_protein=True):
            replaced.update(f"{kind} in protein" for kind in kinds)
            features += _mapped_features(cds, protein, spans)
    remove_features(record, replaced)
    record.features = sorted([*record.features, *features], key=feature_order)
    return record


def for_proteins(masker: Masker) -> Masker:
    """Without the parts that speak of the genome's own letters."""
    return masker.with_parts(lambda part: NoMask() if part.ids or part.reads_case else part)


def codons_of(cds: SeqFeature, start: int, end: int) -> list[SimpleLocation]:
    """Where these residues' codons lie; nowhere if all are in another record."""
    parts = _stretch(cds.location, _frame(cds) + 3 * start, _frame(cds) + 3 * end)
    return [] if all(part.ref for part in parts) else parts


def genes_of(record: SeqRecord) -> Iterator[tuple[SeqFeature, SeqRecord]]:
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


def _mapped_features(
    cds: SeqFeature, protein: SeqRecord, spans: list[Span]
) -> Iterator[SeqFeature]:
    for start, end, label in spans:
        if not (parts := codons_of(cds, start, end)):
            continue
        kind, *details = label.note.split("; ", 1)
        note = "; ".join(
            [f"{kind} in protein", f"{protein.id} residues {start + 1}-{end}", *details]
        )
        feature = Label(note).feature(CompoundLocation(parts) if len(parts) > 1 else parts[0])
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
