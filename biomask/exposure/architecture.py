"""The network behind the `neural` and `esm` models, defined once, in PyTorch."""

import io
import warnings
from typing import cast

import torch
from torch import Tensor, nn

from biomask.exposure.chains import UNKNOWN

BURIED_OUTPUT, RSA_OUTPUT, STRUCTURE_OUTPUTS = 0, 1, slice(2, 5)


class Network(nn.Module):
    """Convolutions for local patterns, then a two-way LSTM and a summary of the whole chain.

    The input is amino-acid codes, shape (chains, residues), or with `embedding_width` ESM-2
    embeddings, shape (chains, residues, width). The output is five logits a residue: buried,
    RSA, and helix, strand or coil, which is a side task that only training uses.
    """

    def __init__(self, embedding_width: int | None = None) -> None:
        super().__init__()
        self.embedding_width = embedding_width
        width, memory = 96, 64
        self.front: nn.Module
        if embedding_width is None:
            self.front = nn.Embedding(UNKNOWN + 1, width)
            dilations, dropout = [1, 1, 2, 3], 0.15
        else:
            self.front = nn.Sequential(
                nn.LayerNorm(embedding_width), nn.Dropout(0.2), nn.Linear(embedding_width, width)
            )
            dilations, dropout = [1], 0.25
        self.blocks = nn.Sequential(*(_Block(width, dilation, dropout) for dilation in dilations))
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, memory, batch_first=True, bidirectional=True)
        self.local = nn.Linear(width + 2 * memory, width)
        self.whole_chain = nn.Linear(width + 2 * memory + 1, width)
        self.output = nn.Linear(width, STRUCTURE_OUTPUTS.stop)

    def forward(self, inputs: Tensor) -> Tensor:
        local = self.norm(self.blocks(self.front(inputs).float()))
        features = torch.cat([local, self.lstm(local)[0]], dim=2)
        # Larger chains bury more, up to about the size of a few domains.
        length = torch.ones_like(local[:, :, :1]).sum(1, keepdim=True).clamp(max=1000)
        summary = torch.cat([features.mean(1, keepdim=True), length.log() - 5], dim=2)
        hidden = torch.relu(self.local(features) + self.whole_chain(summary))
        return cast(Tensor, self.output(hidden))

    def to_onnx(self, *, gives_rsa: bool) -> bytes:
        """A graph from one protein's `inputs` to rows of `p_buried` and, if it was taught, RSA."""
        if self.embedding_width is None:
            example = torch.zeros(8, dtype=torch.int64)
        else:
            example = torch.zeros(8, self.embedding_width)
        graph = io.BytesIO()
        with warnings.catch_warnings(action="ignore"):
            # The tracing exporter keeps an LSTM's length open, and records no source paths.
            torch.onnx.export(
                _OneProtein(self, RSA_OUTPUT + gives_rsa).eval(),
                (example,),
                graph,  # type: ignore[arg-type]
                input_names=["inputs"],
                output_names=["outputs"],
                dynamic_axes={"inputs": {0: "residues"}, "outputs": {1: "residues"}},
                opset_version=17,
                dynamo=False,
            )
        return graph.getvalue()


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.convolution = nn.Conv1d(width, width, 5, padding=2 * dilation, dilation=dilation)
        self.mix = nn.Linear(width, width)
        self.dropout = nn.Dropout1d(dropout)

    def forward(self, features: Tensor) -> Tensor:
        found = self.dropout(torch.relu(self.convolution(self.norm(features).transpose(1, 2))))
        return cast(Tensor, features + self.mix(found.transpose(1, 2)))


class _OneProtein(nn.Module):
    def __init__(self, network: Network, outputs: int) -> None:
        super().__init__()
        self.network, self.outputs = network, outputs

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.sigmoid(self.network(inputs[None])[0, :, : self.outputs]).T
