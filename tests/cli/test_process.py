"""The command as a process: start-up, pipes, signals and unwritable folders."""

import gzip
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest
from samples import COMMAND, PRION, dna, fasta

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, **options)


def test_import_and_help_load_nothing_heavy():
    script = (
        "import sys, atexit, biomask.cli\n"
        "heavy = {'numba', 'numpy', 'onnxruntime', 'Bio'}\n"
        "atexit.register(lambda: print(heavy & set(sys.modules)))\n"
        "biomask.cli.main(['fasta', '--help'])"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--soft" in output
    assert output.endswith("set()\n")


def test_compressed_pipe_read_twice_and_dev_stdout():
    text = gzip.compress(PRION.read_bytes())
    options = ("--method", "entropy", "--cutoff", "pooled", "-o", "/dev/stdout")
    assert run("regions", *options, input=text).stdout.split()[1::3] == [b"50", b"111", b"246"]


def test_named_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([*COMMAND, "fasta", "-q", PRION, "-o", tmp_path / "pipe"]):
        assert (tmp_path / "pipe").read_text().count("X") == 98


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "in").write_text(fasta([dna(1)] * 9000))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "fasta", tmp_path / "in"], **pipes) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)]
)
def test_an_interrupt_leaves_the_old_file(tmp_path, number, status):
    (tmp_path / "out").write_text("precious")
    with subprocess.Popen(
        [*COMMAND, "fasta", "-o", tmp_path / "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # if run in the background
    ) as process:
        process.stdin.write(fasta([dna(1)] * 9000).encode())  # returns once most has been read
        time.sleep(0.2)
        process.send_signal(number)
        process.stdin.close()
        assert (process.wait(), b"Traceback" in process.stderr.read()) == (status, False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_many_first_runs_at_once_and_the_notice_on_a_terminal(tmp_path):
    import pty

    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    command, (screen, terminal) = [*COMMAND, "regions", PRION], pty.openpty()
    processes = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment)
        for _ in range(3)
    ]
    assert [process.communicate()[0].count(b"\n") for process in processes] == [4, 4, 4]
    assert b"compiling" in os.read(screen, 1 << 16)
    assert not list(tmp_path.rglob("dust*"))
    assert run("regions", PRION, env=environment).stdout.count(b"\n") == 4


def test_prediction_leaves_no_telemetry_id_in_the_home_folder(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    assert run("exposure", PRION, env=environment).returncode == 0
    assert not [path for path in tmp_path.rglob("*") if "onnxruntime" in str(path).lower()]


def test_nowhere_to_cache_kernels():
    # With only this locator and no folder named, numba finds what a read-only install gives it.
    environment = {**os.environ, "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    environment.pop("NUMBA_CACHE_DIR", None)
    assert run("regions", PRION, env=environment).stdout.count(b"\n") == 4


@pytest.mark.parametrize(
    "line", ["fasta a.fa >> a.fa", "fasta < a.fa >> a.fa", "regions -o z < z", "fasta *.fa > z.fa"]
)
def test_standard_streams_do_not_lead_to_an_input(tmp_path, line):
    for name in ("a.fa", "z.fa", "z"):
        (tmp_path / name).write_bytes(PRION.read_bytes())
    done = subprocess.run(
        f"{shlex.join(COMMAND)} {line}", shell=True, cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, b"in use" in done.stderr) == (2, True)
    assert (tmp_path / "a.fa").read_bytes() == PRION.read_bytes()


def test_closed_standard_streams():
    command = shlex.join([*COMMAND, "regions", str(PRION)])
    done = subprocess.run(f"{command} >&-", shell=True, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"biomask: error: standard output is closed\n")
    assert (
        subprocess.run(f"{command} 2>&-", shell=True, capture_output=True).stdout.count(b"\n") == 4
    )
