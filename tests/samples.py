"""Seeded sequences that are rich in the repeats that maskers care about."""

import random
import sys
from pathlib import Path

from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

ROOT = Path(__file__).parents[1]
DATA = ROOT / "data"
PRION, GLYCOPHORIN = DATA / "prion.fasta", DATA / "glycophorin.fasta"
CHAINS, STRUCTURE = DATA / "chains.paired.txt", DATA / "1A7G.cif"
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
COMMAND = [sys.executable, "-m", "biomask"]


def patchy(seed, length, alphabet, rare=""):
    """Random stretches, biased stretches and imperfect repeats, with a few `rare` letters."""
    rng, letters = random.Random(seed), []
    while len(letters) < length:
        size, style = rng.randint(3, 45), rng.random()
        if style < 0.45:
            letters += rng.choices(alphabet, k=size)
        elif style < 0.7:
            letters += rng.choices(rng.sample(alphabet, rng.randint(1, 3)), k=size)
        else:
            unit = rng.choices(alphabet, k=rng.randint(1, 7))
            letters += [x if rng.random() < 0.93 else rng.choice(alphabet) for x in unit * 9][:size]
        if rare and rng.random() < 0.3:
            letters += rng.choice(rare) * rng.randint(1, 3)
    return "".join(letters[:length])


def dna(seed, length=300, rare=""):
    return patchy(seed, length, "ACGT", rare)


def protein(seed, length=300, rare=""):
    return patchy(seed, length, AMINO_ACIDS, rare)


def uniform(seed, length, alphabet="ACGT"):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def record(letters, name="r", **annotations):
    return SeqRecord(Seq(letters), name, name, "", annotations=annotations)


def fasta(sequences):
    return "".join(f">s{number}\n{letters}\n" for number, letters in enumerate(sequences))


def fastq(sequences, suffix=""):
    return "".join(f"@r{n}{suffix}\n{x}\n+\n{'I' * len(x)}\n" for n, x in enumerate(sequences))


def sequences_in(text):
    return ["".join(entry.splitlines()[1:]) for entry in ("\n" + text).split("\n>")[1:]]


def runs(flags):
    """The (start, end) of each run of true values."""
    padded = [False, *map(bool, flags), False]
    edges = [at for at in range(len(padded) - 1) if padded[at] != padded[at + 1]]
    return list(zip(edges[::2], edges[1::2], strict=True))
