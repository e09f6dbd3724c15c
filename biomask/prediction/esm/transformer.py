"""ESM-2 written out as an ONNX graph: a pre-norm transformer with rotary positions."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biomask.prediction.esm.graph import Graph

Weights = Callable[[str], NDArray[np.float32]]

LONGEST_INPUT = 1024  # tokens
_UNMASKED_SCALE = 0.88  # training zeroed 12% of the tokens


def transformer(
    config: dict[str, Any], weights: Weights, layers: Iterable[int], *, int8: bool
) -> bytes:
    """A graph from `tokens`, shape (1, length), to `embedding`, shape (1, length, width)."""
    graph = Graph(int8=int8)
    heads = config["num_attention_heads"]
    head_width = config["hidden_size"] // heads
    angles = np.outer(np.arange(LONGEST_INPUT), 1e4 ** (-np.arange(0, head_width, 2) / head_width))
    rotation = [graph.constant(part(angles).astype(np.float32)) for part in (np.cos, np.sin)]
    first_position = graph.constant(np.zeros(1, np.int64))

    def linear(name: str, values: str) -> str:
        return graph.linear(values, weights(f"{name}.weight"), weights(f"{name}.bias"))

    def norm(name: str, values: str) -> str:
        scale, shift = weights(f"{name}.weight"), weights(f"{name}.bias")
        epsilon = config["layer_norm_eps"]
        return graph.apply("LayerNormalization", values, scale, shift, epsilon=epsilon)

    def attend(name: str, values: str) -> str:
        query, key, value = (linear(f"{name}.self.{x}", values) for x in ("query", "key", "value"))
        query, key = (
            graph.fused("RotaryEmbedding", x, first_position, *rotation) for x in (query, key)
        )
        mixed = graph.fused("MultiHeadAttention", query, key, value, num_heads=heads)
        return linear(f"{name}.output.dense", mixed)

    table = weights("embeddings.word_embeddings.weight") * _UNMASKED_SCALE
    hidden = graph.apply("Gather", table, graph.input("tokens", np.int64, [1, "length"]))
    for layer in (f"encoder.layer.{number}" for number in layers):
        attended = attend(f"{layer}.attention", norm(f"{layer}.attention.LayerNorm", hidden))
        hidden = graph.apply("Add", hidden, attended)
        wide = linear(f"{layer}.intermediate.dense", norm(f"{layer}.LayerNorm", hidden))
        narrow = linear(f"{layer}.output.dense", graph.fused("Gelu", wide))
        hidden = graph.apply("Add", hidden, narrow)
    return graph.finish(embedding=norm("encoder.emb_layer_norm_after", hidden))
