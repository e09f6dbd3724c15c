"""The recipes that make the `neural` and `esm` models."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from biomask.errors import BiomaskError, check_range, needs_extra
from biomask.exposure.architecture import Network
from biomask.exposure.chains import Chain, summarise
from biomask.exposure.fitting import Example, calibrate, example_of, fit, split_off_validation
from biomask.exposure.network import NetworkModel
from biomask.files import PathLike
from biomask.version import __version__

log = logging.getLogger(__name__)

DEFAULT_BACKBONE = "facebook/esm2_t30_150M_UR50D"
_FEWEST_CHAINS = 2


def train_neural(
    chains: Sequence[Chain],
    threshold: float,
    *,
    teacher: Sequence[Chain] = (),
    epochs: int = 14,
    seed: int = 0,
) -> NetworkModel:
    """Train the single-sequence network.

    `teacher` holds a better model's predictions for other proteins, which it learns from too.
    """
    training, validation, taught = (
        [example_of(chain, chain.codes) for chain in part]
        for part in (*_split(chains, epochs, seed), teacher)
    )
    provenance = {"training": summarise(chains)}
    if teacher:
        provenance["teacher_predictions"] = summarise(teacher)
    return _train([*training, *taught], validation, epochs, seed, threshold, provenance)


def train_esm(
    chains: Sequence[Chain],
    threshold: float,
    *,
    backbone: PathLike = DEFAULT_BACKBONE,
    cache: PathLike | None = None,
    epochs: int = 10,
    seed: int = 0,
) -> NetworkModel:
    """Train a head on a frozen ESM-2. `cache` is a folder that keeps embeddings between runs."""
    parts = _split(chains, epochs, seed)
    with needs_extra("esm", "training an esm model"):
        from biomask.exposure.backbone import load_backbone
    esm = load_backbone(str(backbone))
    log.info("embedding %d chains with %s", len(chains), backbone)
    embed = partial(esm.embed_cached, folder=Path(cache)) if cache else esm.embed
    training, validation = ([example_of(x, embed(x.letters)) for x in part] for part in parts)
    provenance = {"training": summarise(chains)}
    return _train(training, validation, epochs, seed, threshold, provenance, str(backbone))


def _split(chains: Sequence[Chain], epochs: int, seed: int) -> tuple[list[Chain], list[Chain]]:
    check_range("epochs", epochs, 1, 10_000, whole=True)
    check_range("seed", seed, 0, 2**32 - 1, whole=True)
    if len(chains) < _FEWEST_CHAINS:
        raise BiomaskError("a network needs at least two chains: one is held out for validation")
    return split_off_validation(chains)


def _train(
    training: list[Example],
    validation: list[Example],
    epochs: int,
    seed: int,
    threshold: float,
    provenance: dict[str, Any],
    backbone: str | None = None,
) -> NetworkModel:
    random = np.random.default_rng(seed)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = Network(validation[0].inputs.shape[1] if backbone else None)
        rate = 2e-3 if backbone else 3e-3
        fit(network, training, validation, epochs=epochs, learning_rate=rate, random=random)
    cut, scores = calibrate(network, validation)
    log.info("validation MCC %.3f, calling buried above p = %.2f", scores["mcc"], cut)
    return NetworkModel(
        graph=network.to_onnx(gives_rsa=any(np.isfinite(x.rsa).any() for x in training)),
        cut=cut,
        backbone=backbone,
        threshold=threshold,
        provenance={
            "biomask": __version__,
            **provenance,
            "epochs": epochs,
            "seed": seed,
            "validation": scores,
        },
    )
