"""Low-complexity masking and per-residue prediction for Biopython records."""

from typing import TYPE_CHECKING

from biomask.core.errors import BiomaskError, BiomaskWarning, ParameterError
from biomask.core.lazy import lazy_attributes
from biomask.version import __version__

if TYPE_CHECKING:  # type checkers should still report a misspelt name
    from biomask import io, pipeline
    from biomask.core.regions import Regions
    from biomask.masking.choosing import masker_named
    from biomask.masking.given import GivenRegions
    from biomask.masking.masker import Masker
    from biomask.masking.methods.dust import Dust
    from biomask.masking.methods.entropy import Entropy
    from biomask.masking.methods.existing import LowerCase, NoMask
    from biomask.masking.methods.longdust import Longdust
    from biomask.masking.methods.seg import Seg
    from biomask.masking.methods.tantan import Tantan
    from biomask.masking.profiles import entropy_profile, repetition_vector
    from biomask.pipeline.summary import Summary, Totals
    from biomask.plotting.figure import plot
    from biomask.prediction.hmm import HiddenMarkovModel
    from biomask.prediction.loading import load_model
    from biomask.prediction.metrics import Scores
    from biomask.prediction.model import ExposureModel
    from biomask.records.cds import add_cds_features
    from biomask.records.complexity import (
        annotate_complexity,
        annotate_entropy,
        hard_mask,
        soft_mask,
        tandem_repeats,
    )
    from biomask.records.features import add_features
    from biomask.records.observing import label
    from biomask.records.predicting import annotate_exposure
    from biomask.records.residues import track_table
    from biomask.records.restoring import restore_annotations
    from biomask.records.stream import annotate
    from biomask.records.tables import region_table
    from biomask.records.training import evaluate, train
else:
    __getattr__ = lazy_attributes(
        __name__,
        {
            "core.regions": ["Regions"],
            "io": [],
            "masking.choosing": ["masker_named"],
            "masking.given": ["GivenRegions"],
            "masking.masker": ["Masker"],
            "masking.methods.dust": ["Dust"],
            "masking.methods.entropy": ["Entropy"],
            "masking.methods.existing": ["LowerCase", "NoMask"],
            "masking.methods.longdust": ["Longdust"],
            "masking.methods.seg": ["Seg"],
            "masking.methods.tantan": ["Tantan"],
            "masking.profiles": ["entropy_profile", "repetition_vector"],
            "pipeline": [],
            "pipeline.summary": ["Summary", "Totals"],
            "plotting.figure": ["plot"],
            "prediction.hmm": ["HiddenMarkovModel"],
            "prediction.loading": ["load_model"],
            "prediction.metrics": ["Scores"],
            "prediction.model": ["ExposureModel"],
            "records.cds": ["add_cds_features"],
            "records.complexity": [
                "annotate_complexity",
                "annotate_entropy",
                "hard_mask",
                "soft_mask",
                "tandem_repeats",
            ],
            "records.features": ["add_features"],
            "records.observing": ["label"],
            "records.predicting": ["annotate_exposure"],
            "records.residues": ["track_table"],
            "records.restoring": ["restore_annotations"],
            "records.stream": ["annotate"],
            "records.tables": ["region_table"],
            "records.training": ["evaluate", "train"],
        },
    )

__all__ = [
    "BiomaskError",
    "BiomaskWarning",
    "Dust",
    "Entropy",
    "ExposureModel",
    "GivenRegions",
    "HiddenMarkovModel",
    "Longdust",
    "LowerCase",
    "Masker",
    "NoMask",
    "ParameterError",
    "Regions",
    "Scores",
    "Seg",
    "Summary",
    "Tantan",
    "Totals",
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
    "masker_named",
    "pipeline",
    "plot",
    "region_table",
    "repetition_vector",
    "restore_annotations",
    "soft_mask",
    "tandem_repeats",
    "track_table",
    "train",
]


def __dir__() -> list[str]:
    return __all__
