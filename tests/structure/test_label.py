"""Labels from structures."""

import gzip
import io
from pathlib import Path

import numpy as np
import peers
import pytest
from Bio.Data.PDBData import residue_sasa_scales
from Bio.PDB import PDBParser
from samples import STRUCTURE
from structures import ATOMS, PDB_TEXT, put, rsa, shifted

import biomask

[EXPECTED] = biomask.label(STRUCTURE, as_deposited=True)


@pytest.fixture
def label(tmp_path):
    def of_lines(lines, **options):
        (tmp_path / "x.pdb").write_text("\n".join(lines))
        chains = biomask.label(tmp_path / "x.pdb", **options)
        structure = PDBParser(QUIET=True).get_structure("x", io.StringIO("\n".join(lines)))
        for chain, same in zip(chains, biomask.label(structure, **options), strict=True):
            assert (chain.id, chain.seq) == (same.id, same.seq)
            np.testing.assert_allclose(rsa(chain), rsa(same), atol=0.005)
        return chains

    return of_lines


def test_selenomethionine_is_m(label):
    assert (EXPECTED.id, len(EXPECTED), EXPECTED.seq.count("M")) == ("1A7G_E", 82, 1)
    [chain] = label([put(put(x, 0, "HETATM"), 17, "MSE") if "MET" in x else x for x in ATOMS])
    assert chain.seq == EXPECTED.seq
    np.testing.assert_array_equal(rsa(chain), rsa(EXPECTED))


def test_agrees_with_freesasa(tmp_path):
    (tmp_path / "x.pdb").write_text("\n".join(ATOMS))
    largest = residue_sasa_scales["Wilke"]
    theirs = np.array(
        [area / largest[name] for name, area in peers.freesasa_areas(tmp_path / "x.pdb")]
    )
    np.testing.assert_allclose(rsa(EXPECTED), np.minimum(theirs, 1), atol=0.02)
    buried = np.array(list(EXPECTED.letter_annotations["observed_exposure"])) == "*"
    assert (buried == (theirs < 0.07)).mean() >= 0.97


@pytest.mark.parametrize(
    "lines",
    [
        ["MODEL        1", *ATOMS, "ENDMDL", "MODEL        2", *ATOMS[:99], "ENDMDL"],
        [y for x in ATOMS for y in (put(x, 16, "A"), put(shifted(x, 1), 16, "B"))],
        [y for x in ATOMS for y in (x, put(put(shifted(x, 1), 12, "H" + x[13:16]), 76, " H"))],
        [*ATOMS, *[put(ATOMS[0], 0, "ANISOU")[:28] + "    100" * 6] * 2],
        [*ATOMS, *(put(put(shifted(x, 3), 0, "HETATM"), 17, "GLY E 900") for x in ATOMS[:4])],
    ],
    ids=["second model", "alternate locations", "hydrogens", "stray ANISOU", "free amino acid"],
)
def test_what_is_left_out(label, lines):
    [chain] = label(lines)
    np.testing.assert_array_equal(rsa(chain), rsa(EXPECTED))


def test_chains_cover_each_other_unless_alone(label):
    dimer = [*ATOMS, *(put(shifted(line, 15), 21, "B") for line in ATOMS)]
    assert rsa(label(dimer)[0]).sum() < rsa(EXPECTED).sum() - 1
    np.testing.assert_array_equal(rsa(label(dimer, alone=True)[0]), rsa(EXPECTED))


def test_a_chain_break_starts_a_segment(label, cli):
    [chain] = label([line for line in ATOMS if int(line[22:26]) not in (301, 302)])
    assert chain.letter_annotations["segment"].tolist() == [1] * 10 + [2] * 70
    assert list(map(len, cli("label", "x.pdb").out.splitlines())) == [10, 10, 70, 70]


def test_folder_with_mmcif_and_a_bad_file(cli):
    Path("all").mkdir()
    Path("all/a.ent.gz").write_bytes(gzip.compress(PDB_TEXT.encode()))
    Path("all/b.cif").write_bytes(STRUCTURE.read_bytes())
    pair = f"{EXPECTED.seq}\n{EXPECTED.letter_annotations['observed_exposure']}\n"
    assert cli("label", "--ids", "--as-deposited", "all").out == f">a_E\n{pair}>b_E\n{pair}"
    Path("all/c.pdb").write_text("<html>Not found</html>")
    assert cli("label", "all", "-o", "out").refused("c.pdb", "no atoms")
    assert not Path("out").exists()
    outcome = cli("label", "--keep-going", "--as-deposited", "all")
    assert (outcome.out, "c.pdb" in outcome.err) == (pair * 2, True)


def test_many_files_in_parallel_keep_their_order(cli):
    for number in range(12):
        Path(f"{number:02}.pdb").write_text("\n".join(ATOMS[20 * number :]) + "\n")
    assert (
        cli("label", ".", "--ids", "--threads", 2).out
        == cli("label", ".", "--ids", "--threads", 1).out
    )


def test_incomplete_structures_are_refused(cli):
    for atoms in (["CA"], ["N", "CA", "C", "O"]):
        text = "\n".join(x for x in ATOMS if x[12:16].strip() in atoms)
        assert cli("label", text=text).refused("side chains")
    assert cli("label", text="\n".join(ATOMS)[:-20]).refused("cut off")
