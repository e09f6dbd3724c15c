"""What every exposure model offers, and the file that holds one."""

import io
import json
import zipfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from biomask.errors import check_range
from biomask.exposure.chains import DEFAULT_THRESHOLD
from biomask.files import PathLike, open_whole
from biomask.sequences import Bytes, Flags

FORMAT_NAME, FORMAT_VERSION = "biomask-model", 1
MANIFEST, GRAPH = "model.json", "network.onnx"

Decode: TypeAlias = Literal["viterbi", "posterior"]


class Prediction(NamedTuple):
    """One value a residue in each array."""

    buried: Flags
    p_buried: NDArray[np.float32]
    rsa: NDArray[np.float32] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class ExposureModel(ABC):
    """Predicts burial. Models are immutable, picklable and safe to share between threads."""

    threshold: float = DEFAULT_THRESHOLD
    """The RSA below which the training residues were labelled buried."""
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)
    """How the model was made."""

    decodings: ClassVar[tuple[Decode, ...]]  # the default first
    longest_protein: ClassVar[int]
    residues_per_task: ClassVar[int]

    def __post_init__(self) -> None:
        check_range("threshold", self.threshold, 0, 1)

    @property
    @abstractmethod
    def kind(self) -> str:
        """One of "hmm", "neural" and "esm"."""

    @cached_property
    def description(self) -> str:
        """The kind of model and its threshold, for annotations."""
        return f"{self.kind} threshold={self.threshold}"

    @abstractmethod
    def predict(self, letters: Bytes, decode: Decode | None = None) -> Prediction:
        """Predict for one protein. Letters outside the 20 amino acids are unknown residues."""

    @abstractmethod
    def _stored(self) -> tuple[dict[str, Any], bytes | None]:
        """The constructor's arguments as JSON values, and the ONNX graph if there is one."""

    def save(self, path: PathLike) -> None:
        """Write a file for `load_model`."""
        with open_whole(path) as file:
            file.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The model file: a ZIP archive of JSON and ONNX, with no pickle."""
        parameters, graph = self._stored()
        manifest = {
            "format": FORMAT_NAME,
            "version": FORMAT_VERSION,
            "kind": self.kind,
            "threshold": self.threshold,
            "provenance": self.provenance,
            "parameters": parameters,
        }
        members = {MANIFEST: json.dumps(manifest, indent=1).encode(), GRAPH: graph}
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in members.items():
                if content:  # a bare ZipInfo has a fixed date: equal models give equal files
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return file.getvalue()
