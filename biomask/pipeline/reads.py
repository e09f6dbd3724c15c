"""`biomask fastq`: masked or filtered reads."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, Any, Literal

from biomask.core.errors import BiomaskError, check_usage
from biomask.core.files import PathLike, open_outputs
from biomask.core.molecule import Molecule, named_molecule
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
            job, masker if uses_mask else NoMask(), molecule, threads, keep_case, style
        )
        is_lone = len(job.sources) == 1 and mate != job.sources[0].path
        check_usage((mate and not is_lone, "--mate pairs with one other input"))
        reader = _Reader(
            masking, job.source(mate) if mate else None, interleaved if filters else False
        )
        targets = reader.targets(output, output_dir, mate_output, [dropped, mate_dropped])
        sieve = Sieve(filters, pair_filter == "both", style if masks else None, bool(dropped))
        # With an output for each input, those for all the inputs stay open throughout.
        only = [] if output_dir else [targets[0].path]
        with open_outputs(*only, mate_output, dropped, mate_dropped) as shared:
            for target in targets:
                with open_outputs(*([] if only else [target.path])) as own:
                    _sift(reader, target, sieve, own + shared)
    return job.summary


@dataclass
class _Reader:
    """The job's inputs, as groups of mates."""

    masking: Masking
    mate: Source | None
    interleaved: bool | None

    def targets(
        self,
        output: PathLike | None,
        output_dir: PathLike | None,
        mate_output: PathLike | None,
        dropped: Sequence[PathLike | None],
    ) -> list[Target]:
        """Checked against the inputs, each of which only its own kept reads may replace."""
        job, mates = self.masking.job, [self.mate] if self.mate else []
        first = next((source for source in job.sources if not source.is_empty), None)
        usual = _written_as(first) if first else output_format([FASTA], None, output, FASTQ)
        targets = job.targets(output, output_dir, lambda x: usual if x.is_empty else _written_as(x))
        for path in (mate_output, *dropped):
            usual.check_name(path)
        pairs = zip([*job.sources, *mates], [output, mate_output], strict=False)
        in_place = [
            (x.path, path) for x, path in pairs if x.format is usual and len(job.sources) == 1
        ]
        outputs = [*(target.path for target in targets), mate_output, *dropped]
        job.check(outputs, [*(x.path for x in mates), *self.masking.masker.files], in_place)
        if self.interleaved is None and len(job.sources) > 1:
            for source in job.sources:
                source.make_rereadable()
            check_not_mates(x for source in job.sources for x in islice(self.batches(source), 1))
        return targets

    def groups(self, target: Target) -> Iterator[Group]:
        for source in target.sources:
            if self.mate:
                streams = (self._settled(x, target) for x in (source, self.mate))
                yield from in_step(next(streams), next(streams), [source.name, self.mate.name])
            else:
                yield from in_one_file(self._settled(source, target), self.interleaved)

    def batches(self, source: Source) -> Iterator[Reads]:
        if not source.format.read_reads and source.format is not FASTA:
            raise BiomaskError(
                f"{source.name}: this is {source.format.name}, not FASTQ; use the fasta command"
            )
        for batch in source.batches(self.masking.molecule, Molecule.NUCLEOTIDE):
            if batch.molecule is Molecule.PROTEIN:
                raise BiomaskError(f"{batch.describe()} is a protein; use the fasta command")
            yield batch if isinstance(batch, Reads) else Reads.from_batch(batch)

    def _settled(self, source: Source, target: Target) -> Iterator[Reads]:
        if _written_as(source) is not target.format and not source.is_empty:
            raise BiomaskError(
                f"{source.name}: this is {source.format.name}, not {target.format.name.upper()} as "
                "the first input is"
            )
        return self.masking.with_case_settled(source, self.batches(source), target.is_in_place)


def _written_as(source: Source) -> Format:
    return FASTA if source.format is FASTA else FASTQ


def _sift(reader: _Reader, target: Target, sieve: Sieve, files: Sequence[IO[bytes] | None]) -> None:
    """`files` are for the kept reads of each mate, and then for the dropped ones."""
    masking = reader.masking
    masker = masking.fitted([*target.sources, *filter(None, [reader.mate])], reader.batches)
    with ExitStack() as stack:
        writers: list[Any] = [file and stack.enter_context(writing_behind(file)) for file in files]
        sifted = run_in_order(
            reader.groups(target), lambda x: [partial(sieve.sift, x, masker)], masking.threads
        )
        for _, [outcomes] in sifted:
            for mate, (mask, counts, kept, dropped) in enumerate(outcomes):
                masking.count(mask, **counts)
                for write, blocks in ((writers[mate], kept), (writers[2 + mate], dropped)):
                    for block in blocks:
                        write(block)
    masking.finish(target.sources)
