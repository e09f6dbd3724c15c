"""Finding and reading model files."""

import functools
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

from biomask.core.errors import BiomaskError, ParameterError
from biomask.core.files import PathLike
from biomask.prediction import DEFAULT_MODEL, PACKAGED_MODELS
from biomask.prediction.hmm import HiddenMarkovModel
from biomask.prediction.model import FORMAT_NAME, GRAPH, MANIFEST, NEWEST_FORMAT, ExposureModel
from biomask.prediction.network import BurialNetwork, Network, TrackNetwork


def load_model(
    name_or_path: PathLike | None = None, *, backbone: PathLike | None = None
) -> ExposureModel:
    """Load a packaged model, or a file written by `model.save`.

    Args:
        name_or_path: "neural" (the default), "hmm", "esm-8m", "esm-35m", "esm", "esm-650m" or a
            path. The esm models build on ESM-2 (Lin et al. 2023, Science 379:1123).
        backbone: A folder to read ESM-2 from, instead of huggingface.co.

    Returns:
        The model.

    Examples:
        >>> biomask.load_model().kind
        'neural'
    """
    if name_or_path is None or name_or_path in PACKAGED_MODELS:
        model = _packaged(name_or_path or DEFAULT_MODEL)
    elif Path(name_or_path).is_dir():
        raise BiomaskError(f"{name_or_path} is a folder; give an ESM-2 folder with --backbone")
    elif not Path(name_or_path).exists():
        raise BiomaskError(
            f"no model {str(name_or_path)!r}: give a file or one of {', '.join(PACKAGED_MODELS)}"
        )
    else:
        model = _read(Path(name_or_path))
    return with_backbone(model, backbone)


def with_backbone(model: ExposureModel, backbone: PathLike | None) -> ExposureModel:
    if backbone is None:
        return model
    if not isinstance(model, Network) or model.backbone is None:
        raise ParameterError(f"the {model.kind} model has no backbone; only the esm models do")
    files = (*model.files, *Path(backbone).glob("*"))
    return replace(model, backbone=str(backbone), files=files)


@functools.cache
def _packaged(name: str) -> ExposureModel:
    return _read(Path(__file__).with_name("models") / f"{name}.biomask")


def _read(path: Path) -> ExposureModel:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT_NAME:
                raise ValueError(f"its format is {manifest['format']!r}")
            if manifest["version"] <= NEWEST_FORMAT:
                arguments = {key: manifest[key] for key in ("threshold", "provenance")}
                arguments |= {**manifest["parameters"], "files": (path,)}
                if manifest["kind"] == "hmm":
                    return HiddenMarkovModel(**arguments)
                network = BurialNetwork if manifest["version"] == 1 else TrackNetwork
                return network(graph=archive.read(GRAPH), **arguments)
    except PermissionError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        KeyError,
        TypeError,
        ValueError,
    ) as error:
        raise BiomaskError(f"{path} is damaged or is not a biomask model: {error}") from error
    raise BiomaskError(
        f"{path} has model format {manifest['version']}, which is newer than this biomask reads "
        f"({NEWEST_FORMAT}); upgrade biomask"
    )
