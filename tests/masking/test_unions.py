"""Unions, other people's masks, gaps, and many sequences at once."""

import gzip
import random
from pathlib import Path

import numpy as np
import pytest
from samples import AMINO_ACIDS, dna, fasta, protein, record, sequences_in, uniform

import biomask
from biomask import Dust, Entropy, Longdust, ParameterError, Seg, Tantan

BOTH = (
    "GATCGCTAGC"
    + "A" * 9
    + "GCTTGACCGATGCATCGGATCC"
    + "GATTCAGCTAGGCTACCGTTACGGATCTGAACTC" * 3
    + "T"
)
GENOME = f">chr1\n{uniform(1, 40)}\n>chr;2\n{uniform(2, 40)}\n"
REGION_FILES = {
    "bed": "track name=x\n# note\nchr;2\t0\t5\tname\nchr1 20 30\r\n\nchr1\t10\t25\nchr1\t7\t7",
    "bed with numbers": "chr1\t10\t30\t17\t0\t+\t10\t30\nchr;2\t0\t5\t3\t0\t-\t0\t5\n",
    "headed bed": "\ufeffchrom\tchromStart\tchromEnd\nchr1\t10\t30\nchr;2\t0\t5\n",
    "gff3": "##gff-version 3\nchr%3B2\tmy tool\trepeat\t1\t5\t.\t+\t.\tID=a\n###\n"
    "chr1\tx\trepeat\t11\t30\t.\t-\t.\tID=b\n##FASTA\n>chr1\nACGT\n",
    "out": "   SW   perc perc perc  query  position in query\nscore   div. del. ins.  sequence\n\n"
    "  463  1.3  0.6  1.7  chr1  11  30 (10) + (TAACCC)n Simple_repeat  1  463  (0)  1\n"
    "   23  0.0  0.0  0.0  chr;2  1  5 (35) C L1 LINE/L1  (1)  463  2  2 *\n",
    "part of our table": "id\tstart\tend\nchr1\t11\t30\nchr;2\t1\t5\n",
    "our table": "id\tstart\tend\tlength\nchr1\t11\t30\t20\nchr;2\t1\t5\t5\n",
}


def test_parameters_go_to_the_methods_that_have_them():
    named = biomask.masker_named
    assert named("dust,tantan", level=30, decay=0.8) == Dust(level=30) | Tantan(decay=0.8)
    assert named("dust:window=32,entropy:window=8") == Dust(32) | Entropy(8)
    with pytest.raises(ParameterError, match="dust's or entropy's"):
        named("dust,entropy", window=20)
    with pytest.raises(ParameterError, match="belongs to the seg method"):
        named("dust,tantan", locut=2)


def test_tables_and_features_say_which_methods_found_a_region(cli):
    rows = cli("regions", "--method", "dust,tantan", "--format", "tsv", text=fasta([BOTH])).out
    assert [row.split("\t")[4] for row in rows.splitlines()] == ["method", "dust", "tantan"]
    annotated = biomask.add_features(biomask.annotate_complexity(record(BOTH), Dust() | Tantan()))
    notes = [feature.qualifiers["note"][0].split()[2] for feature in annotated.features]
    assert notes == ["dust", "tantan"]
    assert "max_period=100" in annotated.features[1].qualifiers["note"][0]
    assert (
        cli("regions", "--method", "dust,tantan", "--min-length", 10, "in.txt").out.count("\n") == 1
    )


def test_a_method_for_each_kind_or_an_error(cli):
    mixed = fasta([BOTH, "MKLEFIPDHW" + "Q" * 20])
    assert cli("fasta", "--method", "seg,dust", text=mixed).out == cli("fasta", "in.txt").out
    assert cli("fasta", "--method", "dust,tantan", text=mixed).refused("s1 is a protein")


