"""Score models on labelled files, with intervals: `accuracy.py FILE... [--models NAME...]`."""

import argparse
import tempfile
import time
from pathlib import Path

from timing import row, table

# isort: split
import numpy as np
import peers

import biomask
from biomask.prediction import PACKAGED_MODELS
from biomask.prediction.metrics import score_chains
from biomask.prediction.tracks import TRACKS
from biomask.records.training import chain_of

RESAMPLES = 200


def by_reprof(records):
    for record in records:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.fasta").write_text(f">x\n{record.seq}\n")
            peers.run("reprof", "-i", "in.fasta", "-o", "out", cwd=folder)
            rows = [
                x.split() for x in Path(folder, "out").read_text().splitlines() if x[:1].isdigit()
            ]
        rsa = np.array([int(x[8]) / 100 for x in rows])
        structure = TRACKS["secondary_structure"].values([x[2] for x in rows])
        yield {
            "exposure": 1.0 * (rsa < 0.07),
            "p_buried": 1 - rsa,
            "rsa": rsa,
            "secondary_structure": structure,
        }


def by_biomask(model, records):
    for record in biomask.annotate(records, biomask.NoMask(), exposure=model):
        values = record.letter_annotations
        yield {key: track.values(values[key]) for key, track in TRACKS.items() if key in values}


def report(name, path):
    records = list(biomask.io.parse(path))
    chains = [
        chain_of(x, {key: track.observed_key for key, track in TRACKS.items()}) for x in records
    ]
    model = name != "reprof" and biomask.load_model(name)
    if model:
        list(by_biomask(model, records[:1]))  # load and compile
    start = time.perf_counter()
    predictions = list(by_biomask(model, records) if model else by_reprof(records))
    speed = sum(map(len, records)) / (time.perf_counter() - start)

    def pooled(numbers):
        return score_chains(
            [chains[n] for n in numbers], [predictions[n] for n in numbers]
        ).as_dict()

    draws = np.random.default_rng(0).integers(len(chains), size=(RESAMPLES, len(chains)))
    resampled = [pooled(numbers) for numbers in draws]
    for measure, value in pooled(range(len(chains))).items():
        if isinstance(value, float):
            low, high = np.percentile([x[measure] for x in resampled if measure in x], [2.5, 97.5])
            row(name, path.name, measure, f"{value:.3f} ({low:.3f}-{high:.3f})")
    row(name, path.name, "residues/s", f"{speed:,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--models", nargs="+", default=PACKAGED_MODELS, help="or reprof")
    options = parser.parse_args()
    table("Model", "File", "Measure", "Value")
    for name in options.models:
        for path in options.files:
            report(name, path)
