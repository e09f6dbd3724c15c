"""Every public callable documents its parameters, and every docstring's examples run."""

import doctest
import importlib
import inspect
import pkgutil
import shutil
from pathlib import Path

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from samples import DATA, PRION

import biomask

PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (biomask, biomask.io, biomask.pipeline)
    for name in package.__all__
    if callable(getattr(package, name))
}
MODULES = [
    module.name
    for module in pkgutil.walk_packages(biomask.__path__, "biomask.")
    if ">>>" in Path(importlib.util.find_spec(module.name).origin).read_text("utf-8")
]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_is_complete(name):
    text = PUBLIC[name].__doc__
    assert ">>>" in text
    if inspect.isfunction(PUBLIC[name]):
        signature = inspect.signature(PUBLIC[name])
        assert [x for x in signature.parameters if f"{x}: " not in text] == []
        assert "Returns:" in text or signature.return_annotation is None


@pytest.mark.parametrize("name", MODULES)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DATA, "data")
    names = {
        x.__name__.rpartition(".")[2]: x
        for x in (biomask, Path, SeqIO, Seq, SeqFeature, SimpleLocation, SeqRecord)
    }
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(importlib.import_module(name), globs=names):
        test.globs["prion"] = SeqIO.read(PRION, "fasta")
        runner.run(test)
    assert runner.tries > runner.failures == 0
