"""Per-residue embeddings from a frozen ESM-2."""

import functools
import hashlib
import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biomask.core.cache import read_cached, write_cached
from biomask.core.sequences import AMINO_ACID_CODES, AMINO_ACIDS, Bytes
from biomask.prediction.esm.graph import int8_saturates
from biomask.prediction.esm.transformer import LONGEST_INPUT
from biomask.prediction.esm.weights import converted, fingerprint
from biomask.prediction.runtime import has_gpu, open_session

WINDOW = LONGEST_INPUT - 2  # the longest sequence that ESM-2 was trained on
MARGIN = 128  # residues at a window's cut edge, which a neighbouring window embeds instead
_START_TOKEN, _END_TOKEN = 0, 2
_VOCABULARY = "....LAGVSERTIDPKQNFYMHWCX"
_TOKENS = np.array([_VOCABULARY.index(letter) for letter in AMINO_ACIDS + "X"])[AMINO_ACID_CODES]


class Backbone:
    """ESM-2, by its name on huggingface.co or from a folder."""

    def __init__(self, source: str, *, on_gpu: bool) -> None:
        int8 = not on_gpu  # onnxruntime has these 8-bit products only for processors
        self._fingerprint = fingerprint(source, int8=int8)
        self._session = open_session(
            converted(source, int8=int8), on_gpu=on_gpu, unsigned_weights=int8_saturates()
        )
        self.width = self._embed_window(np.zeros(0, np.uint8)).shape[1]

    def embed(self, letters: Bytes) -> NDArray[np.float16]:
        """The last layer for one protein, shape (residues, width)."""
        embedding = np.empty((len(letters), self.width), np.float16)
        done = 0
        while done < len(letters):
            start = max(0, min(done - MARGIN, len(letters) - WINDOW))
            stop = min(start + WINDOW, len(letters))
            keep_to = stop if stop == len(letters) else stop - MARGIN
            window = self._embed_window(letters[start:stop])
            embedding[done:keep_to] = window[done - start : keep_to - start]
            done = keep_to
        return embedding

    def embed_cached(self, letters: Bytes, folder: Path | None) -> NDArray[np.float16]:
        """As `embed`, keeping the result in `folder` for the next training run."""
        if folder is None:
            return self.embed(letters)
        path = folder / hashlib.sha256(self._fingerprint.encode() + letters.tobytes()).hexdigest()
        content = read_cached(path)
        if content is None:
            content = self.embed(letters).tobytes()
            write_cached(path, content)
        return np.frombuffer(content, np.float16).reshape(len(letters), self.width)

    def _embed_window(self, letters: Bytes) -> NDArray[np.float32]:
        # A window runs alone: int8 scales a whole tensor, so a batch would change its members.
        tokens = np.concatenate([[_START_TOKEN], _TOKENS[letters], [_END_TOKEN]], dtype=np.int64)
        [hidden] = self._session.run(None, {"tokens": tokens[None]})
        return np.asarray(hidden[0, 1:-1])


_loading = threading.Lock()
_load_once = functools.cache(Backbone)


def load_backbone(source: str) -> Backbone:
    """The backbone, loaded once a process however many threads ask for it."""
    with _loading:
        return _load_once(source, on_gpu=has_gpu())
