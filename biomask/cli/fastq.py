"""`biomask fastq`."""

from contextlib import ExitStack
from functools import partial
from typing import Annotated, Literal

from typer import Option

from biomask.cli import options
from biomask.cli.reporting import reporting, share
from biomask.errors import ParameterError, check_range


@options.with_method_parameters
def fastq(
    inputs: options.Inputs = None,
    *,
    output: options.Output = None,
    soft: options.Soft = False,
    hard: Annotated[bool, Option("--hard", help="Mask with N.")] = False,
    char: options.Char = None,
    reset_case: options.ResetCase = False,
    max_masked: Annotated[
        float | None, Option(metavar="F", help="Drop reads with more than this fraction masked.")
    ] = None,
    dropped: Annotated[str | None, Option(metavar="FILE", help="Keep dropped reads here.")] = None,
    mate: Annotated[str | None, Option(metavar="FILE", help="The second reads of pairs.")] = None,
    mate_output: Annotated[str | None, Option(metavar="FILE", help="As -o, for --mate.")] = None,
    mate_dropped: Annotated[str | None, Option(metavar="FILE", help="As --dropped.")] = None,
    pair_filter: Annotated[
        Literal["any", "both"], Option(help="Drop a pair if any mate fails, or only if both do.")
    ] = "any",
    method: options.Method = "auto",
    molecule: options.MoleculeName = "auto",
    parameters: options.Parameters,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Mask or filter sequencing reads.

    The mask is hard by default. With --max-masked, kept reads are unchanged unless --soft or
    --hard is given too. Names and qualities are never touched.
    """
    import numpy as np

    from biomask.cli.masking import mask_style, masked_batches
    from biomask.files import open_output
    from biomask.io.fastq import read_fastq, set_letters, write_reads
    from biomask.masking.by_name import maskers_named
    from biomask.masking.intervals import letters_in
    from biomask.parallel import writing_behind

    paths = options.input_paths(inputs)
    masks = soft or hard or max_masked is None
    for is_wrong, problem in (
        (soft and hard, "give --soft or --hard, not both"),
        (not masks and (char or reset_case), "--char and --reset-case need --soft or --hard"),
        (dropped and max_masked is None, "--dropped needs --max-masked"),
        (bool(mate) != bool(mate_output), "--mate and --mate-output go together"),
        (bool(mate and dropped) != bool(mate_dropped), "pairs need --dropped and --mate-dropped"),
        (mate and (len(paths) > 1 or mate == paths[0]), "--mate pairs with one other input"),
        (molecule == "protein", "reads are nucleotides; mask proteins with the fasta command"),
    ):
        if is_wrong:
            raise ParameterError(problem)
    if max_masked is not None:
        check_range("max-masked", max_masked, 0, 1)
    maskers, apply = maskers_named(method, parameters), mask_style(soft, char, reset_case)
    options.check_apart([output or "-", mate_output, dropped, mate_dropped])
    options.check_apart([output, dropped, mate_dropped], [mate] if mate else [])
    options.check_apart([mate_output, dropped, mate_dropped], paths)

    read = partial(read_fastq, paired=bool(mate))
    dropped_count = 0
    with reporting(quiet, output) as report, ExitStack() as stack:
        groups = [
            [stack.enter_context(open_output(path)) for path in group if path]
            for group in ((output or "-", mate_output), (dropped, mate_dropped))
        ]
        # Entered last, so that all writing ends, or fails, before any file is put in place.
        kept_files, dropped_files = (
            [stack.enter_context(writing_behind(file)) for file in files] for files in groups
        )
        paths += [mate] if mate else []
        for batch, _, intervals in masked_batches(maskers, paths, read, threads, report):
            lengths = np.diff(batch.sequences.offsets)
            fractions = letters_in(intervals, len(lengths)) / np.maximum(lengths, 1)
            fails = fractions.reshape(len(batch.mates), -1) > (
                1 if max_masked is None else max_masked
            )
            drop = fails.sum(0) >= (1 if pair_filter == "any" else len(batch.mates))
            dropped_count += int(drop.sum()) * len(batch.mates)
            write_reads(batch, drop, dropped_files)
            if masks:
                set_letters(batch, apply(batch, intervals))
            write_reads(batch, ~drop, kept_files)
    report.finish("masked" if masks else "of low complexity", "base", "read")
    if max_masked is not None:
        report.note(f"dropped {share(dropped_count, report.records, 'read')}")
