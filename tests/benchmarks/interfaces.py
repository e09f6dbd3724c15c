"""Time start-up, every command and every public function, and show how they scale."""

import argparse
import io
import os
import sys
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

from timing import BIOMASK, best_times, command, row, table

# isort: split
from samples import CHAINS, PRION, STRUCTURE, dna, fastq

import biomask


def start_up(_, folder):
    (folder / "dna.fa").write_text(f">a\n{dna(1, 1000)}\n")
    (folder / "reads.fq").write_text(fastq(dna(seed, 100) for seed in range(10)))
    runs = [
        ["--help"],
        ["fasta", PRION],
        ["fasta", folder / "dna.fa"],
        ["fasta", "--method", "tantan", PRION],
        ["regions", PRION],
        ["repeats", PRION],
        ["genbank", PRION],
        ["fastq", folder / "reads.fq"],
        ["exposure", PRION],
        ["exposure", "--model", "hmm", PRION],
        ["label", STRUCTURE],
        ["train", CHAINS],
        ["evaluate", CHAINS],
        ["plot", PRION],
    ]
    table("Command, tiny input", "First run, s", "Later runs, s", "Times `import numba`")
    for number, arguments in enumerate(runs):
        os.environ["NUMBA_CACHE_DIR"] = str(folder / f"cache{number}")
        ours = command(BIOMASK, *arguments)
        [first] = best_times(ours, repeats=1)
        later, numba = best_times(ours, command(sys.executable, "-c", "import numba"), repeats=7)
        row(f"`{' '.join(getattr(x, 'name', x) for x in arguments)}`", first, later, later / numba)
    del os.environ["NUMBA_CACHE_DIR"]


def commands(files, _):
    both = [["fasta"], ["fasta", "--method", "entropy"], ["fasta", "--method", "tantan"]]
    both += [
        ["regions", "--format", x]
        for x in ("bed", "gff3", "tsv", "interval", "maskinfo", "summary")
    ]
    both += [["genbank"], ["plot"], ["repeats"], ["fasta", "--method", "auto,tantan"]]
    runs = [[*arguments, path] for arguments in both for path in (files.proteins, files.genome)]
    runs += [
        ["exposure", "--model", "hmm", "--format", "tsv", files.proteins],
        ["exposure", files.proteins],
        ["train", "--unlabelled", files.proteins],
        ["fastq", "--soft", files.reads],
        ["fastq", "--drop-repeats", files.reads],
        ["fasta", files.reads],
        ["regions", "--cds", files.genbank],
        ["exposure", "--model", "hmm", "--format", "summary", files.proteins],
        ["genbank", "--cds", files.genbank],
        ["train", files.labels],
        ["evaluate", files.labels],
    ]
    table("Command", "Input", "Seconds", "Peak MB")
    for *arguments, path in runs:
        row(f"`{' '.join(arguments)}`", path.name, *time_and_memory(*arguments, path))


def time_and_memory(*arguments):
    run, memory = command(BIOMASK, *arguments), []
    [seconds] = best_times(lambda: memory.append(run()), repeats=2)
    return seconds, round(min(memory))


