"""Predicted tracks for records, singly or in batches."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch
from biomask.core.errors import BiomaskError
from biomask.core.evidence import lone_molecule
from biomask.core.molecule import Molecule
from biomask.core.parallel import run_in_order
from biomask.core.sequences import as_array, check_record, describe, letters_of
from biomask.prediction.loading import load_model
from biomask.prediction.model import Decode, ExposureModel, Prediction
from biomask.prediction.tracks import EXPOSURE, TRACKS
from biomask.records.annotations import note_method, note_molecule


def annotate_exposure(
    record: SeqRecord,
    model: ExposureModel | None = None,
    *,
    threshold: float | None = None,
    decode: Decode | None = None,
    molecule: str | None = None,
) -> SeqRecord:
    """Predict burial and, with a network, secondary structure, disorder and membrane segments.

    Args:
        record: A protein. Its predicted `letter_annotations` are replaced, and observed ones stay.
        model: By default `load_model("neural")`.
        threshold: The RSA, from 0 to 1, below which a residue is buried; by default the model's.
        decode: For the HMM, "viterbi" (the default) or "posterior".
        molecule: "protein", if the usual judgement is wrong.

    Returns:
        The same record.

    Examples:
        >>> sorted(biomask.annotate_exposure(prion, threshold=0.25).letter_annotations)
        ['disorder', 'exposure', 'membrane', 'p_buried', 'p_disorder', 'rsa', 'secondary_structure']
    """
    letters = as_array(letters_of(check_record(record)))
    if lone_molecule(record, letters, molecule, Molecule.PROTEIN) is not Molecule.PROTEIN:
        raise _not_a_protein(describe(record))
    model = model_from(model).at_threshold(threshold)
    _store(record, model.predict(letters, decode, describe(record)), model, decode)
    return record


def model_from(model: ExposureModel | None) -> ExposureModel:
    if model is None:
        return load_model()
    if not isinstance(model, ExposureModel):
        raise TypeError(f"expected a model from biomask.load_model, not {model!r}")
    return model


def model_if_wanted(
    exposure: bool | ExposureModel | None, threshold: float | None = None
) -> ExposureModel | None:
    """The meaning of an `exposure` argument: off, the default model, or that model."""
    if exposure is None or exposure is False:
        return None
    return model_from(None if exposure is True else exposure).at_threshold(threshold)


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
            model.predict(letters, decode, batch.describe(number))
            for number, letters in enumerate(batch.sequences.split())
        ]

    def tasks_of(batch: Batch) -> list[Callable[[], list[Prediction]]]:
        return [partial(predict_each, batch)] if batch.molecule is Molecule.PROTEIN else []

    parts = (part for batch in batches for part in batch.split(model.residues_per_task))
    for batch, results in run_in_order(parts, tasks_of, threads):
        for predictions in results:
            for record, length, prediction in zip(
                batch.records, np.diff(batch.sequences.offsets).tolist(), predictions, strict=True
            ):
                if length == len(record):  # not so if it has only a length
                    _store(record, prediction, model, decode)
        yield batch


def _store(
    record: SeqRecord, prediction: Prediction, model: ExposureModel, decode: Decode | None
) -> None:
    annotations = record.letter_annotations
    for key, track in TRACKS.items():
        if key in prediction:
            annotations[key] = track.stored(prediction[key])
        elif key in annotations:
            del annotations[key]
    note_method(record, EXPOSURE.key, f"{model.description} decode={decode or model.decodings[0]}")
    note_molecule(record, Molecule.PROTEIN)
