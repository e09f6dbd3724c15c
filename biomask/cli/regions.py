"""`biomask regions`."""

from functools import partial
from typing import Annotated, Literal

from typer import Option

from biomask.cli import options
from biomask.cli.reporting import reporting


@options.with_method_parameters
def regions(
    inputs: options.Inputs = None,
    *,
    output: options.Output = None,
    format: Annotated[
        Literal["bed", "gff3", "interval", "maskinfo", "summary"] | None,
        Option(help="What to write. [default: gff3 if -o ends in .gff3 or .gff, else bed]"),
    ] = None,
    method: options.Method = "auto",
    molecule: options.MoleculeName = "auto",
    parameters: options.Parameters,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Write the masked regions as intervals.

    interval is NCBI's format, and summary has a line a record. maskinfo is for makeblastdb
    -mask_data: it numbers records by position, so build the database without -parse_seqids.
    """
    from biomask.cli.masking import masked_batches
    from biomask.files import open_output
    from biomask.io.reading import read_batches
    from biomask.io.regions import FORMATS
    from biomask.masking.by_name import maskers_named

    maskers, paths = maskers_named(method, parameters), options.input_paths(inputs)
    options.check_apart([output], paths)
    texts_of = FORMATS[format or ("gff3" if options.has_suffix(output, ".gff3", ".gff") else "bed")]
    read = partial(read_batches, molecule=molecule)
    with reporting(quiet, output) as report, open_output(output) as file:
        for text in texts_of(masked_batches(maskers, paths, read, threads, report)):
            file.write(text)
    report.finish()
