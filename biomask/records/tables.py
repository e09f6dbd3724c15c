"""Results as columns, for the table writers and for pandas."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from Bio.SeqRecord import SeqRecord
from numpy.typing import NDArray

from biomask.core.batches import Batch
from biomask.core.molecule import Molecule, named_molecule
from biomask.core.regions import NO_REGIONS
from biomask.core.sequences import Sequences
from biomask.masking.choosing import for_genome_and_proteins
from biomask.masking.composition import composition
from biomask.masking.masker import Masker
from biomask.masking.repeats import TandemRepeats
from biomask.masking.running import Mask, masker_from
from biomask.records.cds import codons_of, for_proteins, genes_of
from biomask.records.stream import masks_of

Columns: TypeAlias = dict[str, NDArray[Any]]

_GENE_COLUMNS = ("gene", "strand", "protein_start", "protein_end")
_REPEAT_COLUMNS = ("period", "copies", "unit", "purity", "canonical_unit")


def region_table(
    records: Iterable[SeqRecord],
    masker: Masker | None = None,
    *,
    sequence: bool = False,
    cds: bool = False,
    molecule: str | None = None,
    threads: int | None = None,
) -> Columns:
    """Describe each masked region, as `biomask regions --format tsv` does.

    Args:
        records: One record or many.
        masker: By default SEG for a protein and DUST for a nucleotide.
        sequence: Add each region's letters.
        cds: Add the regions of each CDS's protein, with their gene and their place in it.
        molecule: "dna" or "protein", if the usual judgement is wrong.
        threads: By default all usable cores.

    Returns:
        An array for each column, which `pandas.DataFrame` takes. Positions count from 1 and
        include the end.

    Examples:
        >>> table = biomask.region_table(prion)
        >>> table["start"].tolist(), table["letters"].tolist()
        ([50, 113, 188, 237], ['G', 'AG', 'TE', 'ILF'])
    """
    masker = for_genome_and_proteins(masker_from(masker)) if cds else masker_from(masker)
    masks = masks_of(records, masker, named_molecule(molecule), threads)
    for_genes = masker if cds else None
    parts = [region_columns(mask, sequence, for_genes, threads) for mask in masks]
    return stacked([*parts, region_columns(no_mask(masker), sequence, for_genes, threads)])


def no_mask(masker: Masker) -> Mask[Batch]:
    """Of no records. Its columns name a table's."""
    return Mask(Batch((), Sequences.join([]), Molecule.PROTEIN), masker, NO_REGIONS, ())


def region_columns(
    mask: Mask[Batch], sequence: bool, for_genes: Masker | None = None, threads: int | None = None
) -> Columns:
    batch, regions = mask.batch, mask.regions
    columns = {"id": np.array(batch.ids, object)[regions.numbers], "start": regions.starts + 1}
    columns["end"] = regions.ends
    if isinstance(mask.masker, TandemRepeats):
        columns |= {name: regions.attributes.get(name, regions.ends) for name in _REPEAT_COLUMNS}
    else:
        names, picks = mask.names()
        columns |= {"length": batch.lengths_of(regions), "method": np.array(names, object)[picks]}
        columns |= composition(batch, regions)
    if for_genes:
        columns |= {name: np.full(len(regions), None) for name in _GENE_COLUMNS}
    if sequence:
        letters, spans = (
            batch.sequences.letters.data,
            regions.rows[:, 1:] + batch.sequences.offsets[regions.rows[:, :1]],
        )
        columns["sequence"] = np.array(
            [str(letters[a:b], "ascii") for a, b in spans.tolist()], object
        )
    if not for_genes or batch.molecule is Molecule.PROTEIN:
        return columns
    parts, numbers = [columns], [regions.numbers]
    for number, record in enumerate(batch.records):
        for part in _in_genes(record, for_proteins(for_genes), sequence, threads):
            parts.append(part)
            numbers.append(np.full(len(part["id"]), number))
    columns = stacked(parts)
    order = np.lexsort((columns["start"], np.concatenate(numbers)))
    return {name: values[order] for name, values in columns.items()}


def stacked(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _in_genes(
    record: SeqRecord, masker: Masker, sequence: bool, threads: int | None
) -> Iterator[Columns]:
    """A protein's region spans its codons, and any introns between them."""
    genes, done = list(genes_of(record)), 0
    for mask in masks_of((protein for _, protein in genes), masker, Molecule.PROTEIN, threads):
        columns = region_columns(mask, sequence)
        codons = [
            codons_of(genes[done + n][0], start, end)
            for n, start, end in mask.regions.rows.tolist()
        ]
        done += len(mask.batch)
        codons = [[part for part in parts if not part.ref] for parts in codons]
        columns = {
            name: values[np.array(list(map(bool, codons)), bool)]
            for name, values in columns.items()
        }
        codons = list(filter(None, codons))
        yield columns | {
            "id": np.full(len(codons), record.id, object),
            "start": np.array([min(int(x.start) for x in parts) + 1 for parts in codons], np.int64),
            "end": np.array([max(int(x.end) for x in parts) for parts in codons], np.int64),
            "gene": columns["id"],
            "strand": np.array(["-" if parts[0].strand == -1 else "+" for parts in codons], object),
            "protein_start": columns["start"].astype(object),
            "protein_end": columns["end"].astype(object),
        }
