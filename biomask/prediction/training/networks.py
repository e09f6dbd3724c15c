"""The recipes that make the `neural` and `esm` models."""

import logging
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from biomask.core.errors import BiomaskError, ParameterError, check_range
from biomask.core.files import PathLike
from biomask.core.parallel import run_all
from biomask.prediction.chains import Chain, summarise
from biomask.prediction.metrics import score_chains
from biomask.prediction.model import ExposureModel
from biomask.prediction.network import TrackNetwork, inputs_for
from biomask.prediction.tracks import DISORDER
from biomask.prediction.training.architecture import Layers
from biomask.prediction.training.fitting import Example, calibrate, fit
from biomask.prediction.training.targets import UNRESOLVED, Layout, Targets
from biomask.version import __version__

log = logging.getLogger(__name__)

DEFAULT_BACKBONE = "facebook/esm2_t30_150M_UR50D"
_VALIDATION_SHARE = 0.08

Result = TypeVar("Result")


def train_network(
    chains: Sequence[Chain],
    threshold: float,
    threads: int | None,
    *,
    validation: Sequence[Chain] = (),
    unresolved: Sequence[Chain] = (),
    teacher: Sequence[Chain] = (),
    teacher_model: ExposureModel | None = None,
    backbone: PathLike | None = None,
    cache: PathLike | None = None,
    epochs: int = 10,
    seed: int = 0,
) -> TrackNetwork:
    """Train on whichever tracks the chains know. `biomask.train` explains the options."""
    check_range("epochs", epochs, 1, 10_000, whole=True)
    check_range("seed", seed, 0, 2**32 - 1, whole=True)
    source, folder = backbone and str(backbone), Path(cache) if cache else None
    provenance: dict[str, Any] = {"biomask": __version__, "epochs": epochs, "seed": seed}
    provenance["training"] = summarise([*chains, *unresolved])
    if not validation:
        chains, validation = _split_off_validation(chains)
    chains = [*chains, *map(_as_unresolved, unresolved)]

    def for_each(work: Callable[[Chain], Result], some: Sequence[Chain]) -> list[Result]:
        return run_all([partial(work, chain) for chain in some], threads)

    if teacher_model is None:
        layout = Layout.for_chains([*chains, *teacher], threshold)
        lessons = list(map(layout.of_chain, teacher))
    elif isinstance(teacher_model, TrackNetwork) and teacher:
        sample = replace(teacher[0], tracks=teacher_model.predict(teacher[0].letters))
        layout = Layout.for_chains([*chains, sample], threshold)
        log.info("predicting for %d proteins with the teacher", len(teacher))
        outputs = partial(teacher_model.outputs, cache=folder)
        lessons = for_each(
            lambda chain: layout.of_outputs(outputs(chain.letters), teacher_model.edges), teacher
        )
    else:
        raise ParameterError("a teacher model is a network of format 2, and needs teacher proteins")
    if teacher:
        provenance["teacher_predictions"] = summarise(teacher)

    def examples_of(some: Sequence[Chain], targets: Sequence[Targets]) -> list[Example]:
        inputs = for_each(lambda chain: inputs_for(chain.letters, source or None, folder), some)
        return list(map(Example, inputs, targets))

    if source:
        log.info("embedding %d chains with %s", len(chains), source)
    training = examples_of(*_merged(chains, list(map(layout.of_chain, chains)), teacher, lessons))
    held_out = examples_of(validation, list(map(layout.of_chain, validation)))
    graph = _fitted(layout, training, held_out, epochs, seed, threads)
    model = TrackNetwork(
        graph=graph, edges=layout.edges, backbone=source or None, threshold=threshold
    )
    predictions = for_each(lambda x: model._tracks(model.outputs(x.letters, folder)), validation)
    scores = score_chains(validation, predictions).as_dict()
    log.info("validation: %s", ", ".join(f"{k} {v:.4g}" for k, v in scores.items() if v))
    return replace(model, provenance=provenance | {"validation": scores})


def _split_off_validation(chains: Sequence[Chain]) -> tuple[list[Chain], list[Chain]]:
    """Split by a hash of the letters, so that every model holds out the same chains."""
    if len(chains) < 2:
        raise BiomaskError("a network needs at least two chains: one is held out for validation")
    ordered = sorted(chains, key=lambda chain: zlib.crc32(chain.letters.tobytes()))
    held_out = max(1, round(_VALIDATION_SHARE * len(ordered)))
    return ordered[held_out:], ordered[:held_out]


def _as_unresolved(chain: Chain) -> Chain:
    renamed = {UNRESOLVED.key if k == DISORDER.key else k: v for k, v in chain.tracks.items()}
    return replace(chain, tracks=renamed)


def _merged(
    chains: Sequence[Chain],
    targets: list[Targets],
    teacher: Sequence[Chain],
    lessons: list[Targets],
) -> tuple[list[Chain], list[Targets]]:
    """A chain that the teacher knows too gets the mean of both, or whichever is known."""
    chains, places = list(chains), {x.letters.tobytes(): n for n, x in enumerate(chains)}
    for chain, lesson in zip(teacher, lessons, strict=True):
        place = places.get(chain.letters.tobytes())
        if place is None:
            chains.append(chain)
            targets.append(lesson)
        else:
            targets[place] = (np.fmin(targets[place], lesson) + np.fmax(targets[place], lesson)) / 2
    return chains, targets


def _fitted(
    layout: Layout,
    training: list[Example],
    validation: list[Example],
    epochs: int,
    seed: int,
    threads: int | None,
) -> bytes:
    if threads:
        torch.set_num_threads(threads)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        reads_embeddings = training[0].inputs.ndim == 2
        layers = Layers(layout, training[0].inputs.shape[1] if reads_embeddings else None)
        if reads_embeddings:  # a few of ESM-2's channels dwarf the rest
            step = len(training) // 200 + 1
            sample = torch.tensor(np.concatenate([x.inputs for x in training[::step]])).float()
            layers.front.mean, layers.front.scale = sample.mean(0), 1 / (sample.std(0) + 1e-3)
        fit(layers, layout, training, validation, epochs=epochs, random=np.random.default_rng(seed))
    calibrate(layers, layout, validation)
    return layers.to_onnx()
