"""The share of junk and of real reads that each filter drops: `junk_reads.py GENOME...`."""

import random
import sys
import tempfile
from pathlib import Path

from timing import BBDUK, BIOMASK, FASTP, row, table

# isort: split
import peers
from samples import fastq, junk_read

import biomask

READS = {50: 20_000, 75: 20_000, 150: 20_000, 250: 20_000, 5000: 1000}  # by their length


def cut_from(genome, length, rng):
    while "N" in (read := genome[(start := rng.randrange(len(genome) - length)) : start + length]):
        pass
    return read


def dropped(sets):
    """For each filter, the per cent of each set."""
    with tempfile.TemporaryDirectory() as folder:
        source, kept = Path(folder, "in.fastq"), Path(folder, "out.fastq")
        source.write_text("".join(fastq(reads, f"s{number}") for number, reads in enumerate(sets)))
        filters = {
            "`--drop-repeats`": [BIOMASK, "fastq", "--drop-repeats", source, "-o", kept],
            "`--max-masked 0.5`": [BIOMASK, "fastq", "--max-masked", 0.5, source, "-o", kept],
            "`fastp -y`": [*FASTP, "-i", source, "-o", kept],
            "`bbduk entropy=0.7`": [*BBDUK, f"in={source}", f"out={kept}"],
        }
        for name, command in filters.items():
            peers.run(*command, cwd=folder)
            names = [x.partition("s")[2] for x in kept.read_text().splitlines()[::4]]
            yield (
                name,
                [f"{100 - 100 * names.count(str(n)) / len(x):.1f}" for n, x in enumerate(sets)],
            )


if __name__ == "__main__":
    rng = random.Random(2027)
    genomes = [
        "N".join(str(x.seq).upper() for x in biomask.io.parse(path)) for path in sys.argv[1:]
    ]
    table(
        "Bases", "Filter", "Junk, units of 1-3", "Junk, 4-6", *(Path(x).name for x in sys.argv[1:])
    )
    for length, count in READS.items():
        sets = [
            [junk_read(rng, length, rng.randint(low, low + 2)) for _ in range(count // 4)]
            for low in (1, 4)
        ]
        sets += [[cut_from(genome, length, rng) for _ in range(count)] for genome in genomes]
        for name, shares in dropped(sets):
            row(length, name, *shares)
