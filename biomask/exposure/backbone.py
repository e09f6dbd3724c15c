"""Per-residue embeddings from ESM-2 (Lin et al. 2023), the input of the `esm` models."""

import functools
import hashlib
import threading
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from biomask.errors import BiomaskError
from biomask.exposure.device import best_device, fast_arithmetic, has_fast_bfloat16
from biomask.sequences import AMINO_ACID_CODES, AMINO_ACIDS, Bytes

WINDOW = 1022  # the longest sequence that ESM-2 was trained on
MARGIN = 128  # residues at a window's cut edge, which a neighbouring window embeds instead


class Backbone:
    """A frozen ESM-2 model, by its name on huggingface.co or from a folder."""

    def __init__(self, source: str) -> None:
        self.source = source
        transformers.logging.set_verbosity_error()  # it would list the unused language head
        transformers.logging.disable_progress_bar()
        try:
            vocabulary = transformers.AutoTokenizer.from_pretrained(source).get_vocab()
            model = transformers.EsmModel.from_pretrained(source, add_pooling_layer=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise BiomaskError(
                f"cannot load ESM-2 from {source!r}: connect to huggingface.co once so that it is "
                "cached, or download it elsewhere and give its folder with --backbone"
            ) from error
        self.width: int = model.config.hidden_size
        self._ends = (vocabulary["<cls>"], vocabulary["<eos>"])
        self._tokens = np.array([vocabulary[x] for x in AMINO_ACIDS + "X"])[AMINO_ACID_CODES]
        self._model = model.eval().to(best_device())
        if has_fast_bfloat16():
            # Only the matrix products are narrowed; sums between layers stay in float32.
            for layer in self._model.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.bfloat16()
        self._one_at_a_time = threading.Lock()  # PyTorch spreads each call over the cores itself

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

    def embed_cached(self, letters: Bytes, folder: Path) -> NDArray[np.float16]:
        """As `embed`, keeping the result in `folder` for the next training run."""
        key = hashlib.sha256(self.source.encode() + b"\0" + letters.tobytes()).hexdigest()
        path = folder / f"{key}.npy"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial.npy")
            np.save(partial, self.embed(letters))
            partial.replace(path)
        embedding: NDArray[np.float16] = np.load(path)
        return embedding

    def _embed_window(self, letters: Bytes) -> NDArray[np.float32]:
        # A window runs alone: padding to a batch is no faster on a CPU, and changes rounding.
        first, last = self._ends
        tokens = torch.tensor([[first, *self._tokens[letters], last]], device=best_device())
        with self._one_at_a_time, torch.inference_mode(), fast_arithmetic():
            hidden = self._model(tokens).last_hidden_state
        embedding: NDArray[np.float32] = hidden[0, 1:-1].float().cpu().numpy()
        return embedding


_loading = threading.Lock()
_load_once = functools.cache(Backbone)


def load_backbone(source: str) -> Backbone:
    """The backbone, loaded once a process however many threads ask for it."""
    with _loading:
        return _load_once(source)
