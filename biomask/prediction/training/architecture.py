"""The network behind the `neural` and `esm` models, defined once, in PyTorch."""

import io
import warnings
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from biomask.prediction.chains import UNKNOWN
from biomask.prediction.tracks import RSA
from biomask.prediction.training.targets import UNRESOLVED, Layout

_WIDTH, _MEMORY = 128, 64
_FIRST_REACH = 3
_LETTER_STAGES, _EMBEDDING_STAGES = [[1, 3], [4, 2], [1, 3]], [[1, 3], [4, 2]]  # dilations
_STRIDE = 4  # residues to a step of an LSTM, which is then quicker and remembers further


class Layers(nn.Module):
    """Stages of convolutions for local patterns, with a two-way LSTM for the chain between them.

    The input is amino-acid codes, shape (chains, residues), or with `embedding_width` ESM-2
    embeddings, shape (chains, residues, width). The output is logits for each track.
    """

    def __init__(self, layout: Layout, embedding_width: int | None) -> None:
        super().__init__()
        self.embedding_width = embedding_width
        self.front: _Letters | _Embeddings
        if embedding_width is None:
            self.front, stages, dropout = _Letters(), _LETTER_STAGES, 0.0
        else:
            self.front, stages, dropout = _Embeddings(embedding_width), _EMBEDDING_STAGES, 0.15
        self.body = nn.Sequential()
        for dilations in stages:
            if self.body:
                self.body.append(_WholeChain(dropout))
            self.body.extend(_Convolution(dilation, dropout) for dilation in dilations)
        self.body.append(nn.LayerNorm(_WIDTH))
        # RSA has one more bin than it has edges.
        sizes = {key: width + (key == RSA.key) for key, width in layout.widths.items()}
        self.heads = nn.ModuleDict({key: nn.Linear(_WIDTH, size) for key, size in sizes.items()})

    def forward(self, inputs: Tensor) -> dict[str, Tensor]:
        features = self.body(self.front(inputs))
        return {key: head(features).float() for key, head in self.heads.items()}

    def to_onnx(self) -> bytes:
        """A graph from one protein's `inputs` to each track's `probabilities`."""
        if self.embedding_width is None:
            example = torch.zeros(8, dtype=torch.int64)
        else:
            example = torch.zeros(8, self.embedding_width)
        graph, names = io.BytesIO(), [key for key in self.heads if key != UNRESOLVED.key]
        with warnings.catch_warnings(action="ignore"):
            # The tracing exporter keeps an LSTM's length open, and records no source paths.
            torch.onnx.export(
                _OneProtein(self, names).eval(),
                (example,),
                graph,  # type: ignore[arg-type]
                input_names=["inputs"],
                output_names=names,
                dynamic_axes={name: {0: "residues"} for name in ("inputs", *names)},
                opset_version=17,
                dynamo=False,
            )
        return graph.getvalue()


def probabilities(key: str, logits: Tensor) -> Tensor:
    """Of each state, or for RSA of lying below each edge."""
    shares = logits.softmax(-1)
    return shares.cumsum(-1)[..., :-1] if key == RSA.key else shares


def _neighbours(features: Tensor, reach: int, step: int) -> Tensor:
    """Each residue's features beside its neighbours'. A matrix product then makes a convolution."""
    padded, span = functional.pad(features, (0, 0, reach * step, reach * step)), 2 * reach * step
    return torch.cat([padded[:, at : at - span or None] for at in range(0, span + 1, step)], 2)


class _Letters(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(UNKNOWN + 1, 24)
        self.mix = nn.Linear(24 * (2 * _FIRST_REACH + 1), _WIDTH)

    def forward(self, codes: Tensor) -> Tensor:
        return cast(Tensor, self.mix(_neighbours(self.embedding(codes), _FIRST_REACH, 1)))


class _Embeddings(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(width))
        self.scale = nn.Buffer(torch.ones(width))
        self.mix = nn.Linear(width, _WIDTH)

    def forward(self, embeddings: Tensor) -> Tensor:
        scale: Tensor = self.scale
        if self.training:  # the same channels drop out along a chain, which is cheap to draw
            scale = functional.dropout(scale.expand(len(embeddings), 1, -1), 0.25)
        return cast(Tensor, self.mix((embeddings - self.mean) * scale))


class _Convolution(nn.Module):
    def __init__(self, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation, self.dropout = dilation, dropout
        self.norm = nn.LayerNorm(_WIDTH)
        self.find, self.mix = nn.Linear(3 * _WIDTH, _WIDTH), nn.Linear(_WIDTH // 2, _WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        found = functional.glu(self.find(_neighbours(self.norm(features), 1, self.dilation)))
        return cast(Tensor, features + self.mix(_thinned(found, self.dropout * self.training)))


class _WholeChain(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.norm = nn.LayerNorm(_WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _MEMORY, batch_first=True, bidirectional=True)
        self.mix, self.summarise = nn.Linear(2 * _MEMORY, _WIDTH), nn.Linear(_WIDTH + 1, _WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        padded = functional.pad(self.norm(features), (0, 0, 0, _STRIDE - 1))
        steps = padded[:, : padded.shape[1] // _STRIDE * _STRIDE]
        steps = steps.reshape(len(features), -1, _STRIDE, _WIDTH).mean(2)
        remembered = _thinned(self.lstm(steps)[0], self.dropout * self.training)
        # Larger chains bury more, up to about the size of a few domains.
        length = torch.ones_like(features[:, :, :1].float()).sum(1, keepdim=True).clamp(max=1000)
        summary = torch.cat([steps.mean(1, keepdim=True), length.log() - 5], dim=2)
        context: Tensor = self.mix(remembered) + self.summarise(summary)
        return features + context.repeat_interleave(_STRIDE, 1)[:, : features.shape[1]]


def _thinned(features: Tensor, dropout: float) -> Tensor:
    if not dropout:
        return features
    return features * functional.dropout(torch.ones_like(features[:, :1]), dropout)


class _OneProtein(nn.Module):
    def __init__(self, layers: Layers, names: list[str]) -> None:
        super().__init__()
        self.layers, self.names = layers, names

    def forward(self, inputs: Tensor) -> list[Tensor]:
        logits = self.layers(inputs[None])
        return [probabilities(name, logits[name][0]) for name in self.names]
