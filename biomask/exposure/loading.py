"""Finding and reading model files."""

import functools
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

from biomask.errors import BiomaskError, ParameterError
from biomask.exposure.hmm import HiddenMarkovModel
from biomask.exposure.model import FORMAT_NAME, FORMAT_VERSION, GRAPH, MANIFEST, ExposureModel
from biomask.exposure.network import NetworkModel
from biomask.files import PathLike

DEFAULT_MODEL = "neural"
PACKAGED_MODELS = ("neural", "hmm", "esm", "esm-35m", "esm-8m")


def load_model(
    name_or_path: PathLike | None = None, *, backbone: PathLike | None = None
) -> ExposureModel:
    """Load a packaged model by name, or a file written by `model.save`.

    The names are "neural" (the default), "hmm", "esm", "esm-35m" and "esm-8m". For the last
    three, `backbone` is a folder to read ESM-2 from instead of huggingface.co.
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
    if backbone is None:
        return model
    if not isinstance(model, NetworkModel) or model.backbone is None:
        raise ParameterError(f"the {model.kind} model has no backbone; only the esm models do")
    return replace(model, backbone=str(backbone))


@functools.cache
def _packaged(name: str) -> ExposureModel:
    return _read(Path(__file__).with_name("models") / f"{name}.biomask")


def _read(path: Path) -> ExposureModel:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT_NAME:
                raise ValueError(f"its format is {manifest['format']!r}")
            if manifest["version"] <= FORMAT_VERSION:
                arguments = {key: manifest[key] for key in ("threshold", "provenance")}
                arguments |= manifest["parameters"]
                if manifest["kind"] == "hmm":
                    return HiddenMarkovModel(**arguments)
                return NetworkModel(graph=archive.read(GRAPH), **arguments)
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
        f"({FORMAT_VERSION}); upgrade biomask"
    )
