"""Gradient descent for the network: batches, loss, the choice of epoch, and calibration."""

import copy
import logging
import math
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
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4096")

_RATE, _MOST_DECAY = 4e-3, 0.3
_BATCH_RESIDUES = 4000
_LENGTH_STEP = 1.04  # the ratio of one batch length to the next
_FEWEST_STEPS = 20  # in an epoch, which goes over a handful of chains more than once
_LOSS_WEIGHTS = {RSA.key: 0.3, UNRESOLVED.key: 0.3}  # RSA's applies to each of its edges
_TINY = 1e-6


class Example(NamedTuple):
    inputs: NDArray[Any]
    targets: Targets


class _Group(NamedTuple):
    members: list[Example]
    length: int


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
    steps_per_epoch = len(_groups(training, random))
    steps = epochs * steps_per_epoch
    optimisers = _optimisers(layers, steps_per_epoch)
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


def _optimisers(layers: Layers, steps_per_epoch: int) -> list[torch.optim.Optimizer]:
    """Muon for the inner matrices, which it trains in fewer passes, and AdamW for the rest."""
    matrices = [x for x in (layers.front.mix.weight, *layers.body.parameters()) if x.ndim == 2]
    others = [x for x in layers.parameters() if not any(x is matrix for matrix in matrices)]
    # Weights fade within an epoch, which keeps them from memorising chains.
    decay = min(_MOST_DECAY, 1.5 / (_RATE * steps_per_epoch))
    return [
        torch.optim.Muon(matrices, _RATE, decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, _RATE / 2, weight_decay=decay, fused=True),
    ]


def _groups(examples: Sequence[Example], random: np.random.Generator) -> list[_Group]:
    """Chains of like length. PyTorch keeps compiled code for each batch shape, so these are few."""
    lengths = np.array([len(example.targets) for example in examples])
    steps = np.floor(np.log(lengths) / np.log(_LENGTH_STEP))
    rounded = np.minimum(lengths, np.ceil(_LENGTH_STEP**steps)).astype(int)
    order = np.lexsort((random.random(len(lengths)), rounded))
    residues = min(_BATCH_RESIDUES, lengths.sum() // _FEWEST_STEPS)
    groups, first = [], 0
    while first < len(order):
        length = rounded[order[first]]
        members = order[first : first + max(1, residues // length)]
        groups.append(_Group([examples[index] for index in members], length))
        first += len(members)
    return groups * math.ceil(_FEWEST_STEPS / len(groups))


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Tensor]]:
    groups = _groups(examples, random)
    for number in random.permutation(len(groups)):
        members, length = groups[number]
        shortened = [_shortened(example, length, random) for example in members]
        yield [_tensor(np.stack(part)) for part in zip(*shortened, strict=True)]


def _shortened(example: Example, length: int, random: np.random.Generator) -> Example:
    """Without a stretch from the middle, so that no batch needs padding and both ends stay."""
    start = random.integers(length // 4, length + 1)
    stop = start + len(example.targets) - length
    return Example(*(np.concatenate([x[:start], x[stop:]]) for x in example))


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
