"""Annotating many records: lazily, in batches, on threads."""

from collections.abc import Iterable, Iterator

from Bio.SeqRecord import SeqRecord

from biomask.batches import Batch, batches_of, entry_of
from biomask.exposure.model import Decode, ExposureModel
from biomask.masking.intervals import flags_of
from biomask.masking.masker import Masker
from biomask.masking.selection import Maskers, mask_batches, maskers_from
from biomask.molecule import named_molecule
from biomask.parallel import thread_count
from biomask.records.burial import model_if_wanted, predict_batches
from biomask.records.complexity import store_mask
from biomask.sequences import Sequences, check_record


def annotate(
    records: Iterable[SeqRecord],
    masker: Masker | None = None,
    *,
    exposure: bool | ExposureModel | None = False,
    decode: Decode | None = None,
    molecule: str | None = None,
    threads: int | None = None,
) -> Iterator[SeqRecord]:
    """Annotate each record in place and yield it, in order.

    Every record gets `low_complexity`. With `exposure`, `True` or a model, the proteins also get
    what `annotate_exposure` gives. A record that could be either kind follows its neighbours.
    """
    entries = (entry_of(check_record(record)) for record in each_record(records))
    batches = batches_of(entries, named_molecule(molecule))
    model = model_if_wanted(exposure)
    done = annotate_batches(batches, maskers_from(masker), model, decode, thread_count(threads))
    return (record for batch in done for record in batch.records)


def each_record(records: Iterable[SeqRecord] | SeqRecord) -> Iterable[SeqRecord]:
    """Take a lone record as a list of one, as SeqIO does, and not as its letters."""
    return [records] if isinstance(records, SeqRecord) else records


def annotate_batches(
    batches: Iterable[Batch],
    maskers: Maskers,
    model: ExposureModel | None,
    decode: Decode | None,
    threads: int | None,
) -> Iterator[Batch]:
    masked = _store_masks(batches, maskers, threads)
    return masked if model is None else predict_batches(masked, model, decode, threads)


def _store_masks(
    batches: Iterable[Batch], maskers: Maskers, threads: int | None
) -> Iterator[Batch]:
    for batch, masker, intervals in mask_batches(batches, maskers, threads):
        offsets = batch.sequences.offsets
        flags = Sequences(flags_of(intervals, offsets), offsets).split()
        for record, record_flags in zip(batch.records, flags, strict=True):
            if len(record_flags) == len(record):  # not so for a record without letters
                store_mask(record, record_flags, masker, batch.molecule)
        yield batch
