"""Score every model beside reprof on a TSV of labelled chains: `accuracy.py FILE [MODEL...]`."""

import sys
import tempfile
import time
from pathlib import Path

from timing import row, table

# isort: split
import numpy as np
import peers
from samples import AMINO_ACIDS

import biomask
from biomask.prediction.metrics import score

RESAMPLES = 1000


def by_reprof(chains):
    for chain in chains:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.fasta").write_text(f">x\n{chain.seq}\n")
            peers.run("reprof", "-i", "in.fasta", "-o", "out", cwd=folder)
            lines = Path(folder, "out").read_text().splitlines()
        rsa = np.array([int(line.split()[8]) / 100 for line in lines if line[:1].isdigit()])
        yield rsa < 0.07, 1 - rsa, rsa


def by_biomask(model, decode, chains):
    for chain in biomask.annotate(chains, exposure=model, decode=decode):
        values = chain.letter_annotations
        rsa = np.array(values.get("rsa", [np.nan] * len(chain)))
        yield np.array(list(values["exposure"])) == "*", np.array(values["p_buried"]), rsa


def report(name, chains, predictions):
    start = time.perf_counter()
    predictions = list(predictions)
    speed = sum(map(len, chains)) / (time.perf_counter() - start)
    columns = []
    for chain, (buried, p_buried, rsa) in zip(chains, predictions, strict=True):
        standard = np.isin(list(chain.seq), list(AMINO_ACIDS))
        observed = np.array(list(chain.letter_annotations["observed_exposure"])) == "*"
        observed_rsa = np.array(chain.letter_annotations["observed_rsa"])
        columns.append([x[standard] for x in (observed, buried, p_buried, observed_rsa, rsa)])

    def pooled(numbers):
        return score(*map(np.concatenate, zip(*(columns[n] for n in numbers), strict=True)))

    scores = pooled(range(len(chains)))
    draws = np.random.default_rng(0).integers(len(chains), size=(RESAMPLES, len(chains)))
    resampled = [pooled(numbers) for numbers in draws]

    def shown(field, interval=False):
        if getattr(scores, field) is None or (name == "reprof" and field == "calibration_error"):
            return ""
        low, high = np.percentile([getattr(x, field) for x in resampled], [2.5, 97.5])
        return f"{getattr(scores, field):.3f}" + (f" ({low:.3f}-{high:.3f})" if interval else "")

    others = map(shown, ("mcc_20", "accuracy", "auc", "calibration_error"))
    row(
        name, shown("mcc", True), shown("pearson_r", True), *others, f"{float(f'{speed:.2g}'):,.0f}"
    )


def main(path, *names):
    chains = list(biomask.io.parse(path, "exposure-tsv"))
    table(
        "Model",
        "MCC",
        "r of RSA",
        "MCC at 20%",
        "Accuracy",
        "AUC",
        "Calibration error",
        "Residues/s",
    )
    for name in names or ("reprof", "hmm", "neural", "esm-8m", "esm-35m", "esm"):
        if name == "reprof":
            report(name, chains, by_reprof(chains))
            continue
        model = biomask.load_model(name)
        for decode in model.decodings:
            list(by_biomask(model, decode, chains[:2]))  # load and compile
            title = f"`{name}`, {decode}" if len(model.decodings) > 1 else f"`{name}`"
            report(title, chains, by_biomask(model, decode, chains))


if __name__ == "__main__":
    main(*sys.argv[1:])