def library(files, _):
    proteins = list(biomask.io.parse(files.proteins))[:2000]
    chromosome = next(biomask.io.parse(files.genome))
    hmm = biomask.load_model("hmm")
    one_by_one = {
        "soft_mask": biomask.soft_mask,
        "hard_mask": biomask.hard_mask,
        "annotate_complexity": biomask.annotate_complexity,  # after those, which would reuse it
        "Entropy.intervals": biomask.Entropy().intervals,
        "Tantan.intervals": biomask.Tantan().intervals,
        "Tantan.probabilities": biomask.Tantan().probabilities,
        "tandem_repeats": biomask.tandem_repeats,
        "entropy_profile": biomask.entropy_profile,
        "repetition_vector": biomask.repetition_vector,
        "annotate_entropy": biomask.annotate_entropy,
        "add_features": biomask.add_features,
        "restore_annotations": biomask.restore_annotations,
        "io.write, GenBank": lambda x: biomask.io.write(x, io.StringIO(), "genbank"),
    }
    for_proteins = {
        "annotate_exposure, hmm": partial(biomask.annotate_exposure, model=hmm),
        "annotate_exposure, neural": biomask.annotate_exposure,
    }
    batched = {
        "annotate": biomask.annotate,
        "annotate, hmm": partial(biomask.annotate, exposure=hmm),
        "annotate, neural": partial(biomask.annotate, exposure=True),
        "intervals_of_each": biomask.Tantan().intervals_of_each,
        "region_table": biomask.region_table,
        "Entropy.fit": lambda records: [biomask.Entropy().fit(records)],
    }

    def seconds(work):
        return best_times(lambda: deque(work(), 0))[0]

    table("Function", "µs a protein", "ns a base of a chromosome")
    for name, function in (one_by_one | for_proteins).items():
        each = seconds(partial(map, function, proteins)) / len(proteins) * 1e6
        whole = name in one_by_one and seconds(partial(map, function, [chromosome]))
        row(f"`{name}`", round(each), whole / len(chromosome) * 1e9 if whole else "")
    for name, function in batched.items():
        each = seconds(partial(function, proteins)) / len(proteins) * 1e6
        row(
            f"`{name}`",
            round(each),
            seconds(partial(function, [chromosome])) / len(chromosome) * 1e9,
        )


def scaling(files, folder):
    bases = str(next(biomask.io.parse(files.genome)).seq).replace("N", "")

    def chromosome(length):
        letters = (bases * (length // len(bases) + 1))[:length]
        return ">x\n" + "\n".join(letters[at : at + 60] for at in range(0, length, 60)) + "\n"

    cases = [
        ("proteins", ["fasta"], lambda n: files.proteins.read_text() * 10 * n),
        ("reads", ["fastq", "--max-masked", "0.5"], lambda n: files.reads.read_text() * 3 * n),
        ("25 Mb chromosome", ["fasta", "--soft"], lambda n: chromosome(25_000_000 * n)),
        ("four of those", ["fasta", "--soft"], lambda n: chromosome(25_000_000 * n) * 4),
        ("25 Mb chromosome", ["fasta", "--method", "tantan"], lambda n: chromosome(25_000_000 * n)),
        ("5 Mb chromosome", ["genbank"], lambda n: chromosome(5_000_000 * n)),
        *(
            (
                f"1 M poly-{letter}",
                ["fasta", "--method", method],
                lambda n, x=letter: f">x\n{x * 10**6 * n}\n",
            )
            for letter, method in (("A", "dust"), ("Q", "seg"), ("A", "tantan"), ("A", "entropy"))
        ),
        *(
            (
                f"0.5 Mb of {name}",
                arguments,
                lambda n, x=unit: f">x\n{x * (500_000 * n // len(x))}\n",
            )
            for name, unit in (("satellite", bases[:171]), ("poly-A", "A"), ("N", "N"))
            for arguments in (
                ["repeats"],
                ["fasta", "--method", "longdust"],
                ["fasta", "--method", "tantan:gap_extend=2"],
            )
        ),
    ]
    table("Input", "Command", "Seconds", "Peak MB", "Seconds at 10x", "Peak MB at 10x")
    for name, arguments, text_at in cases:
        cells = []
        for size in (1, 10):
            (folder / "input").write_text(text_at(size))
            cells += time_and_memory(*arguments, folder / "input")
        row(name, f"`{' '.join(arguments)}`", *cells)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (start_up, commands, library, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=sections)
    for name in ("proteins", "genome", "reads", "genbank", "labels"):
        parser.add_argument(f"--{name}", type=lambda path: Path(path).resolve(), metavar="FILE")
    files = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in files.sections:
            sections[name](files, Path(folder))
