"""`biomask fasta`: masked sequences."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from biomask.core.batches import Batch
from biomask.core.errors import check_range, check_usage
from biomask.core.files import PathLike, as_text, encode, open_outputs
from biomask.core.sequences import Sequences
from biomask.io.formats.fasta import format_fasta
from biomask.io.formats.intervals import bed_lines
from biomask.io.source import Source
from biomask.io.table import BED, FASTA, Format, output_format
from biomask.masking.applying import Style
from biomask.masking.masker import Masker
from biomask.masking.running import Mask
from biomask.pipeline.job import Inputs, Job, Progress, Target, with_shared_arguments
from biomask.pipeline.masks import Masking
from biomask.pipeline.summary import Summary


@with_shared_arguments
def fasta(
    inputs: Inputs,
    output: PathLike | None = None,
    masker: Masker | None = None,
    *,
    soft: bool = False,
    char: str | None = None,
    reset_case: bool = False,
    keep_case: bool = False,
    bed: PathLike | None = None,
    width: int = 60,
    output_dir: PathLike | None = None,
    molecule: str | None = None,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write masked FASTA. An alignment keeps its own format, unless the output is named as FASTA.

    Args:
        bed: Also write the regions here.
        width: Letters a line; 0 for one line a record.

    Examples:
        >>> biomask.pipeline.fasta("data/prion.fasta", "masked.fasta.gz", soft=True).masked
        98
    """

    def format_for(source: Source) -> Format:
        return (
            output_format([FASTA], None, output, source.format) if source.format.rewrite else FASTA
        )

    check_range("width", width, 0, 10**9, whole=True)
    BED.check_name(bed)
    style = Style(soft, char, reset_case)
    with Job(
        "fasta",
        inputs,
        report,
        progress,
        soft=soft,
        char=char,
        reset_case=reset_case,
        keep_case=keep_case,
        molecule=molecule,
    ) as job:
        masking = Masking(job, masker, molecule, threads, keep_case, style)
        targets = job.targets(output, output_dir, format_for)
        job.check_targets(targets, [bed], masking.masker.files)
        with open_outputs(bed) as [bed_file]:
            for target in targets:
                with open_outputs(target.path) as [file]:
                    assert file
                    if target.format.rewrite:
                        _write_alignments(target, masking, style, file, bed_file)
                    else:
                        for mask in _noting(masking.masks(target), bed_file):
                            file.writelines(
                                format_fasta(
                                    mask.batch.titles, style.apply(mask.batch, mask.regions), width
                                )
                            )
                            del mask  # a chromosome should go before the next is read
                    if bed_file:
                        bed_file.flush()  # a full disk should show before anything is in place
    return job.summary


def _noting(masks: Iterable[Mask[Batch]], bed_file: IO[bytes] | None) -> Iterator[Mask[Batch]]:
    for mask in masks:
        if bed_file:
            bed_file.write(bed_lines(mask))
        yield mask
        del mask


def _write_alignments(
    target: Target, masking: Masking, style: Style, file: IO[bytes], bed_file: IO[bytes] | None
) -> None:
    style = replace(style, follows_case=target.format.case_has_meaning)
    for source in target.sources:
        check_usage(
            (
                source.format is not target.format,
                f"{source.name} is not {target.format.name}, as the first input is; use "
                "--output-dir, or name the output .fasta",
            )
        )
        source.make_rereadable()
        masks = _noting(masking.masks(target._replace(sources=[source])), bed_file)
        rows = list[tuple[str, str]]()
        for mask in masks:
            before = _texts(mask.batch.sequences)
            rows += zip(before, _texts(style.apply(mask.batch, mask.regions)), strict=True)
        with source.opened() as stream:
            assert target.format.rewrite
            text = "".join(target.format.rewrite(as_text(stream).read(), iter(rows)))
        file.write(encode(text if text.endswith(("\n", "\0")) else text + "\n"))


def _texts(sequences: Sequences) -> list[str]:
    return [letters.tobytes().decode() for letters in sequences.split()]
