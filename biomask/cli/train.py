"""`biomask train`."""

from typing import Annotated, Literal

from typer import Option

from biomask.cli import options
from biomask.cli.reporting import Report, counted, logging_to_terminal


def train(
    inputs: options.Inputs = None,
    output: options.Output = None,
    kind: Annotated[Literal["hmm", "neural", "esm"], Option(help="What to train.")] = "hmm",
    threshold: Annotated[
        float | None,
        Option(
            help="The RSA below which residues are buried; relabels TSV. [default: as labelled]"
        ),
    ] = None,
    pseudocount: Annotated[float | None, Option(help="hmm: added to counts. [default: 1]")] = None,
    unlabelled: Annotated[
        bool, Option("--unlabelled", help="hmm: refine --model on plain sequences (Baum-Welch).")
    ] = False,
    model: Annotated[
        str | None, Option(metavar="NAME|FILE", help="--unlabelled: the start. [default: hmm]")
    ] = None,
    rounds: Annotated[int | None, Option(help="--unlabelled: rounds. [default: 10]")] = None,
    epochs: Annotated[int | None, Option(help="neural, esm: passes. [default: 14, 10]")] = None,
    seed: Annotated[int | None, Option(help="neural, esm: the random seed. [default: 0]")] = None,
    teacher: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="neural: also learn from these predictions, in TSV."),
    ] = None,
    backbone: options.Backbone = None,
    cache: Annotated[
        str | None, Option(metavar="FOLDER", help="esm: keep embeddings here between runs.")
    ] = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Train an exposure model on paired or TSV files."""
    from biomask.exposure.loading import load_model
    from biomask.files import open_whole
    from biomask.io.reading import read_batches, read_labelled
    from biomask.records import learning
    from biomask.records.burial import proteins_only

    paths = options.input_paths(inputs)
    options.check_apart([output], [*paths, *(teacher or ())])
    options.check_not_terminal(output)
    options.limit_pytorch_threads(threads)
    if unlabelled:
        batches = proteins_only(read_batches(paths, with_records=True))
        records = (record for batch in batches for record in batch.records)
    else:
        records = (record for record in read_labelled(paths))
    settings = {
        "pseudocount": pseudocount,
        "rounds": rounds,
        "epochs": epochs,
        "seed": seed,
        "backbone": backbone,
        "cache": cache,
    }
    # The output is opened first, so that a bad path does not cost an hour of training.
    with logging_to_terminal(quiet), open_whole(output) as file:
        trained = learning.train(
            records,
            kind,
            threshold=threshold,
            unlabelled=unlabelled,
            start=load_model(model) if model else None,
            teacher=read_labelled(teacher) if teacher else None,
            **{name: value for name, value in settings.items() if value is not None},
        )
        file.write(trained.to_bytes())
    data = trained.provenance["training"]
    sizes = counted(data["chains"], "chain"), counted(data["residues"], "residue")
    Report(quiet).note(f"trained the {kind} model on {sizes[0]}, {sizes[1]}")
