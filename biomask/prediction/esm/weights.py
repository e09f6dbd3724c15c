"""Fetching ESM-2's published weights, and converting them once."""

import hashlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import constants, hf_hub_download
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from biomask.core.cache import read_cached, write_cached
from biomask.core.errors import BiomaskError
from biomask.prediction.esm.transformer import transformer

# The revisions that the packaged models were trained on.
_REVISIONS = {
    "facebook/esm2_t6_8M_UR50D": "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
    "facebook/esm2_t12_35M_UR50D": "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    "facebook/esm2_t30_150M_UR50D": "a695f6045e2e32885fa60af20c13cb35398ce30c",
    "facebook/esm2_t33_650M_UR50D": "08e4846e537177426273712802403f7ba8261b6c",
}
_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_CONVERSION = 1  # counts up when the graph changes, which retires the cached ones
_WIDEST = 1280  # a wider model would not fit in one ONNX graph


def fingerprint(source: str, *, int8: bool) -> str:
    """A name that changes whenever the converted graph would."""
    if source in _REVISIONS and not Path(source).is_dir():
        origin: object = _REVISIONS[source]
    else:
        files = [_fetch(source, name).resolve() for name in (_CONFIG, _WEIGHTS)]
        origin = [(str(x), x.stat().st_size, x.stat().st_mtime_ns) for x in files]
    return hashlib.sha256(repr((origin, int8, _CONVERSION)).encode()).hexdigest()[:32]


def converted(source: str, *, int8: bool) -> bytes:
    """The ONNX graph of a model on huggingface.co, or in a folder."""
    folder = Path(constants.HF_ASSETS_CACHE, "biomask")
    path = folder / fingerprint(source, int8=int8)
    graph = read_cached(path)
    if graph is None:
        graph = _convert(source, int8)
        write_cached(path, graph)
    return graph


def _fetch(source: str, name: str) -> Path:
    if Path(source).is_dir():
        if not Path(source, name).is_file():
            raise BiomaskError(f"{source} has no {name}; --backbone takes a copy of ESM-2")
        return Path(source, name)
    try:
        return Path(hf_hub_download(source, name, revision=_REVISIONS.get(source)))
    except Exception as error:  # the HTTP client's errors have no narrower common class
        raise BiomaskError(
            f"cannot load ESM-2 from {source!r}: connect to huggingface.co once so that it is "
            "cached, or download it elsewhere and give its folder with --backbone"
        ) from error


def _convert(source: str, int8: bool) -> bytes:
    config_file = _fetch(source, _CONFIG)
    try:
        config = json.loads(config_file.read_bytes())
        if config["position_embedding_type"] != "rotary" or config["hidden_size"] > _WIDEST:
            raise ValueError("it has another design, or is larger than the 650M model")
        with safe_open(_fetch(source, _WEIGHTS), "np") as file:
            stored = {_usual_name(name): name for name in file.keys()}  # noqa: SIM118

            def weights(name: str) -> NDArray[np.float32]:
                return np.asarray(file.get_tensor(stored[name]), np.float32)

            layers = _with_progress(range(config["num_hidden_layers"]))
            return transformer(config, weights, layers, int8=int8)
    except BiomaskError:
        raise
    except KeyError as error:
        raise BiomaskError(f"{source} is not ESM-2: it lacks {error}") from error
    except (ValueError, TypeError, SafetensorError) as error:
        raise BiomaskError(f"{source} cannot be read as ESM-2: {error}") from error


def _usual_name(name: str) -> str:
    """`transformers` saves the same weights under several spellings."""
    return name.removeprefix("esm.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _with_progress(layers: range) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    is_watched = sys.stderr is not None and sys.stderr.isatty()
    console = Console(stderr=True, quiet=not is_watched)
    return track(layers, "Converting ESM-2, once", console=console, transient=True)
