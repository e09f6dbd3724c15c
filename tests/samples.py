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
FIXTURES = ROOT / "tests" / "fixtures"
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


def satellites(seed, length):
    """Random DNA with arrays of long units, whose copies have substitutions and indels."""
    rng, parts = random.Random(seed), []
    while sum(map(len, parts)) < length:
        unit = uniform(rng.random(), rng.choice([2, 5, 17, 40, 90, 171]))
        edits = (lambda x: "", lambda x: x + rng.choice("ACGT"), lambda x: rng.choice("ACGT"))
        array = unit * rng.randint(3, 30)
        parts += [uniform(rng.random(), rng.randint(0, 900))]
        parts += [x if rng.random() > 0.04 else rng.choice(edits)(x) for x in array]
    return "".join(parts)[:length]


def junk_read(rng, length, period):
    """A random unit repeated, with 8% errors of which a fifth are indels."""
    letters = []
    for letter in rng.choices("ACGT", k=period) * (2 * length // period):
        chance = rng.random()
        if chance < 0.064:
            letters.append(rng.choice("ACGT".replace(letter, "")))
        elif chance >= 0.072:
            letters += [letter, rng.choice("ACGT")] if chance < 0.08 else [letter]
    return "".join(letters[:length])
