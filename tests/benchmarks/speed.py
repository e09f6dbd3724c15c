"""Time biomask and its peers side by side on any uncompressed files, and print the ratios."""

import argparse
import random
import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import timing
from timing import BBDUK, BIOMASK, FASTP, SCRIPT, command, compare, table

# isort: split
import definitions
import peers
from agreement import assembled
from samples import AMINO_ACIDS

import biomask

THREADS = []


def ours(*arguments):
    return command(BIOMASK, *arguments, *THREADS)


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
    masker, dust = peers.module("pydustmasker").DustMasker, biomask.Dust()
    others = {"pydustmasker": lambda: [masker(x).intervals for x in sequences]}
    reads = f"{len(sequences):,} reads of {path.name}"
    compare(
        f"A loop of `intervals`, {reads}", lambda: [dust.intervals(x) for x in sequences], others
    )
    compare(
        f"`intervals_of_each`, {reads}",
        lambda: list(dust.intervals_of_each(sequences, threads=1)),
        others,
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


def tantan_gaps(path):
    is_protein = "L" in next(biomask.io.parse(path))[:1000].seq
    theirs = command("tantan", *(["-p", "-a11"] if is_protein else ["-a3"]), "-b2", path)
    gaps = ("--gap-open", 11 if is_protein else 3, "--gap-extend", 2)
    masking = ours("fasta", "--soft", "--method", "tantan", *gaps, path)
    compare(f"tantan with gaps, {path.name}", masking, {"tantan": theirs})


def longdust(path):
    others = {"pydustmasker script": command(*SCRIPT, "longdust", path)}
    compare(f"longdust, {path.name}", ours("fasta", "--soft", "--method", "longdust", path), others)


def repeats(path):
    others = {"tantan -f4": command("tantan", "-f4", path)}
    compare(f"`repeats`, {path.name}", ours("repeats", path), others)


def union(path):
    apart = [ours("fasta", "--method", name, path) for name in ("dust", "tantan")]
    others = {"our two runs": lambda: [run() for run in apart]}
    compare(f"dust,tantan, {path.name}", ours("fasta", "--method", "dust,tantan", path), others)


def given_regions(path):
    rng, records = random.Random(0), [(x.id, len(x)) for x in biomask.io.parse(path)]
    picks = rng.choices(records, [length for _, length in records], k=10**6)
    starts = ((name, rng.randrange(length), length) for name, length in picks)
    with tempfile.NamedTemporaryFile("w", suffix=".bed") as bed:
        bed.writelines(f"{x}\t{at}\t{min(n, at + rng.randint(10, 90))}\n" for x, at, n in starts)
        bed.flush()
        theirs = command(
            "bedtools", "maskfasta", "-soft", "-fi", path, "-bed", bed.name, "-fo", "out"
        )
        options = ("--soft", "--keep-case", "--method", "none", "--add-regions", bed.name)
        masking = ours("fasta", *options, path, "-o", "out")
        compare(f"A million regions, {path.name}", masking, {"bedtools maskfasta": theirs})


def reads(path):
    """`path` is interleaved. It is filtered as single reads, and as two files of mates."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("all.fastq", "1.fastq", "2.fastq")]
        files[0].symlink_to(path)
        for mate, file in enumerate(files[1:]):
            with file.open("w") as target:
                subprocess.run(
                    ["awk", f"int((NR - 1) / 4) % 2 == {mate}", path], stdout=target, check=True
                )
        for file in files:
            subprocess.run([sys.executable, "-m", "isal.igzip", "-2", file], check=True)
        for suffix in ("", ".gz"):
            every, first, second, out, other = (
                f"{x}{suffix}" for x in (*files, "a.fastq", "b.fastq")
            )
            fastp = (*FASTP, "-z", 1, "-o", out)  # level 1 is what biomask writes
            filtering = ("fastq", "--max-masked", 0.5, "-o", out)
            single = ours(*filtering, "--no-interleaved", every)
            compare(
                f"Read filter{suffix}, single", single, {"fastp -y": command(*fastp, "-i", every)}
            )
            paired = ours(*filtering, first, "--mate", second, "--mate-output", other)
            theirs = command(*fastp, "-i", first, "-I", second, "-O", other)
            compare(f"Read filter{suffix}, paired", paired, {"fastp -y": theirs})


def drop_repeats(path):
    theirs = command(*BBDUK, f"in={path}", "out=a.fastq")
    compare(
        f"`--drop-repeats`, {path.name}",
        ours("fastq", "--drop-repeats", path, "-o", "a.fastq"),
        {"bbduk": theirs},
    )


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
    def loop(folder):
        return command(
            "sh", "-c", 'for file in "$0"/*; do freesasa --format=seq "$file"; done', folder
        )

    count = len(list(path.iterdir()))
    compare(
        f"`label --as-deposited`, {count}",
        ours("label", "--as-deposited", path),
        {"freesasa": loop(path)},
    )
    with tempfile.TemporaryDirectory() as folder:
        for file in path.iterdir():
            Path(folder, file.name).write_text(assembled(file).make_pdb_string())
        compare(f"`label`, {count}", ours("label", path), {"freesasa, expanded": loop(folder)})


def esm(path):
    others = {"plain transformers": command(*SCRIPT, "transformers", path)}
    compare(
        f"`exposure --model esm`, {path.name}", ours("exposure", "--model", "esm", path), others
    )


MEASURES = [seg, dust, dust_library, dust_calls, entropy_library, tantan_dna, tantan_protein]
MEASURES += [tantan_gaps, longdust, repeats, union, given_regions, reads, drop_repeats]
MEASURES += [genbank, hmm, label, esm]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for measure in MEASURES:
        parser.add_argument(
            f"--{measure.__name__.replace('_', '-')}", nargs="+", type=Path, metavar="PATH"
        )
    parser.add_argument("--threads", help="for biomask's commands")
    parser.add_argument("--turns", type=int, default=timing.REPEATS, help="to take the best of")
    options = vars(parser.parse_args())
    THREADS += ["--threads", options["threads"]] if options["threads"] else []
    timing.REPEATS = options["turns"]
    table("Measure", "Peer", "Peer, s", "biomask, s", "Ratio")
    for measure in MEASURES:
        for path in options[measure.__name__] or ():
            measure(path.resolve())
