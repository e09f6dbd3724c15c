"""Low-complexity masking and burial prediction for Biopython records."""

from importlib import import_module
from typing import TYPE_CHECKING

from biomask.errors import BiomaskError, BiomaskWarning, ParameterError
from biomask.version import __version__

if TYPE_CHECKING:
    from biomask import io
    from biomask.exposure.hmm import HiddenMarkovModel
    from biomask.exposure.loading import load_model
    from biomask.exposure.model import ExposureModel
    from biomask.masking.dust import Dust
    from biomask.masking.entropy import Entropy, entropy_profile, repetition_vector
    from biomask.masking.masker import Masker
    from biomask.masking.seg import Seg
    from biomask.masking.tantan import Tantan
    from biomask.plotting import plot
    from biomask.records.burial import annotate_exposure
    from biomask.records.cds import add_cds_features
    from biomask.records.complexity import (
        annotate_complexity,
        annotate_entropy,
        hard_mask,
        soft_mask,
    )
    from biomask.records.features import add_features, restore_annotations
    from biomask.records.labelling import label
    from biomask.records.learning import evaluate, train
    from biomask.records.stream import annotate

__all__ = [
    "BiomaskError",
    "BiomaskWarning",
    "Dust",
    "Entropy",
    "ExposureModel",
    "HiddenMarkovModel",
    "Masker",
    "ParameterError",
    "Seg",
    "Tantan",
    "__version__",
    "add_cds_features",
    "add_features",
    "annotate",
    "annotate_complexity",
    "annotate_entropy",
    "annotate_exposure",
    "entropy_profile",
    "evaluate",
    "hard_mask",
    "io",
    "label",
    "load_model",
    "plot",
    "repetition_vector",
    "restore_annotations",
    "soft_mask",
    "train",
]

# Names are imported on first use, so that `import biomask` and `--help` do not wait for numba.
_MODULES = {
    "exposure.hmm": ["HiddenMarkovModel"],
    "exposure.loading": ["load_model"],
    "exposure.model": ["ExposureModel"],
    "masking.dust": ["Dust"],
    "masking.entropy": ["Entropy", "entropy_profile", "repetition_vector"],
    "masking.masker": ["Masker"],
    "masking.seg": ["Seg"],
    "masking.tantan": ["Tantan"],
    "plotting": ["plot"],
    "records.burial": ["annotate_exposure"],
    "records.cds": ["add_cds_features"],
    "records.complexity": ["annotate_complexity", "annotate_entropy", "hard_mask", "soft_mask"],
    "records.features": ["add_features", "restore_annotations"],
    "records.labelling": ["label"],
    "records.learning": ["evaluate", "train"],
    "records.stream": ["annotate"],
}

if not TYPE_CHECKING:  # type checkers should still report a misspelt name

    def __getattr__(name: str) -> object:
        if name == "io":
            return import_module("biomask.io")
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"biomask.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'biomask' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
