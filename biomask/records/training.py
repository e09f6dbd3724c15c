"""Training and evaluating models on records."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import batches_of, entry_of
from biomask.core.errors import (
    BiomaskError,
    ParameterError,
    check_range,
    needs_extra,
    prefixing_errors,
)
from biomask.core.gaps import Gaps
from biomask.core.molecule import Molecule
from biomask.core.parallel import run_all
from biomask.core.sequences import as_array, describe, each_record, letters_of
from biomask.prediction.chains import Chain, pooled, threshold_of
from biomask.prediction.hmm import HiddenMarkovModel
from biomask.prediction.loading import load_model
from biomask.prediction.metrics import Scores, score_chains
from biomask.prediction.model import Decode, ExposureModel
from biomask.prediction.tracks import EXPOSURE, P_BURIED, RSA, TRACKS
from biomask.prediction.training.hmm import baum_welch, train_by_counting
from biomask.records.annotations import segment_breaks
from biomask.records.predicting import model_from, proteins_only

_TOO_MANY_FOR_LUCK = 100  # residues, all right


def train(
    records: Iterable[SeqRecord],
    kind: str = "hmm",
    *,
    threshold: float | None = None,
    unlabelled: bool = False,
    start: ExposureModel | None = None,
    threads: int | None = None,
    **options: Any,
) -> ExposureModel:
    """Train a model. Progress goes to the `biomask` logger.

    Args:
        records: Proteins with observed tracks. A network learns whichever each one has.
        kind: "hmm", "neural" or "esm".
        threshold: The RSA, from 0 to 1, below which a residue is buried. It redraws the labels
            where RSA is known; by default it is found from them.
        unlabelled: Refine an HMM on letters alone, by Baum-Welch.
        start: The HMM to refine; by default the packaged one.
        threads: By default all usable cores.
        **options: For the HMM, `pseudocount`, or with `unlabelled`, `rounds`. For a network,
            `epochs`; `seed`; `validation`, records to hold out instead of 8% of the others;
            `unresolved`, records whose disorder marks missing coordinates, a side task; `teacher`,
            records with another model's predictions, or bare proteins for the network
            `teacher_model` to predict; `cache`, a folder for ESM-2's embeddings; and for "esm",
            `backbone`.

    Returns:
        The model.

    Examples:
        >>> biomask.train(biomask.io.parse("data/chains.paired.txt")).kind
        'hmm'
    """
    options = {name: value for name, value in options.items() if value is not None}
    if unlabelled:
        if kind != "hmm" or threshold is not None:
            raise ParameterError("unlabelled training is for the hmm, with no threshold")
        _check_options(baum_welch, options, "unlabelled")
        start = start or load_model("hmm")
        if not isinstance(start, HiddenMarkovModel):
            raise ParameterError(f"unlabelled training starts from an hmm model, not {start.kind}")
        return baum_welch(_bare_chains(records), start, **options)
    if start is not None:
        raise ParameterError("a starting model is for unlabelled training")
    if threshold is not None:
        check_range("threshold", threshold, 0, 1)
    recipe = _recipe(kind, options, threads)
    chains = _observed_chains(records)
    if threshold is None:
        threshold = threshold_of(chains)
    for name in {"validation", "unresolved"} & options.keys():
        options[name] = [x.at_threshold(threshold) for x in _observed_chains(options[name])]
    if "teacher" in options:
        read = _bare_chains if "teacher_model" in options else _predicted_chains
        options["teacher"] = read(options["teacher"])
    return recipe([chain.at_threshold(threshold) for chain in chains], threshold, **options)


def evaluate(
    model: ExposureModel | None,
    records: Iterable[SeqRecord],
    *,
    threshold: float | None = None,
    decode: Decode | None = None,
    threads: int | None = None,
) -> Scores:
    """Score a model on the standard amino acids of labelled proteins.

    Args:
        model: `None` is the default model.
        records: Proteins with observed tracks. Each is scored on those that it has.
        threshold: The RSA, from 0 to 1, at which labels are drawn where RSA is known; by default
            the model's.
        decode: For the HMM, "viterbi" (the default) or "posterior".
        threads: By default all usable cores.

    Returns:
        The scores, pooled over residues.

    Examples:
        >>> biomask.evaluate(None, biomask.label("data/1A7G.cif")).residues
        82
    """
    model = model_from(model).at_threshold(threshold)
    chains = [chain.at_threshold(model.threshold) for chain in _observed_chains(records)]
    tasks = [partial(model.predict, x.letters, decode, f"record {x.id}") for x in chains]
    scores = score_chains(chains, run_all(tasks, threads))
    if not scores.residues:
        raise BiomaskError(
            f"the input has none of the tracks that this {model.kind} model predicts"
        )
    # Pairs without ids have nowhere to say that they are predictions.
    is_perfect = scores.mcc == 1 and scores.residues >= _TOO_MANY_FOR_LUCK
    if is_perfect and np.isnan(pooled(chains, RSA)).all():
        raise BiomaskError("these labels are the model's own predictions, not observations")
    return scores


def _recipe(
    kind: str, options: dict[str, Any], threads: int | None
) -> Callable[..., ExposureModel]:
    if kind == "hmm":
        _check_options(train_by_counting, options, kind)
        return train_by_counting
    if kind not in ("neural", "esm"):
        raise ParameterError(f"kind must be hmm, neural or esm, not {kind!r}")
    with needs_extra("train", f"training the {kind} model"):
        from biomask.prediction.training.networks import DEFAULT_BACKBONE, train_network
    _check_options(train_network, options, kind)
    if kind == "esm":
        options.setdefault("backbone", DEFAULT_BACKBONE)
    elif "backbone" in options:
        raise ParameterError("a backbone is for the esm kind")
    return partial(train_network, threads=threads)


def _check_options(recipe: Callable[..., Any], options: Iterable[str], training: str) -> None:
    parameters = inspect.signature(recipe).parameters.values()
    known = [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
    for option in options:
        if option not in known:
            raise ParameterError(f"{training} training takes {', '.join(known)}, not {option}")


def _bare_chains(records: Iterable[SeqRecord]) -> list[Chain]:
    entries = map(entry_of, each_record(records))
    batches = proteins_only(batches_of(entries, if_unclear=Molecule.PROTEIN))
    return [chain_of(record, {}) for batch in batches for record in batch.records if len(record)]


def _observed_chains(records: Iterable[SeqRecord]) -> list[Chain]:
    keys = {key: track.observed_key for key, track in TRACKS.items()}
    chains = [chain_of(record, keys) for record in filter(len, each_record(records))]
    for chain in chains:
        if not chain.tracks:
            raise BiomaskError(
                f"record {chain.id} has no {EXPOSURE.observed_key} or other observed track; this "
                "needs labels from structures, not predictions"
            )
    if not any(np.isfinite(x[TRACKS[key]]).any() for x in chains for key in x.tracks):
        raise BiomaskError("the input holds no labelled amino acids")
    return chains


def _predicted_chains(records: Iterable[SeqRecord]) -> list[Chain]:
    chains = [chain_of(record, {key: key for key in TRACKS}) for record in filter(len, records)]
    for chain in chains:
        if P_BURIED.key not in chain.tracks:
            raise BiomaskError(f"record {chain.id} has no p_buried; give predictions, in TSV")
    return chains


def chain_of(record: SeqRecord, keys: Mapping[str, str]) -> Chain:
    """Without its gaps. `keys` has the letter annotation that holds each track."""
    letters, annotations = as_array(letters_of(record)), record.letter_annotations
    gaps = Gaps.of(letters)
    follows_previous = np.arange(len(letters) - len(gaps.columns) + 1) > 0
    follows_previous[gaps.letters_before(np.array(segment_breaks(record), np.int64))] = False
    with prefixing_errors(describe(record)):
        tracks = {
            key: np.delete(TRACKS[key].values(annotations[stored]), gaps.columns)
            for key, stored in keys.items()
            if stored in annotations
        }
    return Chain(str(record.id), gaps.removed_from(letters), tracks, follows_previous[:-1])
