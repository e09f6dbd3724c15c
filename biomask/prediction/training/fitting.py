"""Gradient descent for the network: batches, loss, the choice of epoch, and calibration."""

import copy
import logging
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from biomask.prediction.tracks import RSA
from biomask.prediction.training.architecture import Layers, probabilities
from biomask.prediction.training.device import best_device, fast_arithmetic
from biomask.prediction.training.targets import UNRESOLVED, Layout, Targets

log = logging.getLogger(__name__)

# PyTorch compiles CPU code for each batch shape, and by default keeps too few for one epoch.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32768")

_BATCH_RESIDUES = 6000
_FEWEST_STEPS = 20  # in an epoch
_LOSS_WEIGHTS = {RSA.key: 0.3, UNRESOLVED.key: 0.3}  # RSA's applies to each of its edges
_TINY = 1e-6


class Example(NamedTuple):
    inputs: NDArray[Any]
    targets: Targets


def fit(
    layers: Layers,
    layout: Layout,
    training: Sequence[Example],
    validation: Sequence[Example],
    *,
    epochs: int,
    random: np.random.Generator,
) -> None:
    """Train in place, ending on the averaged weights of the best epoch on `validation`."""
    layers.to(best_device())
    steps_per_epoch = len(_group_by_length(training, random))
    steps = epochs * steps_per_epoch
    optimisers = _optimisers(layers)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (0.02 * steps), 1 - step / steps)
        )
        for optimiser in optimisers
    ]
    memory = min(300, steps_per_epoch)
    averaged = AveragedModel(
        layers, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / memory), use_buffers=True
    )
    best_loss, best_weights = np.inf, layers.state_dict()
    for epoch in range(1, epochs + 1):
        layers.train()
        for inputs, targets in _batches(training, random):
            with fast_arithmetic():
                logits = layers(inputs)
            layers.zero_grad()
            torch.autograd.backward(sum(_losses(logits, layout.split(targets)).values()))  # type: ignore[arg-type]
            torch.nn.utils.clip_grad_norm_(layers.parameters(), 1.0)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
            averaged.update_parameters(layers)
        losses = _losses(*_predict(averaged.module, layout, validation))
        loss = float(sum(losses.values()))
        parts = ", ".join(f"{key} {value:.4f}" for key, value in losses.items())
        log.info("epoch %d of %d: validation loss %.4f (%s)", epoch, epochs, loss, parts)
        if loss < best_loss:
            best_loss, best_weights = loss, copy.deepcopy(averaged.module.state_dict())
    layers.load_state_dict(best_weights)
    layers.cpu()


def calibrate(layers: Layers, layout: Layout, validation: Sequence[Example]) -> None:
    """Give each track the temperature at which its probabilities best match `validation`."""
    logits, targets = _predict(layers, layout, validation)
    scales = sorted(np.linspace(0.6, 1.4, 17).tolist(), key=lambda scale: abs(scale - 1))
    for key, head in layers.heads.items():
        losses = [float(_losses({key: scale * logits[key]}, targets)[key]) for scale in scales]
        for parameter in head.parameters():
            parameter.data *= scales[np.argmin(losses)]


def _optimisers(layers: Layers) -> list[torch.optim.Optimizer]:
    """Muon for the inner matrices, which it trains in fewer passes, and AdamW for the rest."""
    matrices = [x for x in layers.body.parameters() if x.ndim == 2]
    others = [x for x in layers.parameters() if not any(x is matrix for matrix in matrices)]
    rate, decay = (2e-3, 0.3) if layers.embedding_width else (4e-3, 0.05)
    return [
        torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate / 2, weight_decay=decay, fused=True),
    ]


def _group_by_length(examples: Sequence[Example], random: np.random.Generator) -> list[list[int]]:
    lengths = np.array([len(example.targets) for example in examples])
    order = np.argsort(lengths * random.uniform(0.98, 1.02, len(lengths)))
    size = max(1, min(_BATCH_RESIDUES, lengths.sum() // _FEWEST_STEPS))
    batch_numbers = lengths[order].cumsum() // size
    return [part.tolist() for part in np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1)]


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Tensor]]:
    """Chains of like length, cut to the shortest so that none needs padding.

    The cut is at the end, since a signal peptide is known by its place at the start.
    """
    groups = _group_by_length(examples, random)
    for number in random.permutation(len(groups)):
        group = [examples[index] for index in groups[number]]
        length = min(len(example.targets) for example in group)
        yield [_tensor(np.stack([x[:length] for x in part])) for part in zip(*group, strict=True)]


def _tensor(values: NDArray[Any]) -> Tensor:
    tensor = torch.tensor(values, device=best_device())
    return tensor.float() if tensor.is_floating_point() else tensor.long()


def _predict(
    layers: torch.nn.Module, layout: Layout, examples: Sequence[Example]
) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Each track's logits and targets, for all the residues of `examples`."""
    device = next(layers.eval().parameters()).device
    with torch.no_grad():
        outputs = [layers(_tensor(example.inputs[None]).to(device)) for example in examples]
    logits = {key: torch.cat([x[key][0] for x in outputs]).cpu() for key in outputs[0]}
    return logits, layout.split(_tensor(np.concatenate([x.targets for x in examples])).cpu())


def _losses(logits: dict[str, Tensor], targets: dict[str, Any]) -> dict[str, Tensor]:
    """Cross entropy a residue. Scoring RSA edge by edge lets a near miss cost little."""
    losses = {}
    for key, values in logits.items():
        wanted = targets[key].nan_to_num()
        if key == RSA.key:
            below = probabilities(key, values).clamp(_TINY, 1 - _TINY)
            fits = wanted * below.log() + (1 - targets[key]).nan_to_num() * (1 - below).log()
        else:
            fits = wanted * values.log_softmax(-1)
        losses[key] = -_LOSS_WEIGHTS.get(key, 1.0) * fits.sum(-1).mean()
    return losses
