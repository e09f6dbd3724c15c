"""`biomask regions` and `biomask repeats`: where the regions are, and what they are made of."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from biomask.core.errors import check_usage
from biomask.core.files import PathLike, open_output
from biomask.io.table import BED, REGION_TABLE, Format, formats_for, output_format
from biomask.masking.choosing import for_genome_and_proteins
from biomask.masking.masker import Masker
from biomask.masking.repeats import TandemRepeats
from biomask.masking.running import masker_from
from biomask.pipeline.job import Inputs, Job, Progress, with_shared_arguments
from biomask.pipeline.masks import Masking
from biomask.pipeline.summary import Summary


@with_shared_arguments
def regions(
    inputs: Inputs,
    output: PathLike | None = None,
    masker: Masker | None = None,
    *,
    format: str | None = None,
    sequence: bool = False,
    cds: bool = False,
    parse_seqids: bool | None = None,
    keep_case: bool = False,
    output_dir: PathLike | None = None,
    molecule: str | None = None,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write the masked regions.

    Args:
        format: "bed", "gff3", "tsv", "interval", "maskinfo" or "summary"; by default what the
            output's suffix says, or else BED.
        sequence: In "tsv", add each region's letters.
        cds: In "tsv", add the regions of each CDS's protein.
        parse_seqids: For "maskinfo", whether makeblastdb will get `-parse_seqids`. By default it
            will not, and an input with ids that could pass for positions is refused.

    Examples:
        >>> biomask.pipeline.regions("data/prion.fasta", "prion.gff3").masked
        98
    """
    chosen = output_format(
        formats_for("write_regions"), format, output, REGION_TABLE if sequence or cds else BED
    )
    check_usage(
        (
            (sequence or cds) and chosen is not REGION_TABLE,
            "--sequence and --cds need --format tsv",
        ),
        (
            parse_seqids is not None and chosen.name != "maskinfo",
            "--parse-seqids needs --format maskinfo",
        ),
    )
    masker = for_genome_and_proteins(masker_from(masker)) if cds else masker_from(masker)
    options: dict[str, Any] = {} if parse_seqids is None else {"parse_seqids": parse_seqids}
    if chosen is REGION_TABLE:
        options = {"masker": masker, "sequence": sequence, "cds": cds, "threads": threads}
    with Job(
        "regions",
        inputs,
        report,
        progress,
        format=chosen.name,
        keep_case=keep_case,
        parse_seqids=parse_seqids,
        molecule=molecule,
    ) as job:
        assert chosen.write_regions
        masking = Masking(job, masker, molecule, threads, keep_case)
        _write(masking, output, output_dir, chosen, partial(chosen.write_regions, **options), cds)
    return job.summary


@with_shared_arguments
def repeats(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    format: str | None = None,
    output_dir: PathLike | None = None,
    molecule: str | None = None,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    **filters: Any,
) -> Summary:
    """Write the tandem repeats, with their units.

    Args:
        format: "tsv", "bed" or "gff3"; by default what the output's suffix says, or else TSV.
        **filters: `min_period`, `max_period`, `min_copies` and `min_length`, as `tandem_repeats`
            takes them.

    Examples:
        >>> biomask.pipeline.repeats("data/prion.fasta", "repeats.tsv", min_period=8).masked > 30
        True
    """
    chosen = output_format(formats_for("write_repeats"), format, output, REGION_TABLE)
    finder = TandemRepeats(**filters)
    options = {"masker": finder} if chosen is REGION_TABLE else {}
    with Job("repeats", inputs, report, progress, format=chosen.name, molecule=molecule) as job:
        assert chosen.write_repeats
        masking = Masking(job, finder, molecule, threads)
        _write(masking, output, output_dir, chosen, partial(chosen.write_repeats, **options), False)
    return job.summary


def _write(
    masking: Masking,
    output: PathLike | None,
    output_dir: PathLike | None,
    format: Format,
    blocks_of: Callable[..., Iterator[bytes]],
    with_records: bool,
) -> None:
    targets = masking.job.targets(output, output_dir, lambda _: format)
    masking.job.check((target.path for target in targets), masking.masker.files)
    for target in targets:
        with open_output(target.path) as file:
            file.writelines(blocks_of(masking.masks(target, with_records=with_records)))
