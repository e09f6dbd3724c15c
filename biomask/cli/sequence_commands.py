"""The commands that mask."""

import re
from typing import Any

from biomask import pipeline
from biomask.cli.command import Command, shared
from biomask.cli.maskers import masker_options, parameter_options, take_masker, take_maskers
from biomask.cli.options import check_not_terminal, choice, flag, format_option, number, text
from biomask.cli.reporting import counted, share, totals
from biomask.core.errors import ParameterError, check_usage
from biomask.masking.repeats import TandemRepeats

_PLOTTED = "auto,entropy"


def fasta(hard: bool, **given: Any) -> str:
    """Write masked FASTA, or an alignment in its own format.

    Reads FASTA, FASTQ, GenBank, EMBL, Swiss-Prot, Stockholm, Clustal and A3M. The mask is hard (X
    or N) unless --soft.
    """
    check_usage((hard and given["soft"], "give --soft or --hard, not both"))
    return totals(pipeline.fasta(masker=take_masker(given), **given))


def regions(**given: Any) -> str:
    """Write the masked regions.

    tsv says what each is made of, summary has a line a record, interval is NCBI's format, and
    maskinfo is for makeblastdb -mask_data.
    """
    return totals(pipeline.regions(masker=take_masker(given), **given))


def repeats(**given: Any) -> str:
    """Write tandem repeats, with their period, copies and unit."""
    return totals(pipeline.repeats(**given), "in repeats")


def genbank(rsa_threshold: float | None = None, **given: Any) -> str:
    """Write GenBank with the results as features.

    Existing features stay, and an earlier run's are replaced. With --cds, a method or parameter
    applies to the kind of molecule that it suits, and the other kind gets its default.
    """
    return totals(pipeline.genbank(masker=take_masker(given), threshold=rsa_threshold, **given))


def fastq(**given: Any) -> str:
    """Mask or filter reads, from FASTQ, FASTA or unaligned BAM.

    The mask is hard by default. With a filter, kept reads are unchanged unless --soft or --hard is
    given too. Names and qualities are never touched, and pairs stay whole.
    """
    summary = pipeline.fastq(masker=take_masker(given), **given)
    is_applied = summary.parameters["soft"] or summary.parameters["hard"]
    lines = [totals(summary, "masked" if is_applied else "of low complexity", "base", "read")]
    if "dropped" not in summary.counts:
        return lines[0]
    dropped = f"dropped {share(summary.counts['dropped'], summary.records, 'read')}"
    if pairs := summary.counts["interleaved pairs"]:
        dropped += f", keeping mates together in {counted(pairs, 'pair')}"
    return "\n".join([*lines * (summary.parameters["method"] != "none"), dropped])


def plot(
    range: str | None = None,
    windows: str | None = None,
    rsa_threshold: float | None = None,
    **given: Any,
) -> str:
    """Draw a record's entropy, masks and genes, or a protein's tracks, as .png, .svg or .pdf."""
    check_not_terminal(given.get("output"))
    view = {**_positions(range), "windows": _window_lengths(windows), "threshold": rsa_threshold}
    summary = pipeline.plot(maskers=take_maskers(given, _PLOTTED), **view, **given)
    return f"drew {summary.results['record']}"


def _positions(stretch: str | None) -> dict[str, Any]:
    if stretch is None:
        return {}
    match = re.fullmatch(r"(\d+)(?:-|:|\.\.)(\d+)", re.sub(r"[,_\s]", "", stretch))
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ParameterError(f"--range must be like 101-200, counted from 1, not {stretch!r}")
    return {"start": int(match[1]) - 1, "end": int(match[2])}


def _window_lengths(windows: str | None) -> list[int] | None:
    try:
        return [int(window) for window in windows.split(",")] if windows else None
    except ValueError:
        raise ParameterError(f"--windows must be like 4,12,24, not {windows!r}") from None


def commands() -> list[Command]:
    style, last = (
        shared("output_dir soft hard char reset_case keep_case"),
        shared("molecule threads"),
    )
    masking = masker_options("auto") | last
    return [
        Command(
            fasta,
            style
            | {
                "bed": text("FILE", "Also write the regions as BED."),
                "width": number(int, "Letters a line; 0 for one line. [default: 60]"),
            }
            | masking,
        ),
        Command(
            regions,
            shared("output_dir keep_case")
            | {
                "format": format_option("write_regions", "bed"),
                "sequence": flag("--sequence", "tsv: add each region's letters."),
                "cds": flag("--cds", "tsv: add the regions of each CDS's protein."),
                "parse_seqids": number(
                    bool, "maskinfo: whether makeblastdb will get -parse_seqids."
                ),
            }
            | masking,
        ),
        Command(
            repeats,
            shared("output_dir")
            | {"format": format_option("write_repeats", "tsv")}
            | parameter_options([TandemRepeats])
            | last,
        ),
        Command(
            genbank,
            shared("output_dir keep_case")
            | {
                "exposure": flag("--exposure", "Add proteins' buried runs."),
                "segments": flag(
                    "--segments", "Add those, and helices, strands, disorder and membrane segments."
                ),
                "repeats": flag("--repeats", "Add tandem repeats."),
                "cds": flag("--cds", "Analyse each CDS's protein too."),
            }
            | shared("model backbone decode rsa_threshold")
            | masking,
        ),
        Command(
            fastq,
            style
            | {
                "drop_repeats": flag(
                    "--drop-repeats", "Drop reads that are one short unit repeated."
                ),
                "max_masked": number(
                    float, "Drop reads with more than this share masked or not called."
                ),
                "dropped": text("FILE", "Keep dropped reads here."),
                "mate": text("FILE", "The second reads of pairs."),
                "mate_output": text("FILE", "As -o, for --mate."),
                "mate_dropped": text("FILE", "As --dropped, for --mate."),
                "interleaved": number(
                    bool, "Whether each two reads are a pair. [default: by their names]"
                ),
                "pair_filter": choice(
                    ["any", "both"], "Drop a pair if any mate fails, or both. [default: any]"
                ),
            }
            | masking,
        ),
        Command(
            plot,
            {
                "record": text("ID", "The record to draw. [default: the first]"),
                "range": text("FROM-TO", "Positions, counted from 1."),
                "windows": text("N,N...", "An entropy panel for each window length."),
                "exposure": number(bool, "Show a protein's predicted tracks. [default: yes]"),
            }
            | shared("model backbone rsa_threshold")
            | masker_options(_PLOTTED)
            | last,
        ),
    ]
