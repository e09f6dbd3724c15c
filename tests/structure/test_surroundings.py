"""Authors' numbers, assemblies, files as programs write them, and values written back."""

import io
from pathlib import Path

import gemmi
import numpy as np
import peers
import pytest
from Bio.Data.PDBData import residue_sasa_scales
from samples import STRUCTURE
from structures import ATOMS, PDB_TEXT, put, rsa, shifted

import biomask

[MONOMER], [DIMER] = biomask.label(STRUCTURE, as_deposited=True), biomask.label(STRUCTURE)


@pytest.fixture
def label(tmp_path):
    def of_lines(lines, name="x.pdb", **options):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        return biomask.label(tmp_path / name, **options)

    return of_lines


def number(line):
    return int(line[22:26])


def expanded():
    structure = gemmi.read_structure(str(STRUCTURE))
    structure.transform_to_assembly("1", gemmi.HowToNameCopiedChain.Short)
    return [x for x in structure.make_pdb_string().splitlines() if x.startswith("ATOM")]


def test_the_assembly_is_freesasas_on_the_expanded_file(label, tmp_path):
    np.testing.assert_allclose(rsa(label(expanded())[0]), rsa(DIMER), atol=0.005)
    areas = peers.freesasa_areas(tmp_path / "x.pdb")[: len(DIMER)]
    theirs = [min(1, area / residue_sasa_scales["Wilke"][name]) for name, area in areas]
    np.testing.assert_allclose(rsa(DIMER), theirs, atol=0.02)
    assert rsa(DIMER).sum() < rsa(MONOMER).sum() - 3


def test_the_assembly_from_pdb_remarks_and_from_the_models_of_pdb1(label, cli):
    np.testing.assert_allclose(rsa(label(PDB_TEXT.splitlines())[0]), rsa(DIMER), atol=0.005)
    lines = [put(x, 21, "E") for x in expanded()]
    models = [
        "MODEL        1",
        *lines[: len(ATOMS)],
        "ENDMDL",
        "MODEL        2",
        *lines[len(ATOMS) :],
        "ENDMDL",
    ]
    np.testing.assert_allclose(rsa(label(models, "x.pdb1")[0]), rsa(DIMER), atol=0.005)
    assert "1 in an assembly" in cli("label", STRUCTURE).err
    assert "1 as deposited" in cli("label", "--as-deposited", STRUCTURE).err


def test_chains_and_ligands(label):
    np.testing.assert_allclose(rsa(*label(expanded(), chains="E")), rsa(MONOMER), atol=0.005)
    with pytest.raises(biomask.BiomaskError, match="no chain Z"):
        label(ATOMS, chains=["Z"])
    bound = [*ATOMS, *(put(put(shifted(x, 4), 0, "HETATM"), 17, "LIG E 900") for x in ATOMS[:5])]
    assert rsa(*label(bound, ligands=True))[0] < rsa(*label(bound))[0] == rsa(MONOMER)[0]


def test_rows_have_the_authors_numbers_and_the_full_sequences_positions(label, cli):
    lines = [x for x in PDB_TEXT.splitlines() if not (x in ATOMS and number(x) in (291, 301, 302))]
    lines = [put(x, 22, " 309A") if x in ATOMS and number(x) == 310 else x for x in lines]
    [chain] = label(lines)
    assert chain.letter_annotations["number"][15:18] == ["309", "309A", "311"]
    assert chain.letter_annotations["position"][:11].tolist() == [*range(2, 11), 13, 14]
    rows = [row.split("\t") for row in cli("label", "--format", "tsv", "x.pdb").out.splitlines()]
    assert [rows[17][at] for at in (1, -2, -1)] == ["20", "E", "309A"]
    assert (
        biomask.io.read(io.StringIO("\n".join(map("\t".join, rows)))).letter_annotations["number"][
            16
        ]
        == "309A"
    )


def test_a_chromophore_stays_in_its_chain_and_covers_it(label):
    def as_chromophore(line):
        name = line[12:16].strip()
        return put(
            put(put(line, 0, "HETATM"), 17, "CRO"),
            13,
            f"{name}1" if name in ("N", "CA", "C") else name,
        )

    [chain] = label([as_chromophore(x) if number(x) == 297 else x for x in ATOMS])
    assert (chain.seq[6], chain.letter_annotations["observed_exposure"][6]) == ("X", "?")
    assert set(chain.letter_annotations["segment"]) == {1}
    np.testing.assert_allclose(np.delete(rsa(chain), 6), np.delete(rsa(MONOMER), 6), atol=0.03)


