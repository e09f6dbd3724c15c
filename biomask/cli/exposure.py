"""`biomask exposure`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from biomask.cli import options
from biomask.cli.reporting import Report, reporting

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord


def exposure(
    inputs: options.Inputs = None,
    output: options.Output = None,
    model: options.Model = None,
    backbone: options.Backbone = None,
    decode: options.Decode = None,
    format: options.LabelFormat = None,
    ids: Annotated[bool, Option(help="paired: put a >id line before each pair.")] = True,
    molecule: options.MoleculeName = "auto",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Predict which residues are buried (*) or exposed (-)."""
    from biomask.exposure.loading import load_model
    from biomask.io.reading import read_batches
    from biomask.records.burial import predict_batches, proteins_only

    predictor, paths = load_model(model, backbone=backbone), options.input_paths(inputs)
    options.check_apart([output], [*paths, model or "-"])
    options.limit_pytorch_threads(threads)
    with reporting(quiet, output) as report:
        proteins = proteins_only(read_batches(paths, molecule=molecule, with_records=True))
        batches = predict_batches(proteins, predictor, decode, threads)
        write_labels((x for batch in batches for x in batch.records), output, format, ids, report)
    report.finish("buried", "residue")


def write_labels(
    records: Iterable["SeqRecord"],
    output: str | None,
    format: str | None,
    ids: bool,
    report: Report,
) -> None:
    """Write predicted or observed labels, counting them in `report`."""
    from biomask.exposure.chains import BURIED
    from biomask.io import write
    from biomask.io.labels import labels_to_write
    from biomask.io.recognition import PAIRED, TSV

    def counting() -> Iterator["SeqRecord"]:
        for record in records:
            report.add(1, len(record), labels_to_write(record).count(BURIED))
            yield record

    if format == "tsv" or (format is None and options.has_suffix(output, ".tsv")):
        write(counting(), output or "-", TSV)
    else:
        write(counting(), output or "-", PAIRED, ids=ids)
