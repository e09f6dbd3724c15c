"""The examples in the README and the manual run, and their links lead somewhere."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import peers
import pytest
from samples import DATA, ROOT, dna, fasta, fastq

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A comment before a block names what it needs, or says that it is not run.
BLOCK = re.compile(r"(?:<!-- (.*?) -->\n)?```(sh|python)\n((?s:.*?))```")


def examples():
    """A page's blocks of one language share their state, unless they have needs of their own."""
    for page in PAGES:
        scripts = {}
        for note, language, code in BLOCK.findall(page.read_text("utf-8")):
            if not note.startswith("not run"):
                key = (language, note.removeprefix("needs: "))
                scripts[key] = scripts.get(key, "") + code
        for (language, needs), code in scripts.items():
            yield pytest.param(language, needs, code, id=f"{page.stem}-{language}-{needs}")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(("language", "needs", "code"), list(examples()))
def test_example_runs(cli, language, needs, code):
    if needs:
        (peers.program if language == "sh" else peers.module)(needs)
    shutil.copytree(DATA, "data")
    for mate in (1, 2):
        reads = fastq((dna(seed * mate, 100) for seed in range(20)), f"/{mate}")
        Path(f"reads_{mate}.fastq.gz").write_bytes(gzip.compress(reads.encode()))
    Path("genome.fasta").write_text(fasta([dna(1, 900) + "CAG" * 40 + dna(2) + "TTAGGG" * 30]))
    Path("genome.fasta.out").write_text("463 1.3 0.6 1.7 s0 11 30 (10) + L1 LINE/L1 1 463 (0) 1\n")
    Path("example").write_text(code, "utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["sh", "-e"] if language == "sh" else [sys.executable]
    done = subprocess.run(
        [*command, "example"], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    if needs == "distributed":
        for name in ("prion", "glycophorin"):
            on_one_machine = cli("genbank", "--exposure", f"data/{name}.fasta").out
            assert Path(f"data/{name}.gp").read_text() == on_one_machine


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