@pytest.mark.parametrize(("name", "between"), [(" ", ["TER"]), (" ", []), ("A", [])])
def test_chains_that_share_an_id(label, cli, name, between):
    lines = [put(x, 21, name) for x in expanded()]
    first, second = label([*lines[: len(ATOMS)], *between, *lines[len(ATOMS) :]])
    assert first.id != second.id
    np.testing.assert_allclose([rsa(first), rsa(second)], [rsa(DIMER)] * 2, atol=0.02)
    assert "-1.00" not in [
        x[61:66] for x in cli("label", "--format", "pdb", "x.pdb").out.splitlines()
    ]


def test_unknown_is_not_exposed(label, cli):
    backbone = (" N  ", " CA ", " C  ", " O  ", " CB ")
    [chain] = label([x for x in ATOMS if number(x) != 297 or x[12:16] in backbone])
    assert np.flatnonzero(np.isnan(rsa(chain))).tolist() == [6]
    assert "no RSA for 1 residue" in cli("label", "x.pdb").err
    trace = [put(shifted(x, 50), 21, "B") for x in ATOMS if x[12:16] == " CA "]
    for lines in ([x for x in ATOMS if x[12:16] in backbone], [*ATOMS, *trace]):
        with pytest.warns(biomask.BiomaskWarning, match="side chains"):
            assert set(label(lines)[-1].letter_annotations["observed_exposure"]) == {"?"}


def as_gromacs(line):
    return (
        line[:66].replace("HIS E", "HISEE").replace("LYS E", "LYSHE").replace("CD1 ILE", "CD  ILE")
    )


@pytest.mark.parametrize(
    "lines",
    [
        list(map(as_gromacs, ATOMS)),
        [x.replace("HIS E", "HIE E").replace("ALA E 291", "NALAE 291") for x in ATOMS],
        [*ATOMS, put(put(ATOMS[0], 12, " ZZ "), 30, "9999.999" * 3).replace("ZZ ", "OXT")],
    ],
    ids=["GROMACS", "Amber", "a far atom"],
)
def test_files_as_programs_write_them(label, lines):
    [chain] = label(lines)
    assert chain.seq == MONOMER.seq
    np.testing.assert_allclose(rsa(chain)[1:], rsa(MONOMER)[1:], atol=0.005)


def test_minimal_mmcif_and_binary_cif(label, cli):
    columns = (
        "group_PDB label_atom_id label_comp_id auth_asym_id label_seq_id Cartn_x Cartn_y Cartn_z"
    )
    rows = [
        f"ATOM {x[12:16]} {x[17:20]} E {x[22:26]} {x[30:38]} {x[38:46]} {x[46:54]}" for x in ATOMS
    ]
    lines = ["data_x", "loop_", *(f"_atom_site.{name}" for name in columns.split()), *rows]
    np.testing.assert_allclose(rsa(*label(lines, "x.cif")), rsa(MONOMER), atol=0.005)
    assert cli("label", text=b"\x83\xa7version\xa50.3.0\xaadataBlocks\x91\0").refused("BinaryCIF")


@pytest.mark.parametrize("suffix", ["pdb", "cif"])
@pytest.mark.parametrize("source", ["in.pdb", STRUCTURE])
def test_values_go_back_into_the_b_factor_column(cli, source, suffix):
    Path("in.pdb").write_text(PDB_TEXT)
    assert cli("label", source, "-o", f"out.{suffix}").status == 0
    [model] = gemmi.read_structure(f"out.{suffix}")
    factors = [{atom.b_iso for atom in residue} for chain in model for residue in chain]
    np.testing.assert_allclose([x for [x] in factors[: len(DIMER)]], rsa(DIMER), atol=0.01)
    assert set.union(*factors[len(DIMER) :]) == {-1}
    assert cli("label", f"out.{suffix}", "-o", f"out.{suffix}").refused("in use", status=2)


