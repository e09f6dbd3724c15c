"""`biomask genbank`."""

from functools import partial
from typing import Annotated

from typer import Option

from biomask.cli import options
from biomask.cli.reporting import reporting
from biomask.errors import ParameterError, prefixing_errors, warn


@options.with_method_parameters
def genbank(
    inputs: options.Inputs = None,
    *,
    output: options.Output = None,
    exposure: Annotated[bool, Option("--exposure", help="Add proteins' buried runs.")] = False,
    cds: Annotated[bool, Option("--cds", help="Analyse each CDS's protein too.")] = False,
    model: options.Model = None,
    backbone: options.Backbone = None,
    decode: options.Decode = None,
    method: options.Method = "auto",
    molecule: options.MoleculeName = "auto",
    parameters: options.Parameters,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Write GenBank with the results as features.

    Existing features stay, and an earlier run's are replaced. With --cds, a method or parameter
    applies to the kind of molecule that it suits, and the other kind gets its default.
    """
    from biomask.cli.masking import fitted
    from biomask.exposure.loading import load_model
    from biomask.files import open_text_output
    from biomask.io.genbank import GenBankWriter
    from biomask.io.reading import read_batches
    from biomask.masking.by_name import maskers_for_both, maskers_named
    from biomask.molecule import Molecule
    from biomask.records.annotations import LOW_COMPLEXITY
    from biomask.records.cds import add_cds_features
    from biomask.records.features import make_way_for_features
    from biomask.records.stream import annotate_batches

    if (model or backbone or decode) and not exposure:
        raise ParameterError("--model, --backbone and --decode need --exposure")
    both = maskers_for_both(method, parameters) if cds else None
    maskers, paths = both or maskers_named(method, parameters), options.input_paths(inputs)
    options.check_replaces_its_like(output, paths, "genbank")
    predictor = load_model(model, backbone=backbone) if exposure else None
    options.limit_pytorch_threads(threads)
    read = partial(read_batches, molecule=molecule, with_records=True, keep_letterless=True)
    add_for_proteins = partial(add_cds_features, exposure=predictor, decode=decode, threads=threads)
    with (
        reporting(quiet, output) as report,
        open_text_output(output) as text,
        fitted(maskers, paths, read, threads) as (maskers, batches),
    ):
        writer = GenBankWriter(text)
        for batch in annotate_batches(batches, maskers, predictor, decode, threads):
            is_nucleotide = batch.molecule is Molecule.NUCLEOTIDE
            if exposure and is_nucleotide and not cds and len(batch.sequences.letters):
                warn("--exposure reaches a nucleotide's proteins only with --cds")
            with prefixing_errors(batch.source):
                for record in batch.records:
                    if (mask := record.letter_annotations.get(LOW_COMPLEXITY)) is None:
                        writer.write_record(record)
                        report.add(1, 0, 0)
                        continue
                    if both and is_nucleotide:
                        add_for_proteins(record, both[Molecule.PROTEIN])
                    writer.write_record(record, make_way_for_features(record))
                    report.add(1, len(mask), bytes(mask).count(1))
    report.finish()
