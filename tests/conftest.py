import os
from dataclasses import dataclass

import pytest
from Bio import SeqIO
from samples import DATA

from biomask.cli import main


@dataclass
class Outcome:
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        assert self.status == 0, self.err
        return self.data.decode()

    def refused(self, *words, status=1):
        """Whether the command failed with one line that holds all the words."""
        lines = [line for line in self.err.splitlines() if "warning:" not in line]
        assert (self.status, len(lines)) == (status, 1), self.err
        return all(word in lines[0] for word in words) or pytest.fail(f"{words} not in {lines[0]}")


@pytest.fixture
def cli(capfdbinary, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder. `text` becomes the file `in.txt`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def run(*arguments, text=None):
        if text is not None:
            (tmp_path / "in.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
            arguments = (*arguments, "in.txt")
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capfdbinary.readouterr()
        return Outcome(stopped.value.code or 0, out, err.decode())

    return run


@pytest.fixture
def prion():
    return SeqIO.read(DATA / "prion.fasta", "fasta")


@pytest.fixture
def small_pieces(monkeypatch):
    """Call to cut work far finer than usual."""

    def shrink(letters=97):
        monkeypatch.setattr("biomask.masking.pieces.PIECE_LETTERS", letters)
        monkeypatch.setattr("biomask.core.batches.BATCH_RECORDS", 3)

    return shrink
