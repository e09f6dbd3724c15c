"""Timing commands and calls, and printing the results as Markdown rows."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))  # for the tests' `peers` and `samples`

BIOMASK = Path(sys.executable).with_name("biomask")
SCRIPT = [sys.executable, Path(__file__).with_name("peer_scripts.py")]
REPEATS = 3
# With its other filters and its statistics off, as far as it allows.
FASTP = ["fastp", "-y", "-A", "-Q", "-L", "-G", "--dont_eval_duplication", "-w", "2"]
BBDUK = ["bbduk.sh", "-Xmx1g", "entropy=0.7", "interleaved=f", "qin=33", "overwrite=t", "threads=2"]
os.environ.pop("PYTHONUNBUFFERED", None)  # it would slow the peers' scripts


def command(*arguments):
    """A function that runs the command and returns its peak memory in MB. Needs GNU time."""

    def run():
        with tempfile.TemporaryDirectory() as folder:
            measured = ["time", "-f", "%M", "-o", "memory", *map(str, arguments)]
            done = subprocess.run(
                measured, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
            if done.returncode:
                sys.exit(f"{measured} failed: {done.stderr}")
            return int(Path(folder, "memory").read_text()) / 1024

    return run


def best_times(*calls, repeats=None):
    """Each call's best wall time. They take turns, so that a noisy spell hits them alike."""
    best = [float("inf")] * len(calls)
    for _ in range(repeats or REPEATS):
        for number, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[number] = min(best[number], time.perf_counter() - start)
    return best


def row(*cells):
    print(
        "|",
        " | ".join(f"{x:.3g}" if isinstance(x, float) else str(x) for x in cells),
        "|",
        flush=True,
    )


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def compare(measure, ours, peers):
    """A row for each peer: its time, ours, and the ratio."""
    ours()  # compile, and warm the file cache
    our_time, *times = best_times(ours, *peers.values())
    for name, seconds in zip(peers, times, strict=True):
        row(measure, name, seconds, our_time, f"{seconds / our_time:.1f}x")
