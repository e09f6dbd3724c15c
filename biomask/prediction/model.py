"""What every model offers, and the file that holds one."""

import io
import json
import zipfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeAlias

from biomask.core.errors import BiomaskError, ParameterError, check_range
from biomask.core.files import PathLike, open_whole
from biomask.core.gaps import Gaps
from biomask.core.sequences import Bytes
from biomask.prediction.tracks import DEFAULT_THRESHOLD, Values

FORMAT_NAME, NEWEST_FORMAT = "biomask-model", 2
MANIFEST, GRAPH = "model.json", "network.onnx"

Decode: TypeAlias = Literal["viterbi", "posterior"]
Prediction: TypeAlias = dict[str, Values]  # by track


@dataclass(frozen=True, kw_only=True, eq=False)
class ExposureModel(ABC):
    """Predicts tracks for proteins. Models are immutable, picklable and thread-safe.

    Attributes:
        threshold: The RSA, from 0 to 1, below which a residue is buried.
        provenance: How the model was made.

    Examples:
        >>> biomask.load_model("hmm").threshold
        0.07
    """

    threshold: float = DEFAULT_THRESHOLD
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)
    files: tuple[Path, ...] = field(default=(), repr=False)  # what no output may replace

    format_version: ClassVar[int] = 1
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

    def at_threshold(self, threshold: float | None) -> Self:
        """This model, calling residues buried below another RSA."""
        if threshold not in (None, self.threshold):
            raise ParameterError(
                f"this {self.kind} model learnt labels at an RSA threshold of {self.threshold}, "
                "and gives no other; use a packaged network, or train one on RSA"
            )
        return self

    def predict(
        self, letters: Bytes, decode: Decode | None = None, subject: str = "the sequence"
    ) -> Prediction:
        """Predict for one protein, which messages call `subject`. Gaps get no values."""
        if decode is not None and decode not in self.decodings:
            choices = " or ".join(self.decodings)
            raise ParameterError(f"the {self.kind} model decodes by {choices}, not by {decode!r}")
        gaps = Gaps.of(letters)
        residues = gaps.removed_from(letters)
        if len(residues) > self.longest_protein:
            raise BiomaskError(
                f"{subject} has {len(residues):,} residues, past the {self.kind} model's limit of "
                f"{self.longest_protein:,}; split it, or use the hmm model"
            )
        return {key: gaps.spread(values) for key, values in self._predict(residues, decode).items()}

    @abstractmethod
    def _predict(self, letters: Bytes, decode: Decode | None) -> Prediction:
        """Letters outside the 20 amino acids are unknown residues."""

    @abstractmethod
    def _stored(self) -> tuple[dict[str, Any], bytes | None]:
        """The constructor's arguments as JSON values, and the ONNX graph if there is one."""

    def save(self, path: PathLike) -> None:
        """Write a file for `load_model`.

        Args:
            path: Where. The file appears only once it is complete.

        Examples:
            >>> biomask.load_model("hmm").save("copy.biomask")
        """
        with open_whole(path) as file:
            file.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The model file: a ZIP archive of JSON and ONNX, with no pickle."""
        parameters, graph = self._stored()
        manifest = {
            "format": FORMAT_NAME,
            "version": self.format_version,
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
