"""`biomask train` and `biomask evaluate`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from Bio.SeqRecord import SeqRecord

from biomask.core.files import STANDARD_STREAM, PathLike, encode, open_output, open_whole
from biomask.core.molecule import Molecule
from biomask.io.source import Source
from biomask.io.table import JSON, MODEL, TEXT, output_format
from biomask.pipeline.job import Inputs, Job, Progress, with_shared_arguments
from biomask.pipeline.structures import with_folders_opened
from biomask.pipeline.summary import Summary
from biomask.prediction.loading import load_model, with_backbone
from biomask.prediction.model import Decode, ExposureModel
from biomask.records import training
from biomask.records.predicting import proteins_only

ModelLike: TypeAlias = ExposureModel | PathLike | None

_TITLES = {
    "all_exposed_accuracy": "Accuracy, all exposed",
    "mcc": "MCC",
    "auc": "AUC",
    "pearson_r": "Pearson r of RSA",
    "mcc_20": "MCC at RSA 20%",
    "ss_q3": "Secondary structure Q3",
}


def model_for(
    model: ModelLike, backbone: PathLike | None, threshold: float | None
) -> ExposureModel:
    loaded = model if isinstance(model, ExposureModel) else load_model(model)
    return with_backbone(loaded, backbone).at_threshold(threshold)


@with_shared_arguments
def train(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    kind: str = "hmm",
    unlabelled: bool = False,
    model: ModelLike = None,
    validation: Iterable[PathLike] | None = None,
    unresolved: Iterable[PathLike] | None = None,
    teacher: Iterable[PathLike] | None = None,
    teacher_model: ModelLike = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Train a model on paired files, TSV or structures.

    Args:
        output: The model file; by default standard output.
        kind: "hmm", "neural" or "esm".
        unlabelled: Refine an HMM on plain sequences.
        model: The HMM to refine.
        validation: Files to hold out, instead of 8% of the inputs.
        unresolved: Files whose disorder marks missing coordinates, a side task.
        teacher: Files of another model's predictions, or of proteins for `teacher_model`.
        teacher_model: A network whose full predictions for the `teacher` proteins are learnt.
        **options: The rest of what `biomask.train` takes.

    Examples:
        >>> biomask.pipeline.train("data/chains.paired.txt", "mine.biomask").records
        14
    """
    MODEL.check_name(output)
    with Job(
        "train",
        with_folders_opened(inputs),
        report,
        progress,
        kind=kind,
        unlabelled=unlabelled,
        **options,
    ) as job:
        models = {
            name: model_for(x, None, None)
            for name, x in (("start", model), ("teacher_model", teacher_model))
            if x
        }
        named = {"validation": validation, "unresolved": unresolved, "teacher": teacher}
        more = {name: list(map(job.source, paths)) for name, paths in named.items() if paths}
        also_read = [x.path for sources in more.values() for x in sources]
        job.check(
            [output or STANDARD_STREAM],
            [*also_read, *(x for loaded in models.values() for x in loaded.files)],
        )
        records = {
            name: _records(job, sources, bare=name == "teacher" and bool(teacher_model))
            for name, sources in more.items()
        }
        with open_whole(
            output
        ) as file:  # first, so that a bad path does not cost an hour of training
            own = _records(job, job.sources, bare=unlabelled)
            options |= {**models, **records}
            trained = training.train(own, kind, unlabelled=unlabelled, **options)
            file.write(trained.to_bytes())
        job.summary.results["provenance"] = trained.provenance
    return job.summary


@with_shared_arguments
def evaluate(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    model: ModelLike = None,
    backbone: PathLike | None = None,
    threshold: float | None = None,
    decode: Decode | None = None,
    as_json: bool = False,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Measure a model's accuracy on paired files, TSV or structures.

    Args:
        as_json: Write JSON, as for an output named .json.

    Examples:
        >>> biomask.pipeline.evaluate("data/1A7G.cif", "scores.json").results["scores"]["residues"]
        82
    """
    format = output_format([JSON], JSON.name if as_json else None, output, TEXT)
    predictor = model_for(model, backbone, threshold)
    with Job(
        "evaluate",
        with_folders_opened(inputs),
        report,
        progress,
        model=predictor.description,
        decode=decode,
    ) as job:
        job.check([output or STANDARD_STREAM], predictor.files)
        with open_output(output) as file:
            records = _records(job, job.sources, bare=False)
            scores = training.evaluate(predictor, records, decode=decode, threads=threads).as_dict()
            file.write(
                encode(json.dumps(scores, indent=2) + "\n" if format is JSON else _as_text(scores))
            )
        job.summary.results["scores"] = scores
    return job.summary


def _records(job: Job, sources: Iterable[Source], *, bare: bool) -> Iterator[SeqRecord]:
    for source in sources:
        batches = proteins_only(source.batches(None, Molecule.PROTEIN, with_records=True))
        for record in (
            (x for batch in batches for x in batch.records) if bare else source.labelled_records()
        ):
            job.count(source.name, 1, len(record))
            yield record


def _as_text(scores: dict[str, float | None]) -> str:
    lines = []
    for name, value in scores.items():
        if value is not None:
            title = (
                name.replace("_", " ").capitalize().replace(" f1", " F1").replace(" auc", " AUC")
            )
            shown = f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
            lines.append(f"{_TITLES.get(name, title):<24} {shown:>9}\n")
    return "".join(lines)
