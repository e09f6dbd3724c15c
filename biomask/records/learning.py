"""Training and evaluating exposure models on records."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from Bio.SeqRecord import SeqRecord
from numpy.typing import NDArray

from biomask.batches import batches_of, entry_of
from biomask.errors import BiomaskError, ParameterError, check_range, needs_extra
from biomask.exposure.chains import BURIED, EXPOSED, UNKNOWN, Chain, threshold_of
from biomask.exposure.hmm import HiddenMarkovModel
from biomask.exposure.hmm_training import baum_welch, train_by_counting
from biomask.exposure.loading import load_model
from biomask.exposure.metrics import Scores, score_chains
from biomask.exposure.model import Decode, ExposureModel
from biomask.parallel import run_all
from biomask.records import annotations as keys
from biomask.records.burial import model_from, predict, proteins_only
from biomask.records.stream import each_record
from biomask.sequences import as_array, describe, letters_of


def train(
    records: Iterable[SeqRecord],
    kind: str = "hmm",
    *,
    threshold: float | None = None,
    unlabelled: bool = False,
    start: ExposureModel | None = None,
    teacher: Iterable[SeqRecord] | None = None,
    **options: Any,
) -> ExposureModel:
    """Train an "hmm", "neural" or "esm" model on records with `observed_exposure`.

    `threshold` redraws the labels from `observed_rsa` where that is known. With `unlabelled`,
    Baum-Welch refines the HMM `start` on letters alone. `teacher` holds records with another
    model's predictions, from which the neural model also learns. The other options are:

    - hmm: `pseudocount`, or with `unlabelled`, `rounds`
    - neural: `epochs`, `seed`
    - esm: `epochs`, `seed`, `backbone`, `cache`
    """
    if unlabelled:
        if kind != "hmm" or threshold is not None or teacher is not None:
            raise ParameterError("unlabelled training is for the hmm, with no threshold or teacher")
        return _refine(records, load_model("hmm") if start is None else start, options)
    if start is not None:
        raise ParameterError("a starting model is for unlabelled training")
    if threshold is not None:
        check_range("threshold", threshold, 0, 1)
    recipe = _recipe(kind)
    _check_options(recipe, [*options, *(["teacher"] if teacher is not None else [])], kind)
    chains = _observed_chains(records)
    if threshold is None:
        threshold = threshold_of(chains)
    else:
        chains = [chain.at_threshold(threshold) for chain in chains]
    if teacher is not None:
        options["teacher"] = [_predicted_chain(record) for record in teacher if len(record)]
    return recipe(chains, threshold, **options)


def evaluate(
    model: ExposureModel | None,
    records: Iterable[SeqRecord],
    *,
    decode: Decode | None = None,
    threads: int | None = None,
) -> Scores:
    """Score `model` on the standard amino acids of records with `observed_exposure`.

    Where `observed_rsa` is known, labels are drawn at the model's own threshold.
    """
    model = model_from(model)
    chains = [chain.at_threshold(model.threshold) for chain in _observed_chains(records)]
    tasks = [partial(predict, model, c.letters, decode, f"record {c.id}") for c in chains]
    return score_chains(chains, run_all(tasks, threads))


def _recipe(kind: str) -> Callable[..., ExposureModel]:
    if kind == "hmm":
        return train_by_counting
    if kind not in ("neural", "esm"):
        raise ParameterError(f"kind must be hmm, neural or esm, not {kind!r}")
    with needs_extra("train", f"training the {kind} model"):
        import onnx  # noqa: F401  (the export needs it, and should not fail after the training)

        from biomask.exposure.network_training import train_esm, train_neural
    return train_neural if kind == "neural" else train_esm


def _check_options(recipe: Callable[..., Any], options: Iterable[str], training: str) -> None:
    parameters = inspect.signature(recipe).parameters.values()
    known = [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
    for option in options:
        if option not in known:
            raise ParameterError(f"{training} training takes {', '.join(known)}, not {option}")


def _refine(
    records: Iterable[SeqRecord], start: ExposureModel, options: dict[str, Any]
) -> ExposureModel:
    _check_options(baum_welch, options, "unlabelled")
    if not isinstance(start, HiddenMarkovModel):
        raise ParameterError(f"unlabelled training starts from an hmm model, not {start.kind}")
    batches = proteins_only(batches_of(map(entry_of, each_record(records))))
    chains = [_chain(record, None, None) for batch in batches for record in batch.records]
    return baum_welch(chains, start, **options)


def _observed_chains(records: Iterable[SeqRecord]) -> list[Chain]:
    chains = []
    for record in filter(len, each_record(records)):
        labels = "".join(
            _required(record, keys.OBSERVED_EXPOSURE, "labels from structures, not predictions")
        )
        if unknown := labels.strip(BURIED + EXPOSED):
            raise BiomaskError(f"{describe(record)} has the unknown label {unknown[0]!r}")
        buried = as_array(labels.encode()) == ord(BURIED)
        chains.append(_chain(record, buried, record.letter_annotations.get(keys.OBSERVED_RSA)))
    if not any((chain.codes != UNKNOWN).any() for chain in chains):
        raise BiomaskError("the input holds no labelled amino acids")
    return chains


def _predicted_chain(record: SeqRecord) -> Chain:
    p_buried = _required(record, keys.P_BURIED, "a model's predictions, in TSV")
    return _chain(record, p_buried, record.letter_annotations.get(keys.RSA))


def _required(record: SeqRecord, key: str, source: str) -> Any:
    if key not in record.letter_annotations:
        raise BiomaskError(f"{describe(record)} has no {key}; this needs {source}")
    return record.letter_annotations[key]


def _chain(record: SeqRecord, buried: Any, rsa: Any) -> Chain:
    def per_residue(values: Any) -> NDArray[np.float32]:
        return np.full(len(record), np.nan if values is None else values, np.float32)

    follows_previous = np.arange(len(record)) > 0
    follows_previous[keys.segment_breaks(record)] = False
    return Chain(
        str(record.id),
        as_array(letters_of(record)),
        per_residue(buried),
        per_residue(rsa),
        follows_previous,
        "".join(record.letter_annotations.get(keys.SECONDARY_STRUCTURE, "")),
    )
