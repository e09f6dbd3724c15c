"""The `neural` and `esm` models: trained networks, run by onnxruntime."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from biomask.core.errors import BiomaskError, check_range
from biomask.core.sequences import AMINO_ACID_CODES, Bytes, as_array
from biomask.prediction.chains import ROUNDING
from biomask.prediction.model import Decode, ExposureModel, Prediction
from biomask.prediction.runtime import open_session
from biomask.prediction.segments import plausible_labels
from biomask.prediction.tracks import DISORDER, EXPOSURE, P_BURIED, RSA, TRACKS, Values

_ONE_RESIDUE = as_array(b"X")  # stands in for an empty protein, which a convolution refuses
_DISORDERED_RSA = (0.1, 0.8)  # it is at least as exposed as an even spread over this range


@dataclass(frozen=True, kw_only=True, eq=False)
class Network(ExposureModel):
    """Reads amino acids directly, or with a `backbone` their ESM-2 embeddings."""

    graph: bytes = field(repr=False)
    backbone: str | None = None

    decodings = ("posterior",)
    longest_protein = 100_000  # twice the longest known; working memory grows with the length
    residues_per_task = 2000

    @property
    def kind(self) -> str:
        return "esm" if self.backbone else "neural"

    def outputs(self, letters: Bytes, cache: Path | None = None) -> dict[str, Values]:
        """What the graph gives. One protein a call, so its neighbours in the input play no part."""
        session, names = _session(self.graph)
        inputs = inputs_for(letters, self.backbone, cache)
        if self.backbone and inputs.shape[1] != (width := session.get_inputs()[0].shape[-1]):
            raise BiomaskError(
                f"{self.backbone} is not the size of ESM-2 that this model was trained on (width "
                f"{inputs.shape[1]}, not {width}); choose the esm model of its size"
            )
        inputs = inputs.astype(np.float32 if self.backbone else np.int64)
        return dict(zip(names, session.run(None, {"inputs": inputs}), strict=True))

    def _predict(self, letters: Bytes, decode: Decode | None) -> Prediction:
        if len(letters):
            return self._tracks(self.outputs(letters))
        return {key: values[:0] for key, values in self._predict(_ONE_RESIDUE, decode).items()}

    @abstractmethod
    def _tracks(self, outputs: dict[str, Values]) -> Prediction: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class TrackNetwork(Network):
    """Gives each track's probabilities, and for RSA the chance of lying below each of `edges`."""

    edges: Sequence[float]

    format_version = 2

    def at_threshold(self, threshold: float | None) -> Self:
        if threshold is None or len(self.edges) < 2:  # it learnt from labels alone
            return super().at_threshold(threshold)
        check_range("threshold", threshold, 0.001, 0.999)
        return replace(self, threshold=threshold)

    def _tracks(self, outputs: dict[str, Values]) -> Prediction:
        prediction = {}
        if RSA.key in outputs:
            disorder = outputs[DISORDER.key][:, -1:] if DISORDER.key in outputs else 0
            prediction = self._burial(self._with_disorder(outputs.pop(RSA.key), disorder))
        for key, probabilities in outputs.items():
            if key not in TRACKS:
                raise BiomaskError(f"the model predicts {key}, which is no track; upgrade biomask")
            prediction[key] = plausible_labels(TRACKS[key], probabilities)
            if TRACKS[key].probability:
                prediction[TRACKS[key].probability] = probabilities[:, -1]
        return prediction

    def _with_disorder(self, if_folded: Values, p_disorder: Values | float) -> Values:
        """Mix in the chance that a residue is disordered, and so exposed.

        Structures show only folded residues. Teaching the rest as exposed does not work: a network
        learns that any protein with a disordered part is exposed throughout.
        """
        spread = np.interp(self.edges, _DISORDERED_RSA, (0, 1)).astype(np.float32)
        if_disordered = np.minimum(if_folded, spread)
        # Squared, or the small chances within folded domains would add up to a bias.
        return np.asarray(if_folded + p_disorder**2 * (if_disordered - if_folded), np.float32)

    def _burial(self, below_edges: Values) -> Prediction:
        """One distribution gives all three: its median, its mass below the threshold, the label."""
        edges = np.array([0, *self.edges, 1], np.float32)
        below = np.zeros((len(below_edges), len(edges)), np.float32)
        below[:, 1:-1], below[:, -1] = below_edges, 1
        p_buried = below @ np.array(
            [np.interp(self.threshold, edges, row) for row in np.eye(len(edges))], np.float32
        )
        buried = p_buried > 0.5
        # Values keep clear of the boundary, so that they still agree once a file has rounded them.
        p_buried = np.where(
            buried, p_buried.clip(0.5 + ROUNDING, 1), p_buried.clip(0, 0.5 - ROUNDING)
        )
        prediction = {EXPOSURE.key: buried.astype(np.float32), P_BURIED.key: p_buried}
        if len(self.edges) > 1:
            rows, bins = np.arange(len(below)), (below_edges < 0.5).sum(1)
            low, high = below[rows, bins], below[rows, bins + 1]
            median = edges[bins] + np.diff(edges)[bins] * (0.5 - low) / (high - low)
            least_exposed, most_buried = self.threshold + ROUNDING, self.threshold - ROUNDING
            prediction[RSA.key] = np.where(
                buried, median.clip(0, most_buried), median.clip(least_exposed, 1)
            )
        return prediction

    def _stored(self) -> tuple[dict[str, Any], bytes]:
        return {"edges": list(self.edges), "backbone": self.backbone}, self.graph


@dataclass(frozen=True, kw_only=True, eq=False)
class BurialNetwork(Network):
    """Model format 1: rows of `p_buried` and perhaps RSA, and the `cut` that makes the label."""

    cut: float

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("cut", self.cut, 0, 1)

    def _tracks(self, outputs: dict[str, Values]) -> Prediction:
        rows = dict(zip((P_BURIED.key, RSA.key), outputs["outputs"], strict=False))
        return {EXPOSURE.key: (rows[P_BURIED.key] > self.cut).astype(np.float32), **rows}

    def _stored(self) -> tuple[dict[str, Any], bytes]:
        return {"cut": self.cut, "backbone": self.backbone}, self.graph


def inputs_for(letters: Bytes, backbone: str | None, cache: Path | None) -> NDArray[Any]:
    """A code for each residue, or its embedding."""
    if backbone is None:
        return AMINO_ACID_CODES[letters]
    from biomask.prediction.esm.backbone import load_backbone

    return load_backbone(backbone).embed_cached(letters, cache)


@functools.lru_cache(maxsize=8)
def _session(graph: bytes) -> tuple[Any, list[str]]:
    try:
        session = open_session(graph)
    except Exception as error:  # onnxruntime's errors have no narrower common class
        raise BiomaskError(f"the model's network is damaged: {error}") from error
    return session, [output.name for output in session.get_outputs()]
