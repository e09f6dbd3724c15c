"""The commands that predict, observe and learn proteins' tracks."""

from typing import Any

from biomask import pipeline
from biomask.cli.command import Command, shared
from biomask.cli.options import check_not_terminal, choice, files, flag, format_option, number, text
from biomask.cli.reporting import counted, share
from biomask.pipeline.summary import Summary


def exposure(**given: Any) -> str:
    """Predict burial, secondary structure, disorder and membrane segments.

    The paired file has only the labels, buried (*) or exposed (-). tsv has every track, and summary
    has a line a protein. A structure can be written back as .pdb or .cif, with a track as B-factor.
    """
    summary = pipeline.exposure(**given)
    buried = share(summary.counts["buried"], summary.letters, "residue")
    return f"{counted(summary.records, 'record')}; {buried} buried{_of_structures(summary)}"


def label(**given: Any) -> str:
    """Measure burial in structures, each chain in its biological assembly.

    Reads PDB and mmCIF files, or folders of them. With -o x.pdb or x.cif it writes the structure
    back, with RSA as B-factor.
    """
    summary = pipeline.label(**given)
    labelled = summary.letters - summary.counts["unlabelled"]
    buried = share(summary.counts["buried"], labelled, "residue")
    return f"{counted(summary.records, 'chain')}; {buried} buried{_of_structures(summary)}"


def _of_structures(summary: Summary) -> str:
    """What surrounded their chains, and how many residues could not be measured."""
    settings = [
        f"{count:,}{name[6:]}" for name, count in summary.counts.items() if name[:6] == "chains"
    ]
    lines = [f"chains measured: {', '.join(settings)}"] if settings else []
    if unknown := summary.counts["unlabelled"]:
        lines += [
            f"no RSA for {counted(unknown, 'residue')}: non-standard, or lacking side-chain atoms"
        ]
    return "".join(f"\n{line}" for line in lines)


def train(**given: Any) -> str:
    """Train a model on paired files, TSV or structures."""
    check_not_terminal(given.get("output"))
    summary = pipeline.train(**given)
    data = summary.results["provenance"]["training"]
    sizes = f"{counted(data['chains'], 'chain')}, {counted(data['residues'], 'residue')}"
    return f"trained the {summary.parameters['kind']} model on {sizes}"


def evaluate(**given: Any) -> str:
    """Measure a model's accuracy on paired files, TSV or structures."""
    pipeline.evaluate(**given)
    return ""


def commands() -> list[Command]:
    predicting = shared("model backbone threshold decode")

    def writing(ids: str) -> dict[str, Any]:
        return (
            shared("output_dir")
            | {
                "format": format_option("write_tracks", "paired", "pdb", "mmcif"),
                "ids": number(bool, f"paired: put a >id line before each pair. [default: {ids}]"),
            }
            | shared("track as_deposited chains ligands")
        )

    return [
        Command(exposure, predicting | writing("yes") | shared("molecule threads")),
        Command(
            label,
            {"threshold": number(float, "Residues with RSA below this are buried. [default: 0.07]")}
            | writing("no")
            | {
                "alone": flag("--alone", "Measure each chain by itself."),
                "keep_going": flag(
                    "--keep-going", "Warn of a file that cannot be labelled, and go on."
                ),
            }
            | shared("threads"),
        ),
        Command(
            train,
            {
                "kind": choice(["hmm", "neural", "esm"], "What to train. [default: hmm]"),
                "threshold": number(
                    float,
                    "The RSA below which residues are buried; relabels TSV. [default: as labelled]",
                ),
                "pseudocount": number(float, "hmm: added to counts. [default: 1]"),
                "unlabelled": flag(
                    "--unlabelled", "hmm: refine --model on plain sequences (Baum-Welch)."
                ),
                "model": text("NAME|FILE", "--unlabelled: the start. [default: hmm]"),
                "rounds": number(int, "--unlabelled: rounds. [default: 10]"),
                "epochs": number(int, "neural, esm: passes. [default: 10]"),
                "seed": number(int, "neural, esm: the random seed. [default: 0]"),
                "validation": files("neural, esm: hold these out, instead of 8% of the input."),
                "unresolved": files(
                    "neural, esm: also learn from these, whose disorder is missing coordinates."
                ),
                "teacher": files("neural, esm: also learn from these predictions, in TSV."),
                "teacher_model": text(
                    "NAME|FILE", "Predict for the proteins in --teacher with this network."
                ),
                "cache": text("FOLDER", "Keep ESM-2's embeddings here between runs."),
            }
            | shared("backbone threads"),
        ),
        Command(
            evaluate, predicting | {"as_json": flag("--json", "Write JSON.")} | shared("threads")
        ),
    ]
