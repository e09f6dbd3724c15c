"""Gradient descent for the network: batches, loss, the choice of epoch, and calibration."""

import copy
import logging
import os
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from biomask.exposure.architecture import BURIED_OUTPUT, RSA_OUTPUT, STRUCTURE_OUTPUTS, Network
from biomask.exposure.chains import UNKNOWN, Chain
from biomask.exposure.device import best_device, fast_arithmetic
from biomask.exposure.metrics import mcc, score
from biomask.sequences import as_array, code_table

log = logging.getLogger(__name__)

# PyTorch compiles CPU code for each batch shape, and by default keeps too few for one epoch.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32768")

_BATCH_RESIDUES = 3000
_VALIDATION_SHARE = 0.08
_RSA_WEIGHT, _STRUCTURE_WEIGHT = 2.0, 0.3
_STRUCTURE_CODES = code_table(("HGI", "EB"))  # helix, strand; anything else is coil
_NO_STRUCTURE = -1


class Example(NamedTuple):
    """A chain's inputs and targets, residue by residue. NaN marks a missing target."""

    inputs: NDArray[Any]
    buried: NDArray[np.float32]
    rsa: NDArray[np.float32]
    structure: NDArray[np.int64]


def example_of(chain: Chain, inputs: NDArray[Any]) -> Example:
    structure = np.full(len(chain.letters), _NO_STRUCTURE)
    if chain.secondary_structure:
        structure[:] = _STRUCTURE_CODES[as_array(chain.secondary_structure.encode())]
    buried, rsa = (np.where(chain.codes == UNKNOWN, np.nan, x) for x in (chain.buried, chain.rsa))
    return Example(inputs, buried, rsa, structure)


def split_off_validation(chains: Sequence[Chain]) -> tuple[list[Chain], list[Chain]]:
    """Split by a hash of the letters, so that every model holds out the same chains."""
    ordered = sorted(chains, key=lambda chain: zlib.crc32(chain.letters.tobytes()))
    held_out = max(1, round(_VALIDATION_SHARE * len(ordered)))
    return ordered[held_out:], ordered[:held_out]


def fit(
    network: Network,
    training: Sequence[Example],
    validation: Sequence[Example],
    *,
    epochs: int,
    learning_rate: float,
    random: np.random.Generator,
) -> None:
    """Train in place, ending on the averaged weights of the best epoch on `validation`."""
    network.to(best_device())
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.1, fused=True)
    steps_per_epoch = len(_group_by_length(training, random))
    total_steps = epochs * steps_per_epoch
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * total_steps), 1 - step / total_steps)
    )
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / steps_per_epoch))
    best_loss, best_weights = np.inf, network.state_dict()
    for epoch in range(1, epochs + 1):
        network.train()
        for inputs, *targets in _batches(training, random):
            with fast_arithmetic():
                logits = network(inputs)
            optimiser.zero_grad()
            torch.autograd.backward(_loss(logits.float(), *targets))
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            averaged.update_parameters(network)
        logits, buried, rsa = _predict(averaged.module, validation)
        loss = float(_loss(logits, buried, rsa))
        log.info("epoch %d of %d: validation loss %.4f", epoch, epochs, loss)
        if loss < best_loss:
            best_loss, best_weights = loss, copy.deepcopy(averaged.module.state_dict())
    network.load_state_dict(best_weights)
    network.cpu()


def calibrate(network: Network, validation: Sequence[Example]) -> tuple[float, dict[str, Any]]:
    """Rescale `p_buried` to match `validation` (Platt scaling).

    Returns the probability above which calling a residue buried gives the best MCC there, and
    the validation scores.
    """
    logits, buried, rsa = _predict(network, validation)
    known = buried.isfinite()
    logits, buried, rsa = logits[known], buried[known], rsa[known]
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS([line], line_search_fn="strong_wolfe")

    def rescaled() -> Tensor:
        return line[0] * logits[:, BURIED_OUTPUT] + line[1]

    def step() -> Tensor:
        optimiser.zero_grad()
        loss = _cross_entropy(rescaled(), buried)
        torch.autograd.backward(loss)
        return loss

    optimiser.step(step)
    with torch.no_grad():
        p_buried, observed = rescaled().sigmoid().numpy(), buried.numpy() == 1
        network.output.weight[BURIED_OUTPUT].mul_(line[0])
        network.output.bias[BURIED_OUTPUT].mul_(line[0]).add_(line[1])
    # The best of many cuts is noisy; the top of a parabola through them all is not.
    cuts = np.linspace(0.2, 0.6, 41)
    parabola = np.polyfit(cuts, [mcc(observed, p_buried > cut) for cut in cuts], 2)
    cut = round(float(cuts[np.polyval(parabola, cuts).argmax()]), 2)
    predicted_rsa = logits[:, RSA_OUTPUT].sigmoid().numpy()
    return cut, vars(score(observed, p_buried > cut, p_buried, rsa.numpy(), predicted_rsa))


def _group_by_length(examples: Sequence[Example], random: np.random.Generator) -> list[list[int]]:
    lengths = np.array([len(example.buried) for example in examples])
    order = np.lexsort((random.random(len(lengths)), lengths))
    batch_numbers = lengths[order].cumsum() // _BATCH_RESIDUES
    return [part.tolist() for part in np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1)]


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Tensor]]:
    """Chains of like length, cropped at random to the shortest, so that none needs padding."""
    groups = _group_by_length(examples, random)
    for number in random.permutation(len(groups)):
        group = [examples[index] for index in groups[number]]
        length = min(len(example.buried) for example in group)
        starts = [random.integers(len(example.buried) - length + 1) for example in group]
        yield [
            _tensor(np.stack([x[at : at + length] for x, at in zip(field, starts, strict=True)]))
            for field in zip(*group, strict=True)
        ]


def _tensor(values: NDArray[Any]) -> Tensor:
    tensor = torch.tensor(values, device=best_device())
    return tensor.float() if tensor.is_floating_point() else tensor.long()


def _predict(network: torch.nn.Module, examples: Sequence[Example]) -> list[Tensor]:
    """Logits, burial and RSA for all the residues of `examples`."""
    device = next(network.eval().parameters()).device
    with torch.no_grad():
        logits = [network(_tensor(example.inputs[None]).to(device))[0] for example in examples]
    _, buried, rsa, _ = zip(*examples, strict=True)
    return [torch.cat(logits).cpu(), *(_tensor(np.concatenate(x)).cpu() for x in (buried, rsa))]


def _loss(logits: Tensor, buried: Tensor, rsa: Tensor, structure: Tensor | None = None) -> Tensor:
    loss = _cross_entropy(logits[..., BURIED_OUTPUT], buried)
    loss = loss + _RSA_WEIGHT * _cross_entropy(logits[..., RSA_OUTPUT], rsa)
    if structure is None:
        return loss
    guesses = logits[..., STRUCTURE_OUTPUTS].flatten(0, 1)
    misses = functional.cross_entropy(
        guesses, structure.flatten(), ignore_index=_NO_STRUCTURE, reduction="none"
    )
    return loss + _STRUCTURE_WEIGHT * misses.mean()


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), weight=targets.isfinite().float()
    )
