"""Annotating many records: lazily, in batches, on threads."""

from collections.abc import Iterable, Iterator

from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch, batches_of, entry_of
from biomask.core.molecule import Molecule, named_molecule
from biomask.core.parallel import thread_count
from biomask.core.sequences import check_record, each_record
from biomask.masking.masker import Masker
from biomask.masking.running import Mask, UnmatchedIds, mask_batches, masker_from
from biomask.prediction.model import Decode, ExposureModel
from biomask.records.predicting import model_if_wanted, predict_batches
from biomask.records.stored_masks import store_mask


def annotate(
    records: Iterable[SeqRecord],
    masker: Masker | None = None,
    *,
    exposure: bool | ExposureModel | None = False,
    threshold: float | None = None,
    decode: Decode | None = None,
    molecule: str | None = None,
    threads: int | None = None,
) -> Iterator[SeqRecord]:
    """Give every record `low_complexity`, and perhaps the proteins their predicted tracks.

    Args:
        records: They are changed in place. One that could be either kind follows its neighbours.
        masker: By default SEG for a protein and DUST for a nucleotide.
        exposure: `True` or a model, to add what `annotate_exposure` gives.
        threshold: The RSA, from 0 to 1, below which a residue is buried; by default the model's.
        decode: For the HMM, "viterbi" (the default) or "posterior".
        molecule: "dna" or "protein", if the usual judgement is wrong.
        threads: By default all usable cores.

    Returns:
        The same records, lazily and in order.

    Examples:
        >>> [sum(x.letter_annotations["low_complexity"]) for x in biomask.annotate([prion])]
        [98]
    """
    model, threads = model_if_wanted(exposure, threshold), thread_count(threads)
    masks = masks_of(records, masker_from(masker), named_molecule(molecule), threads)
    return (x for batch in annotate_batches(masks, model, decode, threads) for x in batch.records)


def masks_of(
    records: Iterable[SeqRecord], masker: Masker, molecule: Molecule | None, threads: int | None
) -> Iterator[Mask[Batch]]:
    entries = (entry_of(check_record(record)) for record in each_record(records))
    unmatched = UnmatchedIds(masker)
    for mask in mask_batches(batches_of(entries, molecule, "", masker.only_for), masker, threads):
        unmatched.see(mask.batch)
        yield mask
    unmatched.report()


def annotate_batches(
    masks: Iterable[Mask[Batch]],
    model: ExposureModel | None,
    decode: Decode | None,
    threads: int | None,
) -> Iterator[Batch]:
    def stored() -> Iterator[Batch]:
        for mask in masks:
            store_mask(mask)
            yield mask.batch

    return stored() if model is None else predict_batches(stored(), model, decode, threads)
