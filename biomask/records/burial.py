"""Burial predictions for records, singly or in batches."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from Bio.SeqRecord import SeqRecord

from biomask.batches import Batch
from biomask.errors import BiomaskError, ParameterError
from biomask.exposure.chains import labels_as_text
from biomask.exposure.loading import load_model
from biomask.exposure.model import Decode, ExposureModel, Prediction
from biomask.molecule import Molecule, lone_molecule
from biomask.parallel import run_in_order
from biomask.records.annotations import (
    EXPOSURE,
    P_BURIED,
    RSA,
    float_array,
    note_method,
    note_molecule,
)
from biomask.sequences import Bytes, as_array, check_record, describe, letters_of


def annotate_exposure(
    record: SeqRecord,
    model: ExposureModel | None = None,
    *,
    decode: Decode | None = None,
    molecule: str | None = None,
) -> SeqRecord:
    """Set `exposure`, `p_buried` and, if the model gives it, `rsa`; return the record.

    The HMM labels by "viterbi" unless `decode` is "posterior".
    """
    check_record(record)
    letters = as_array(letters_of(record))
    if lone_molecule(record, letters, molecule) is not Molecule.PROTEIN and len(letters):
        raise _not_a_protein(describe(record))
    model = model_from(model)
    _store(record, predict(model, letters, decode, describe(record)), model, decode)
    return record


def model_from(model: ExposureModel | None) -> ExposureModel:
    if model is None:
        return load_model()
    if not isinstance(model, ExposureModel):
        raise TypeError(f"expected a model from biomask.load_model, not {model!r}")
    return model


def model_if_wanted(exposure: bool | ExposureModel | None) -> ExposureModel | None:
    """The meaning of an `exposure` argument: off, the default model, or that model."""
    if exposure is None or exposure is False:
        return None
    return model_from(None if exposure is True else exposure)


def _not_a_protein(subject: str) -> BiomaskError:
    return BiomaskError(
        f"{subject} is a nucleotide sequence, and exposure is predicted for proteins: translate "
        "it, analyse its CDS features, or set the molecule if it is misjudged"
    )


def proteins_only(batches: Iterable[Batch]) -> Iterator[Batch]:
    for batch in batches:
        if batch.molecule is not Molecule.PROTEIN and len(batch.sequences.letters):
            raise _not_a_protein(batch.describe())
        yield batch


def predict_batches(
    batches: Iterable[Batch], model: ExposureModel, decode: Decode | None, threads: int | None
) -> Iterator[Batch]:
    """Annotate the proteins, and yield all the records in order, in smaller batches."""

    def predict_each(batch: Batch) -> list[Prediction]:
        return [
            predict(model, letters, decode, batch.describe(number))
            for number, letters in enumerate(batch.sequences.split())
        ]

    def tasks_of(batch: Batch) -> list[Callable[[], list[Prediction]]]:
        return [partial(predict_each, batch)] if batch.molecule is Molecule.PROTEIN else []

    parts = (part for batch in batches for part in batch.split(model.residues_per_task))
    for batch, results in run_in_order(parts, tasks_of, threads):
        for predictions in results:
            for record, prediction in zip(batch.records, predictions, strict=True):
                _store(record, prediction, model, decode)
        yield batch


def predict(
    model: ExposureModel, letters: Bytes, decode: Decode | None, subject: str
) -> Prediction:
    """Predict for the protein that messages call `subject`."""
    if len(letters) > model.longest_protein:
        raise BiomaskError(
            f"{subject} has {len(letters):,} residues, past the {model.kind} model's limit of "
            f"{model.longest_protein:,}; split it, or use the hmm model"
        )
    if decode is not None and decode not in model.decodings:
        choices = " or ".join(model.decodings)
        raise ParameterError(f"the {model.kind} model decodes by {choices}, not by {decode!r}")
    return model.predict(letters, decode)


def _store(
    record: SeqRecord, prediction: Prediction, model: ExposureModel, decode: Decode | None
) -> None:
    annotations = record.letter_annotations
    annotations[EXPOSURE] = labels_as_text(prediction.buried)
    annotations[P_BURIED] = float_array(prediction.p_buried)
    if prediction.rsa is None:
        annotations.pop(RSA, None)
    else:
        annotations[RSA] = float_array(prediction.rsa)
    note_method(record, EXPOSURE, f"{model.description} decode={decode or model.decodings[0]}")
    note_molecule(record, Molecule.PROTEIN)