def test_a_predicted_track_leaves_the_rest_of_the_file(cli):
    painted = cli("exposure", "--format", "pdb", "--track", "p_buried", text=PDB_TEXT).out
    assert [x[:60] + x[66:] for x in painted.splitlines()] == [
        x[:60] + x[66:] for x in PDB_TEXT.splitlines()
    ]
    factors = [
        float(x[60:66]) for x in painted.splitlines() if x.startswith("ATOM") and " CA " in x
    ]
    expected = biomask.annotate_exposure(DIMER[:]).letter_annotations["p_buried"]
    np.testing.assert_allclose(factors, expected, atol=0.006)


def test_structures_as_input(cli):
    cli("exposure", STRUCTURE, "-o", "both.tsv")
    both = biomask.io.read("both.tsv").letter_annotations
    assert (
        both["observed_exposure"]
        == DIMER.letter_annotations["observed_exposure"]
        != both["exposure"]
    )
    assert cli("evaluate", STRUCTURE).out == cli("evaluate", "both.tsv").out
    assert (
        cli("train", STRUCTURE, "-o", "m").status
        == cli("plot", STRUCTURE, "-o", "p.png").status
        == 0
    )


def test_a_bound_peptide_is_a_ligand_and_a_lone_modified_residue_is_not(label):
    lines = [
        x
        for x in PDB_TEXT.splitlines()
        if x[:3] != "END" and not (x in ATOMS and number(x) in (291, 370, 371))
    ]
    lines = [
        put(put(x, 0, "HETATM"), 17, "MSE") if " MET E " in x else x
        for x in lines
        if not (x in ATOMS and number(x) == 369)
    ]
    peptide = [
        put(put(shifted(x, 40), 0, "HETATM"), 22, f"{number(x) + 600:4}")
        for x in ATOMS
        if number(x) < 293
    ]
    [plain], [bound] = label(lines), label([*lines, *peptide])
    assert (bound.seq, bound.letter_annotations["position"][0]) == (plain.seq, 2)
    lone = [x for x in PDB_TEXT.splitlines() if not (x in ATOMS and number(x) in (369, 371))]
    [chain] = label(
        [
            put(put(x, 0, "HETATM"), 17, "MSE") if x in ATOMS and number(x) == 370 else x
            for x in lone
        ]
    )
    assert len(chain) == 80


def test_products_of_operators(label):
    document = gemmi.cif.read(str(STRUCTURE))
    document[0].find_values("_pdbx_struct_assembly_gen.oper_expression")[0] = "(1)(1-2)"
    np.testing.assert_allclose(rsa(*label([document.as_string()], "x.cif")), rsa(DIMER), atol=0.005)


def test_joined_files_frames_and_overflowed_coordinates(label, cli):
    lines = expanded()
    assert len(label([*lines[: len(ATOMS)], "END", *lines[len(ATOMS) :], "END"])) == 2
    assert len(label([*ATOMS, "END", *ATOMS, "END"])) == 1
    assert cli("label", text="\n".join([put(ATOMS[0], 30, "*" * 8), *ATOMS[1:]])).refused(
        "overflowed"
    )
    assert cli("label", text="").refused("no atoms")


def test_painting_finds_padded_numbers_and_keeps_going(cli):
    Path("all").mkdir()
    Path("all/a.pdb").write_text("\n".join(put(x, 21, " ") for x in expanded()))
    Path("all/b.pdb").write_text("\n".join(put(x, 22, f"{number(x):04}") for x in ATOMS))
    assert "-1.00" not in [
        x[61:66] for x in cli("label", "--format", "pdb", "all/b.pdb").out.splitlines()
    ]
    outcome = cli("label", "all", "--keep-going", "--format", "mmcif", "--output-dir", "new")
    assert ("share ids" in outcome.err, [x.name for x in Path("new").iterdir()]) == (
        True,
        ["b.cif"],
    )


def test_observed_labels_follow_the_threshold_and_plots_the_positions(label, cli):
    cli("label", STRUCTURE, "-o", "observed.tsv")
    cli("exposure", "observed.tsv", "--threshold", 0.25, "-o", "both.tsv")
    labels = biomask.io.read("both.tsv").letter_annotations["observed_exposure"]
    assert (
        labels
        == biomask.label(STRUCTURE, threshold=0.25)[0].letter_annotations["observed_exposure"]
    )
    [chain] = label([x for x in ATOMS if not 300 <= number(x) < 310])
    assert biomask.plot(chain).axes[0].get_xlim() == (0.5, 82.5)
