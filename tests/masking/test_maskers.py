"""Each masker against stored answers and its brute-force definition."""

import dataclasses
import math
import pickle

import definitions
import numpy as np
import pytest
from Bio.Seq import MutableSeq, Seq, reverse_complement
from samples import AMINO_ACIDS, dna, protein, record, runs, uniform

import biomask
from biomask import BiomaskError, Dust, Entropy, Longdust, ParameterError, Seg, Tantan

ALL = [Seg(), Dust(), Entropy(), Tantan(), Longdust(), Tantan(gap_extend=2), Dust() | Tantan()]


def test_prion_by_seg(prion):
    assert Seg().intervals(prion) == [(49, 94), (112, 135), (187, 201), (236, 252)]


def test_prion_by_entropy(prion):
    assert Entropy().statistics(prion) == pytest.approx((0.605553, 0.103559, 0.501994), abs=1e-6)
    assert Entropy().intervals(prion) == [(50, 95), (111, 125), (246, 252)]


def test_tantan_check_value():
    assert Tantan(max_period=1).probabilities("AC") == pytest.approx([0, 8.4166e-5], abs=1e-9)


@pytest.mark.parametrize(
    ("masker", "letters", "expected"),
    [
        (Dust(), "ACGTCAGTAAAAAAAAAANCGTCAGTC", [(8, 18)]),
        (Dust(), "A" * 20 + "N" + "A" * 20, [(0, 20), (21, 41)]),
        (Dust(linker=2), "A" * 20 + "N" + "A" * 20, [(0, 41)]),
        (Dust(), "N" * 200, []),
        (Dust(), "U" * 20, [(0, 20)]),
        (Dust(), "TU" * 4, [(0, 8)]),
        (Seg(), "X" * 20, []),
        (Seg(), "A" * 30, [(0, 30)]),
        (Seg(), "Q" * 25_000, [(0, 25_000)]),
        (Entropy(), "A" * 500, []),
        (Entropy(), "ACGT" * 500, []),
        (Entropy(window=2), "AACCA", []),  # the cutoff falls exactly on the lower entropy
        (Entropy(cutoff=0.5), "A" * 500, [(0, 500)]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_stored_answers(masker, letters, expected):
    assert masker.intervals(letters) == expected


@pytest.mark.parametrize(
    "settings",
    [{}, {"window": 20, "level": 12}, {"window": 4, "level": 5}, {"level": 45, "linker": 9}],
)
def test_dust_follows_its_definition(settings):
    for seed in range(8):
        letters = dna(seed, 170, "NR*")
        assert Dust(**settings).intervals(letters) == definitions.dust(letters, **settings)


def test_dust_at_its_longest_window():
    letters = uniform(1, 150, "AT") + "A" * 130 + "C" + "A" * 20
    assert Dust(256, 60).intervals(letters) == definitions.dust(letters, 256, 60)


def test_dust_is_strand_symmetric():
    for seed in range(20):
        letters = dna(seed, 9000, "N")
        mirrored = [(9000 - end, 9000 - start) for start, end in Dust().intervals(letters)]
        assert Dust().intervals(reverse_complement(letters)) == mirrored[::-1]


@pytest.mark.parametrize(
    "settings", [{}, {"window": 8, "locut": 2.0, "hicut": 2.5}, {"max_trim": 5}]
)
def test_seg_follows_its_definition(settings):
    for seed in range(10):
        letters = protein(seed, 200, "XB*")
        found = Seg(**settings).intervals(letters, molecule="protein")
        assert found == definitions.seg(letters, **settings)


@pytest.mark.parametrize("settings", [{}, {"window": 5, "vote": 0.5}, {"cutoff": 0.5, "vote": 0}])
def test_entropy_follows_its_definition(settings):
    for seed in range(15):
        for make, alphabet, kind in ((dna, "ACGT", "dna"), (protein, AMINO_ACIDS, "protein")):
            letters = make(seed, 20 * seed + 5, "X*")
            found = Entropy(**settings).intervals(letters, molecule=kind)
            assert found == definitions.entropy(letters, alphabet, **settings)


@pytest.mark.parametrize(
    "settings", [(0.005, 0.05, 100, 0.9), (0.1, 0.3, 7, 1), (0.01, 1, 33, 0.5)]
)
def test_tantan_follows_its_definition(settings):
    for seed in range(4):
        letters = dna(seed, 1 + 90 * seed, "NU")
        expected = definitions.tantan_dna(letters, *settings)
        assert Tantan(*settings).probabilities(letters) == pytest.approx(expected, abs=1e-10)
        assert Tantan(*settings).intervals(letters) == runs(p >= 0.5 for p in expected)


@pytest.mark.parametrize("period", [1, 53, 103])
def test_tantan_stays_finite_on_long_perfect_repeats(period):
    letters = uniform(period, period, AMINO_ACIDS) * (30_000 // period)
    for masker in (Tantan(), Tantan(max_period=200, decay=0.01)):
        probabilities = masker.probabilities(letters, molecule="protein")
        assert ((probabilities >= 0) & (probabilities <= 1)).all()


@pytest.mark.parametrize("masker", [Dust(), Dust(linker=30), Entropy(), Entropy(30, 0.7), Tantan()])
def test_cutting_a_long_record_changes_nothing(masker, small_pieces):
    letters = dna(1, 20_000, "N")
    expected = masker.intervals(letters)
    small_pieces(997)
    assert masker.intervals(letters, threads=1) == masker.intervals(letters, threads=3) == expected


@pytest.mark.parametrize("masker", ALL)
def test_neighbours_in_a_batch_change_nothing(masker, small_pieces):
    make, kind = (protein, "protein") if masker.name == "seg" else (dna, "dna")
    sequences = [make(seed, seed * 37 % 211) for seed in range(60)] + ["A" * 5, "A" * 5, "", "AA"]
    expected = [masker.intervals(letters, molecule=kind) for letters in sequences]
    for threads in (1, 4):
        records = biomask.annotate(map(record, sequences), masker, molecule=kind, threads=threads)
        assert [runs(x.letter_annotations["low_complexity"]) for x in records] == expected
        small_pieces()


@pytest.mark.parametrize("masker", ALL)
def test_input_types_case_and_pickling(masker):
    letters = "MKLEF" + protein(2) if masker.name == "seg" else dna(2)
    expected = masker.intervals(letters)
    assert expected
    for form in (letters.lower(), letters.encode(), Seq(letters), MutableSeq(letters)):
        assert pickle.loads(pickle.dumps(masker)).intervals(form) == expected
    assert masker.intervals("") == masker.intervals("A") == []
    with pytest.raises(dataclasses.FrozenInstanceError):
        masker.window = 5


def test_profile_and_repetition_vector():
    assert biomask.repetition_vector("MKKL") == (2, 1, 1, *[0] * 17)
    profile = biomask.entropy_profile("AAAAUTCGN", 4)
    assert profile[0] == 0
    assert profile[2] == pytest.approx(0.5)
    assert math.isnan(profile[-1])


def test_pooled_cutoff(small_pieces):
    sequences = [dna(seed, 40) for seed in range(1100)]
    pooled = np.concatenate([biomask.entropy_profile(x, molecule="dna") for x in sequences])
    fitted = Entropy(cutoff="pooled").fit(sequences)
    assert fitted.cutoff == pytest.approx(pooled.mean() - pooled.std())
    small_pieces()
    assert Entropy().fit(sequences) == fitted
    with pytest.raises(ParameterError, match="fit"):
        Entropy(cutoff="pooled").intervals(sequences[0])
    with pytest.raises(BiomaskError, match="mix"):
        Entropy().fit([uniform(1, 99), uniform(1, 99, AMINO_ACIDS)])


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        (Seg, {"window": 10**9}),
        (Seg, {"locut": 3.0}),
        (Seg, {"hicut": math.nan}),
        (Dust, {"window": 257}),
        (Dust, {"level": 2.5}),
        (Dust, {"linker": 0}),
        (Entropy, {"cutoff": "mean"}),
        (Entropy, {"vote": 25}),
        (Tantan, {"max_period": 1001}),
        (Tantan, {"repeat_end": 0}),
    ],
)
def test_bad_parameters_are_named(method, settings):
    with pytest.raises(ParameterError, match=next(iter(settings))):
        method(**settings)


def test_wrong_molecule_says_what_to_use(prion):
    with pytest.raises(BiomaskError, match="use seg"):
        Dust().intervals(prion)
    with pytest.raises(BiomaskError, match="use dust"):
        Seg().intervals(uniform(1, 100))
