"""Time biomask and its peers side by side on any uncompressed files, and print the ratios."""

import argparse
import gzip
import shutil
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

from timing import BIOMASK, SCRIPT, command, compare, table

# isort: split
import definitions
import peers
from samples import AMINO_ACIDS

import biomask

FASTP = ["fastp", "-y", "-A", "-Q", "-L", "-G", "--dont_eval_duplication", "-w", "2"]


def ours(*arguments):
    return command(BIOMASK, *arguments)


def seg(path):
    others = {
        "ncbi-seg": command("ncbi-seg", path, "-x"),
        "segmasker": command("segmasker", "-in", path, "-outfmt", "fasta"),
    }
    compare(f"SEG, {path.name}", ours("fasta", "--soft", path), others)


def dust(path):
    others = {
        "pydustmasker script": command(*SCRIPT, "pydustmasker", path),
        "dustmasker": command("dustmasker", "-in", path, "-outfmt", "fasta"),
    }
    compare(f"DUST, {path.name}", ours("fasta", "--soft", path), others)
    compare(f"`regions`, {path.name}", ours("regions", path), {"our `fasta`": ours("fasta", path)})


def dust_library(path):
    sequences = [str(record.seq) for record in biomask.io.parse(path)]
    masker = peers.module("pydustmasker").DustMasker
    compare(
        f"`Dust.intervals`, one thread, {path.name}",
        lambda: [biomask.Dust().intervals(x, threads=1) for x in sequences],
        {"pydustmasker": lambda: [masker(x).intervals for x in sequences]},
    )


def dust_calls(path):
    sequences = [str(record.seq) for record in islice(biomask.io.parse(path), 100_000)]
    masker, intervals = peers.module("pydustmasker").DustMasker, biomask.Dust().intervals
    compare(
        f"`Dust.intervals`, a call for each of {len(sequences):,} reads",
        lambda: [intervals(x) for x in sequences],
        {"pydustmasker": lambda: [masker(x).intervals for x in sequences]},
    )


def entropy_library(path):
    letters = "".join(str(record.seq).upper() for record in biomask.io.parse(path))[:1_000_000]
    alphabet = AMINO_ACIDS if "L" in letters else "ACGT"
    compare(
        f"`Entropy.intervals`, one thread, {len(letters):,} letters of {path.name}",
        partial(biomask.Entropy().intervals, letters, threads=1),
        {"plain Python": partial(definitions.entropy, letters, alphabet)},
    )


def tantan_dna(path):
    others = {
        "tantan": command("tantan", path),
        "pytantan script": command(*SCRIPT, "pytantan", path),
    }
    compare(f"tantan, {path.name}", ours("fasta", "--soft", "--method", "tantan", path), others)


def tantan_protein(path):
    others = {"tantan -p": command("tantan", "-p", path)}
    compare(f"tantan, {path.name}", ours("fasta", "--soft", "--method", "tantan", path), others)


def reads(path):
    with tempfile.TemporaryDirectory() as folder:
        packed = Path(folder, f"{path.name}.gz")
        with path.open("rb") as source, gzip.open(packed, "wb", 4) as target:
            shutil.copyfileobj(source, target)
        for file, output in ((path, "out.fastq"), (packed, "out.fastq.gz")):
            # Level 1 is what biomask writes.
            others = {"fastp -y": command(*FASTP, "-z", 1, "-i", file, "-o", output)}
            filtering = ours("fastq", "--max-masked", 0.5, file, "-o", output)
            compare(f"Read filter, {file.name}", filtering, others)


def genbank(path):
    others = {"SeqIO read and write": command(*SCRIPT, "seqio", path)}
    compare(f"`genbank`, {path.name}", ours("genbank", path), others)


def hmm(path):
    model = biomask.load_model("hmm")
    general = peers.hmmlearn(model, implementation="scaling")  # its faster one
    records = [x for x in biomask.io.parse(path) if not set(x.seq) - set(AMINO_ACIDS)][:2000]
    inputs = [peers.hmmlearn_input(record.seq) for record in records]
    compare(
        f"`annotate_exposure`, HMM, {len(records):,} proteins one by one",
        lambda: [biomask.annotate_exposure(record, model) for record in records],
        {"hmmlearn": lambda: [(general.decode(x), general.predict_proba(x)) for x in inputs]},
    )
    others = {"hmmlearn script": command(*SCRIPT, "hmmlearn", path)}
    compare(
        f"`exposure --model hmm`, {path.name}", ours("exposure", "--model", "hmm", path), others
    )


def label(path):
    loop = command("sh", "-c", 'for file in "$0"/*; do freesasa --format=seq "$file"; done', path)
    compare(
        f"`label`, {len(list(path.iterdir()))} structures", ours("label", path), {"freesasa": loop}
    )


def esm(path):
    others = {"plain transformers": command(*SCRIPT, "transformers", path)}
    compare(
        f"`exposure --model esm`, {path.name}", ours("exposure", "--model", "esm", path), others, 1
    )


MEASURES = [
    seg,
    dust,
    dust_library,
    dust_calls,
    entropy_library,
    tantan_dna,
    tantan_protein,
    reads,
    genbank,
    hmm,
    label,
    esm,
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for measure in MEASURES:
        parser.add_argument(
            f"--{measure.__name__.replace('_', '-')}", nargs="+", type=Path, metavar="PATH"
        )
    options = vars(parser.parse_args())
    table("Measure", "Peer", "Peer, s", "biomask, s", "Ratio")
    for measure in MEASURES:
        for path in options[measure.__name__] or ():
            measure(path.resolve())
