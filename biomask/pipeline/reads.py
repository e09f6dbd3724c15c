"""`biomask fastq`: masked or filtered reads."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import Any, Literal

from biomask.core.errors import BiomaskError, check_usage
from biomask.core.files import PathLike, open_outputs
from biomask.core.molecule import Molecule, named_molecule
from biomask.core.overwriting import replaces
from biomask.core.parallel import run_in_order, writing_behind
from biomask.core.reads import Reads
from biomask.io.source import Source
from biomask.io.table import FASTA, FASTQ, Format, output_format
from biomask.masking.applying import Style
from biomask.masking.choosing import DEFAULT
from biomask.masking.masker import Masker
from biomask.masking.methods.existing import NoMask
from biomask.masking.read_filters import MostlyMasked, ReadFilter, SimpleRepeat
from biomask.masking.running import masker_from
from biomask.pipeline.job import Inputs, Job, Progress, Target, with_shared_arguments
from biomask.pipeline.masks import Masking
from biomask.pipeline.pairs import Group, check_not_mates, in_one_file, in_step
from biomask.pipeline.sieve import Sieve
from biomask.pipeline.summary import Summary


@with_shared_arguments
def fastq(
    inputs: Inputs,
    output: PathLike | None = None,
    masker: Masker | None = None,
    *,
    soft: bool = False,
    hard: bool = False,
    char: str | None = None,
    reset_case: bool = False,
    keep_case: bool = False,
    drop_repeats: bool = False,
    max_masked: float | None = None,
    dropped: PathLike | None = None,
    mate: PathLike | None = None,
    mate_output: PathLike | None = None,
    mate_dropped: PathLike | None = None,
    interleaved: bool | None = None,
    pair_filter: Literal["any", "both"] = "any",
    output_dir: PathLike | None = None,
    molecule: str | None = None,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Mask or filter reads from FASTQ, FASTA or unaligned BAM. Names and qualities stay.

    Args:
        hard: Mask with N. That is the default, unless there is a filter.
        drop_repeats: Drop reads that are one short unit repeated.
        max_masked: Drop reads with more than this share, from 0 to 1, masked or not called.
        dropped: Keep the dropped reads here, unmasked.
        mate: The second reads of pairs.
        mate_output: As `output`, for those.
        mate_dropped: As `dropped`, for those.
        interleaved: Whether each two reads in a file are a pair; by default their names tell.
        pair_filter: Drop a pair if "any" mate fails, or only if "both" do.

    Examples:
        >>> _ = Path("reads.fasta").write_text(">junk\\n" + "CA" * 40 + "\\n")
        >>> biomask.pipeline.fastq("reads.fasta", "kept.fasta", drop_repeats=True).counts["dropped"]
        1
    """
    filters: list[ReadFilter] = [SimpleRepeat()] if drop_repeats else []
    filters += [] if max_masked is None else [MostlyMasked(max_masked)]
    masks, masker = soft or hard or not filters, masker_from(masker)
    uses_mask = masks or max_masked is not None
    is_relative = any(isinstance(part.parameters.get("cutoff"), str) for part in masker.parts)
    check_usage(
        (soft and hard, "give --soft or --hard, not both"),
        (not masks and (char or reset_case), "--char and --reset-case need --soft or --hard"),
        (not uses_mask and masker != DEFAULT, "a method needs --soft, --hard or --max-masked"),
        (dropped and not filters, "--dropped needs --drop-repeats or --max-masked"),
        (bool(mate) != bool(mate_output), "--mate and --mate-output go together"),
        (bool(mate and dropped) != bool(mate_dropped), "pairs need --dropped and --mate-dropped"),
        (
            mate and (interleaved or output_dir),
            "--mate goes with neither --interleaved nor --output-dir",
        ),
        (pair_filter not in ("any", "both"), "--pair-filter is any or both"),
        (
            named_molecule(molecule) is Molecule.PROTEIN,
            "reads are nucleotides; mask proteins with the fasta command",
        ),
        (
            is_relative and max_masked is not None,
            "a relative cutoff masks none of a pure repeat, so give --cutoff a number to filter",
        ),
    )
    style = Style(soft, char, reset_case)
    with Job(
        "fastq",
        inputs,
        report,
        progress,
        soft=soft,
        hard=masks and not soft,
        char=char,
        drop_repeats=drop_repeats,
        max_masked=max_masked,
        pair_filter=pair_filter,
        interleaved=interleaved,
    ) as job:
        masking = Masking(
            job,
            masker if uses_mask else NoMask(),
            molecule,
            threads,
            keep_case,
            style,
        )
        check_usage(
            (
                mate and (len(job.sources) > 1 or mate == job.sources[0].path),
                "--mate pairs with one other input",
            )
        )
        first = next((source for source in job.sources if not source.is_empty), None)
        usual = _written_as(first) if first else output_format([FASTA], None, output, FASTQ)
        targets = job.targets(output, output_dir, lambda x: usual if x.is_empty else _written_as(x))
        mates = [job.source(mate)] if mate else []
        for path in (dropped, mate_output, mate_dropped):
            targets[0].format.check_name(path)
        pairs = [(job.sources[0], targets[0].path), *((x, mate_output) for x in mates)]
        in_place = [
            (x.path, path)
            for x, path in pairs
            if len(job.sources) == 1
            and not output_dir
            and replaces(x.path, path)
            and x.format is targets[0].format
        ]
        job.check(
            [*(x.path for x in targets), dropped, mate_output, mate_dropped],
            [*(x.path for x in mates), *masker.files],
            in_place,
        )
        read = partial(_read, molecule=masking.molecule)
        if filters and interleaved is None and len(job.sources) > 1:
            for source in job.sources:
                source.make_rereadable()
            check_not_mates(x for source in job.sources for x in islice(read(source), 1))

        def settled(source: Source, target: Target) -> Iterator[Reads]:
            if _written_as(source) is not target.format and not source.is_empty:
                raise BiomaskError(
                    f"{source.name}: this is {source.format.name}, not "
                    f"{target.format.name.upper()} as the first input is"
                )
            return masking.with_case_settled(source, read(source), bool(in_place))

        def groups(target: Target) -> Iterator[Group]:
            for source in target.sources:
                if mates:
                    yield from in_step(
                        settled(source, target),
                        settled(mates[0], target),
                        [source.name, mates[0].name],
                    )
                else:
                    yield from in_one_file(
                        settled(source, target), interleaved if filters else False
                    )

        sieve = Sieve(filters, pair_filter == "both", style if masks else None, bool(dropped))
        # With one output for each input, those for all the inputs stay open throughout.
        with open_outputs(
            *([] if output_dir else [targets[0].path]), mate_output, dropped, mate_dropped
        ) as shared:
            for target in targets:
                with (
                    open_outputs(*([target.path] if output_dir else [])) as own,
                    ExitStack() as stack,
                ):
                    writers = [
                        file and stack.enter_context(writing_behind(file)) for file in own + shared
                    ]
                    fitted = masking.fitted([*target.sources, *mates], read)
                    _run(masking, fitted, groups(target), sieve, writers)
                    masking.finish(target.sources)
    return job.summary


def _written_as(source: Source) -> Format:
    return FASTA if source.format is FASTA else FASTQ


def _read(source: Source, molecule: Molecule | None) -> Iterator[Reads]:
    if not source.format.read_reads and source.format is not FASTA:
        raise BiomaskError(
            f"{source.name}: this is {source.format.name}, not FASTQ; use the fasta command"
        )
    for batch in source.batches(molecule, Molecule.NUCLEOTIDE):
        if batch.molecule is Molecule.PROTEIN:
            raise BiomaskError(f"{batch.describe()} is a protein; mask it with the fasta command")
        yield batch if isinstance(batch, Reads) else Reads.from_batch(batch)


def _run(
    masking: Masking, masker: Masker, groups: Iterator[Group], sieve: Sieve, writers: Sequence[Any]
) -> None:
    """`writers` are for the kept reads of each mate, and then for the dropped ones."""
    for _, [outcomes] in run_in_order(
        groups, lambda x: [partial(sieve.sift, x, masker)], masking.threads
    ):
        for mate, (mask, counts, kept, dropped) in enumerate(outcomes):
            masking.count(mask, **counts)
            for write, blocks in ((writers[mate], kept), (writers[2 + mate], dropped)):
                for block in blocks:
                    write(block)
