"""`biomask plot`."""

from collections.abc import Sequence
from typing import Any

from biomask.core.compression import split_name
from biomask.core.errors import BiomaskError, check_usage
from biomask.core.files import STANDARD_STREAM, PathLike, open_whole
from biomask.core.molecule import named_molecule
from biomask.io.table import IMAGES, output_format
from biomask.masking.masker import Masker
from biomask.pipeline.job import Inputs, Job, Progress, with_shared_arguments
from biomask.pipeline.models import ModelLike, model_for
from biomask.pipeline.summary import Summary
from biomask.plotting import figure
from biomask.records.observing import redraw_observed


@with_shared_arguments
def plot(
    inputs: Inputs,
    output: PathLike | None = None,
    maskers: Sequence[Masker] | None = None,
    *,
    record: str | None = None,
    exposure: bool = True,
    model: ModelLike = None,
    backbone: PathLike | None = None,
    threshold: float | None = None,
    molecule: str | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Draw one record.

    Args:
        output: A .png, .svg or .pdf file; by default PNG on standard output.
        maskers: A lane for each; by default the usual method and `Entropy`.
        record: Its id, its name or a part of an id such as sp|P04156|PRIO_HUMAN; by default the
            first.
        exposure: Show a protein's predicted tracks.
        **options: The rest of what `biomask.plot` takes.

    Examples:
        >>> biomask.pipeline.plot("data/prion.fasta", "prion.png", end=150).results["record"]
        'sp|P04156|PRIO_HUMAN'
    """
    suffix = split_name(str(output or ""))[1]
    check_usage(
        (
            suffix and not any(suffix in x.suffixes for x in IMAGES),
            f"the output must end in .png, .svg or .pdf, not {suffix}",
        ),
        (
            any(x.needs_fitting for x in maskers or ()),
            "a figure shows one record; give --cutoff record or a number",
        ),
    )
    format = output_format(list(IMAGES), None, output, IMAGES[0])
    predictor = (
        model_for(model, backbone, threshold)
        if exposure and (model or backbone or threshold)
        else None
    )
    with Job("plot", inputs, report, progress, record=record, **options) as job:
        also_read = [
            *(file for x in maskers or () for file in x.files),
            *(predictor.files if predictor else ()),
        ]
        job.check([output or STANDARD_STREAM], also_read)
        unclear = next(filter(None, (x.only_for for x in maskers or ())), None)
        batches = (
            x
            for source in job.sources
            for x in source.batches(named_molecule(molecule), unclear, with_records=True)
        )
        matches = (
            (x, batch)
            for batch in batches
            for x in batch.records
            if record in (None, x.id, x.name, *str(x.id).split("|"))
        )
        with open_whole(output) as file:
            found, batch = next(matches, (None, None))
            if found is None or batch is None:
                raise BiomaskError(
                    f"{', '.join(x.name for x in job.sources)}: no record {record or 'at all'}"
                )
            if predictor:
                redraw_observed(found, predictor.threshold)
            drawn = figure.plot(
                found, maskers, exposure=predictor or exposure, molecule=batch.molecule, **options
            )
            drawn.savefig(file, format=format.name)
        job.summary.results["record"] = found.id
        job.count(batch.source, 1, len(found))
    return job.summary
