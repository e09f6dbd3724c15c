"""Whole jobs from files to files. Each does what the command of its name does."""

from typing import TYPE_CHECKING

from biomask.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from biomask.pipeline.annotating import genbank
    from biomask.pipeline.figures import plot
    from biomask.pipeline.listing import regions, repeats
    from biomask.pipeline.models import evaluate, train
    from biomask.pipeline.proteins import exposure, label
    from biomask.pipeline.reads import fastq
    from biomask.pipeline.sequences import fasta
else:
    __getattr__ = lazy_attributes(
        __name__,
        {
            "annotating": ["genbank"],
            "figures": ["plot"],
            "listing": ["regions", "repeats"],
            "models": ["evaluate", "train"],
            "proteins": ["exposure", "label"],
            "reads": ["fastq"],
            "sequences": ["fasta"],
        },
    )

__all__ = [
    "evaluate",
    "exposure",
    "fasta",
    "fastq",
    "genbank",
    "label",
    "plot",
    "regions",
    "repeats",
    "train",
]
