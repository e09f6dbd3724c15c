"""`biomask fasta`."""

from contextlib import ExitStack
from functools import partial
from typing import Annotated

from typer import Option

from biomask.cli import options
from biomask.cli.reporting import reporting


@options.with_method_parameters
def fasta(
    inputs: options.Inputs = None,
    *,
    output: options.Output = None,
    soft: options.Soft = False,
    char: options.Char = None,
    reset_case: options.ResetCase = False,
    bed: Annotated[
        str | None, Option(metavar="FILE", help="Also write the regions as BED.")
    ] = None,
    width: Annotated[int, Option(min=0, max=10**9, help="Letters a line; 0 for one line.")] = 60,
    method: options.Method = "auto",
    molecule: options.MoleculeName = "auto",
    parameters: options.Parameters,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Write masked FASTA.

    Reads FASTA, FASTQ, GenBank, EMBL and Swiss-Prot. The mask is hard (X or N) unless --soft.
    """
    from biomask.cli.masking import mask_style, masked_batches
    from biomask.files import open_output
    from biomask.io.fasta import format_fasta
    from biomask.io.reading import read_batches
    from biomask.io.regions import bed_lines
    from biomask.masking.by_name import maskers_named

    maskers, apply = maskers_named(method, parameters), mask_style(soft, char, reset_case)
    paths = options.input_paths(inputs)
    options.check_apart([output or "-", bed])
    options.check_apart([bed], paths)
    options.check_replaces_its_like(output, paths, "fasta")
    read = partial(read_batches, molecule=molecule)
    with reporting(quiet, output) as report, ExitStack() as files:
        fasta_file = files.enter_context(open_output(output))
        bed_file = files.enter_context(open_output(bed)) if bed else None
        for batch, _, intervals in masked_batches(maskers, paths, read, threads, report):
            fasta_file.write(format_fasta(batch.titles, apply(batch, intervals), width))
            if bed_file:
                bed_file.write(bed_lines(batch, intervals))
        fasta_file.flush()  # a full disk should show before the BED file is put in place
    report.finish()
