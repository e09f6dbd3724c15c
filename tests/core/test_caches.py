"""The kernel cache neither changes nor stops a result, and threads follow a container's quota."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import ROOT

import biomask
from biomask.core import parallel

KERNEL = """
from biomask.core.jit import kernel
from biomask.constant import VALUE

@kernel
def value():
    return VALUE
"""


@pytest.fixture
def run(tmp_path):
    shutil.copytree(
        ROOT / "biomask",
        tmp_path / "biomask",
        ignore=shutil.ignore_patterns("__pycache__", "models"),
    )
    (tmp_path / "biomask/example.py").write_text(KERNEL)

    def with_constant(value, before=""):
        (tmp_path / "biomask/constant.py").write_text(f"VALUE = {value}")
        script = (
            f"{before}from biomask.example import value as f; print(f(), len(f.stats.cache_hits))"
        )
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-Bc", script],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip() or done.stderr

    return with_constant


def test_an_upgrade_damage_or_a_full_quota(run, tmp_path):
    assert [run(1), run(1), run(2), run(2)] == ["1 0", "1 1", "2 0", "2 1"]
    upgrade = "import biomask.example; open('biomask/constant.py', 'w').write('VALUE = 4'); "
    assert [run(5, upgrade), run(4), run(2)] == ["5 0", "4 0", "2 0"]
    [file] = (tmp_path / "cache").rglob("*.kernel")
    whole = file.read_bytes()
    for damaged in (whole[:100], whole[:-50] + bytes(50)):
        file.write_bytes(damaged)
        assert run(2) == "2 0"
    if os.name == "posix":
        assert run(3, "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (99, 99)); ") == "3 0"
    assert list(file.parent.iterdir()) == [file]


def test_threads_follow_the_quota(monkeypatch, tmp_path):
    monkeypatch.setattr(parallel, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(parallel, "_usable_cores", parallel._usable_cores.__wrapped__)
    for quota, cores in (("max 100000", 64), ("250000 100000", 3)):
        (tmp_path / "cpu.max").write_text(quota)
        assert parallel.thread_count(None) == parallel.thread_count(1000) == cores


def test_cached_kernels_run_without_the_compiler():
    script = """
import sys, biomask
for method in biomask.Dust(), biomask.Longdust(), biomask.Entropy(), biomask.Tantan(gap_extend=2):
    method.intervals("ACGTTG" * 50)
biomask.Seg().intervals("QQQP" * 50)
print("numba.np.arraymath" in sys.modules)
"""
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs[1] == "False\n"
    # Only the compiler sets up numba's allocator, so no kernel may call it.
    folder = Path(os.environ.get("NUMBA_CACHE_DIR", Path(biomask.__file__).parent))
    kernels = list(folder.rglob("*.kernel"))
    assert kernels
    assert [file.name for file in kernels if b"NRT_" in file.read_bytes()] == []
