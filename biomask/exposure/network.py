"""The `neural` and `esm` models: a trained network, run by onnxruntime."""

import os
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biomask.errors import BiomaskError, check_range, needs_extra
from biomask.exposure.model import Decode, ExposureModel, Prediction
from biomask.sequences import AMINO_ACID_CODES, Bytes, as_array

_ONE_RESIDUE = as_array(b"X")  # stands in for an empty protein, which a convolution refuses


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkModel(ExposureModel):
    """Reads amino acids directly, or with a `backbone` their ESM-2 embeddings."""

    graph: bytes = field(repr=False)
    cut: float
    """A residue is labelled buried when `p_buried` is above this."""
    backbone: str | None = None

    decodings = ("posterior",)
    longest_protein = 100_000  # twice the longest known; working memory grows with the length
    residues_per_task = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("cut", self.cut, 0, 1)

    @property
    def kind(self) -> str:
        return "esm" if self.backbone else "neural"

    def predict(self, letters: Bytes, decode: Decode | None = None) -> Prediction:
        # One protein a call: no padding, so no dependence on its neighbours in the input.
        inputs = self._inputs(letters if len(letters) else _ONE_RESIDUE)
        [outputs] = self._session.run(None, {"inputs": inputs})
        p_buried, *rsa = outputs[:, : len(letters)]
        return Prediction(p_buried > self.cut, p_buried, *rsa)

    def _inputs(self, letters: Bytes) -> NDArray[Any]:
        if self.backbone is None:
            return AMINO_ACID_CODES[letters].astype(np.int64)
        with needs_extra("esm", "the esm model"):
            from biomask.exposure.backbone import load_backbone
        backbone = load_backbone(self.backbone)
        width = self._session.get_inputs()[0].shape[-1]
        if backbone.width != width:
            raise BiomaskError(
                f"{self.backbone} is not the size of ESM-2 that this model was trained on (width "
                f"{backbone.width}, not {width}); match it with esm, esm-35m or esm-8m"
            )
        return backbone.embed(letters).astype(np.float32)

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports usage to its makers
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads take a protein each instead
        options.enable_mem_pattern = False  # it would keep a plan for every length seen
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no narrower common class
            raise BiomaskError(f"the model's network is damaged: {error}") from error

    def _stored(self) -> tuple[dict[str, Any], bytes]:
        return {"cut": self.cut, "backbone": self.backbone}, self.graph

    def __getstate__(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}