@pytest.mark.parametrize("name", REGION_FILES)
def test_region_files_as_they_come(cli, name):
    Path("known").write_bytes(gzip.compress(REGION_FILES[name].encode()))
    found = cli("regions", "--method", "none", "--add-regions", "known", text=GENOME)
    assert (found.out, "warning" in found.err) == ("chr1\t10\t30\nchr;2\t0\t5\n", False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("chr1\t1\t5\nchr1\t7\n", ["known", "line 2"]),
        ("chr1\t1\t5\n\nchr1\t9\t7\n", ["line 3", "no later than"]),
        ("chr1\t1e1\t20\n", ["line 1"]),
        ("chr1\t-1\t20\n", ["line 1"]),
        ("##gff-version 3\nchr1\tx\ty\t0\t5\t.\t+\t.\t.\n", ["line 2", "from 1"]),
        ("chr1\t30\t41\n", ["chr1 has 40 letters", "41"]),
        ("1\t1\t5\nchr;2\t1\t5\n", ["chr1 is called 1"]),
        ("other\t1\t5\n", ["none of the ids", "other"]),
    ],
)
def test_a_bad_region_file_gets_an_error_and_no_output(cli, text, words):
    Path("known").write_text(text)
    assert cli("fasta", "--add-regions", "known", "-o", "out", text=GENOME).refused(*words)
    assert not Path("out").exists()


def test_some_unmatched_ids_get_a_warning(cli):
    Path("known").write_text("chr1\t1\t5\nchr9\t1\t5\n")
    assert "name no record, such as chr9" in cli("fasta", "--add-regions", "known", text=GENOME).err
    with pytest.warns(biomask.BiomaskWarning, match="chr9"):
        list(biomask.annotate(biomask.io.parse("in.txt"), biomask.io.read_regions("known")))


def test_a_soft_mask_becomes_hard_or_bed(cli):
    text = ">a\nACgtnnAC\n>b\nacgt\n"
    assert sequences_in(cli("fasta", "--method", "case", "--reset-case", text=text).out) == [
        "ACNNNNAC",
        "NNNN",
    ]
    assert cli("regions", "--method", "case", text=text).out == "a\t2\t6\nb\t0\t4\n"
    assert cli("regions", "--method", "case", text=text.lower()).refused("--keep-case")
    assert cli("regions", "--method", "case", "--keep-case", "in.txt").out == "a\t0\t8\nb\t0\t4\n"


def with_gaps(letters, seed):
    rng = random.Random(seed)
    gapped = "".join(rng.choice("-.") * rng.choice([0] * 9 + [1, 5]) + x for x in letters) + "--"
    return gapped, [at for at, x in enumerate(gapped) if x not in "-."]


@pytest.mark.parametrize(
    "masker", [Seg(), Dust(linker=9), Entropy(), Tantan(), Longdust(), Dust().at_least(20)]
)
def test_an_aligned_sequence_gets_its_ungapped_result(masker):
    plain = ["MKLEF" + protein(n) if masker == Seg() else dna(n) for n in range(9)]
    aligned = [with_gaps(letters, seed) for seed, letters in enumerate(plain)]
    expected = [
        [(columns[start], columns[end - 1] + 1) for start, end in masker.intervals(letters)]
        for letters, (_, columns) in zip(plain, aligned, strict=True)
    ]
    assert list(masker.intervals_of_each(gapped for gapped, _ in aligned)) == expected
    assert any(expected)


def test_profiles_tracts_and_totals_pass_over_gaps(cli):
    gapped, columns = with_gaps(BOTH, 1)
    np.testing.assert_array_equal(
        Tantan().probabilities(gapped)[columns], Tantan().probabilities(BOTH)
    )
    np.testing.assert_array_equal(
        biomask.entropy_profile(gapped)[columns[:-11]], biomask.entropy_profile(BOTH)
    )
    assert Entropy().statistics(gapped) == Entropy().statistics(BOTH)
    assert [start for start, _ in biomask.tandem_repeats(gapped)] == [
        columns[x] for x, _ in biomask.tandem_repeats(BOTH)
    ]
    rows = cli("regions", "--format", "summary", text=fasta([BOTH, gapped])).out.splitlines()
    assert rows[1][2:] == rows[2][2:]


@pytest.mark.parametrize("masker", [Dust(), Dust(20, 9), Entropy()])
def test_many_at_once_and_the_short_cut_for_reads_equal_the_usual_way(masker):
    reads = [dna(seed, seed * 7 % 2100, "N") for seed in range(400)]
    reads += [uniform(1, 99, AMINO_ACIDS)] * (masker.only_for is None)
    expected = [masker.intervals(read.encode()) for read in reads]
    assert [masker.intervals(read) for read in reads] == expected
    assert list(masker.intervals_of_each(iter(reads))) == expected
    assert list(masker.intervals_of_each(map(record, reads), threads=1)) == expected
