"""The reference tools, run on lists of sequences. Shared by the tests and the benchmark."""

import importlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

os.environ["BLAST_USAGE_REPORT"] = "false"


def missing(what):
    """Skip the test, except in CI, which must have everything."""
    import pytest

    if os.environ.get("CI"):
        pytest.fail(f"CI lacks {what}")
    pytest.skip(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(name)


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return missing(name)


def run(name, *arguments, **options):
    command = [program(name), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def flags(length, intervals):
    result = np.zeros(length, bool)
    for start, end in intervals:
        result[start:end] = True
    return result


def _run_on(sequences, name, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.fasta")
        path.write_text("".join(f">s{n}\n{sequence}\n" for n, sequence in enumerate(sequences)))
        return run(name, *arguments, path)


def _ncbi_flags(sequences, name, *arguments):
    output = _run_on(sequences, name, *arguments, "-outfmt", "interval", "-in")
    records = [record.splitlines()[1:] for record in output.split(">")[1:]]
    return [
        flags(len(sequence), ((int(x.split()[0]), int(x.split()[2]) + 1) for x in lines))
        for sequence, lines in zip(sequences, records, strict=True)
    ]


def segmasker(sequences, seg):
    options = ("-window", seg.window, "-locut", seg.locut, "-hicut", seg.hicut)
    return _ncbi_flags(sequences, "segmasker", *options)


def dustmasker(sequences, dust):
    options = ("-window", dust.window, "-level", dust.level, "-linker", dust.linker)
    return _ncbi_flags(sequences, "dustmasker", *options)


def pydustmasker(sequences, dust):
    masker = module("pydustmasker").DustMasker
    options = {"window_size": dust.window, "score_threshold": dust.level}
    return [flags(len(x), masker(x, **options).intervals) for x in sequences]


def tantan(sequences, masker, protein):
    options = ["-r", masker.repeat_start, "-e", masker.repeat_end, "-d", masker.decay]
    options += ["-s", masker.threshold, *(["-w", masker.max_period] if masker.max_period else [])]
    for flag, name in zip("abij", ("gap_open", "gap_extend", "match", "mismatch"), strict=True):
        options += [] if getattr(masker, name) is None else [f"-{flag}", getattr(masker, name)]
    masks = [np.zeros(len(sequence), bool) for sequence in sequences]
    bed = _run_on(sequences, "tantan", "-f3", *options, *(["-p"] if protein else []))
    for name, start, end in map(str.split, bed.splitlines()):
        masks[int(name[1:])][int(start) : int(end)] = True
    return masks


def longdust(sequences, masker):
    peer = module("pydustmasker").LongdustMasker
    options = {"window_size": masker.window, "score_threshold": masker.threshold}
    options |= {"kmer": masker.kmer, "xdrop": masker.xdrop, "min_start_cnt": masker.start_count}
    shares = (masker.for_record(np.frombuffer(x.encode(), np.uint8)).gc for x in sequences)
    return [
        flags(len(x), peer(x, gc=None if gc == "none" else gc, **options).intervals)
        for x, gc in zip(sequences, shares, strict=True)
    ]


def tantan_tracts(sequences, protein):
    """The (period, copies, unit) of each (sequence, start, end)."""
    rows = map(str.split, _run_on(sequences, "tantan", "-f4", *["-p"] * protein).splitlines())
    return {(int(x[0][1:]), int(x[1]), int(x[2])): (int(x[3]), float(x[4]), x[5]) for x in rows}


def hmmlearn(model, **options):
    """The same model in hmmlearn, with all 40 states."""
    general = module("hmmlearn.hmm").CategoricalHMM(40, n_features=20, init_params="", **options)
    general.startprob_, general.transmat_ = model.start.copy(), model.transition.copy()
    general.emissionprob_ = model.emission
    return general


def hmmlearn_input(sequence):
    table = bytes.maketrans(b"ACDEFGHIKLMNPQRSTVWY", bytes(range(20)))
    return np.frombuffer(str(sequence).encode().translate(table), np.uint8).astype(int)[:, None]


def freesasa_areas(path):
    """The (name, area) of each residue, in file order."""
    lines = run("freesasa", "--format=seq", path).splitlines()
    return [(x.split()[-3], float(x.split()[-1])) for x in lines if x.startswith("SEQ")]
