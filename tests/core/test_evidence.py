"""Telling DNA from protein."""

import pytest
from samples import AMINO_ACIDS, fasta, record, sequences_in, uniform

import biomask

GENE, ENZYME = uniform(1, 90), uniform(1, 90, AMINO_ACIDS)
INOSINE_PRIMER = "GGIACWGGITGRACIGTITAYCCYCC"


def kinds(*sequences, **options):
    records = biomask.annotate(map(record, sequences), **options)
    return [x.annotations["molecule_type"] for x in records]


@pytest.mark.parametrize(
    ("letters", "kind"),
    [
        ("GATTACA", "DNA"),
        ("A" * 200, "DNA"),
        ("ACGUNNACGU", "RNA"),
        ("ACGTRYACGTN", "DNA"),
        ("N" * 5000 + GENE, "DNA"),
        ("T" * 30 + "VN", "DNA"),
        (uniform(2, 300).replace("CG", "YG").replace("C", "T"), "DNA"),  # bisulfite
        ("X" * 30 + "TTAGGG" * 20, "DNA"),
        (uniform(3, 200, "RYKMSW") + uniform(3, 2000, "ACGTACGTACGTRYKMSW"), "DNA"),
        (uniform(4, 3000, "ACGTRYRYKMSW"), "DNA"),
        (INOSINE_PRIMER, "DNA"),
        ("GAGAGS" * 40, "protein"),
        ("MDPNCSCAAGDSCTCAGSCKCKECKCTSCKKSCCSCCPVGCAKCAQGCICKGASDKCSCCA", "protein"),
        ("MKRISTTITTTITITTGNGAG", "protein"),
        ("MKL", "protein"),
        ("MAAAAAAAAAAAAAAA", "protein"),
        ("RS" * 40, "protein"),
        ("M" + "N" * 300 + "KEIL", "protein"),
    ],
)
def test_lone_record(letters, kind):
    assert kinds(letters) == [kind]


def test_unclear_records_follow_their_input(small_pieces):
    small_pieces()
    assert kinds("GATTACA", "A" * 500, ENZYME, "GA" * 99) == ["protein"] * 4
    assert kinds(*[ENZYME] * 1010, "GATTACA", GENE)[-2:] == ["protein", "DNA"]
    assert kinds(GENE, "MKSRW", ENZYME, "CA" * 50) == ["DNA", "protein", "protein", "DNA"]
    assert kinds("GATTACA", molecule="protein") == ["protein"]


def test_declared_type_outranks_the_letters():
    masked = biomask.hard_mask(record("A" * 20, molecule_type="protein"))
    assert masked.seq == "X" * 20


def test_an_explicit_molecule_replaces_an_earlier_guess():
    repeat = biomask.annotate_complexity(record("GA" * 20))
    assert (
        biomask.hard_mask(biomask.annotate_complexity(repeat, molecule="protein")).seq == "X" * 40
    )


def test_one_clear_record_does_not_outvote_many_unclear_ones():
    assert kinds(*["GAGGA"] * 999, ENZYME)[:999] == ["DNA"] * 999


def test_a_method_takes_an_unclear_record_as_its_own_kind_everywhere(cli):
    assert biomask.soft_mask(record("A" * 30), biomask.Seg()).seq == "a" * 30
    assert sequences_in(cli("fasta", "--method", "seg", text=fasta(["A" * 30])).out) == ["X" * 30]
    assert cli("fasta", "--method", "seg", text=fasta(["A" * 30, GENE])).refused("nucleotide")


def test_a_mucin_in_a_proteome_is_a_protein():
    assert kinds(ENZYME, ENZYME, "STTATTGTT" * 9, "CASTCASTG" * 5) == ["protein"] * 4
