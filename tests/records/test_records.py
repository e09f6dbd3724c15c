"""Masks as parts of SeqRecords."""

import itertools
import math
import pickle
from array import array

import pytest
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from samples import AMINO_ACIDS, dna, record, runs, uniform

import biomask
from biomask import BiomaskError, Dust, Entropy, Seg

GENE, ENZYME = uniform(1, 90), uniform(1, 90, AMINO_ACIDS)


def test_masked_record_keeps_everything_and_leaves_the_original():
    original = record(GENE + "A" * 20, organism="Homo sapiens")
    original.description, original.dbxrefs = "a gene", ["taxon:9606"]
    original.features = [SeqFeature(SimpleLocation(2, 9), "gene")]
    original.letter_annotations["quality"] = list(range(110))
    for masked in (biomask.soft_mask(original), biomask.hard_mask(original)):
        assert (masked.id, masked.description, masked.dbxrefs) == ("r", "a gene", ["taxon:9606"])
        assert masked.features == original.features
        assert masked.annotations["organism"] == "Homo sapiens"
        assert masked.letter_annotations["quality"] == list(range(110))
        mask = masked.letter_annotations["low_complexity"]
        assert runs(mask) == Dust().intervals(original) != []
        assert (masked + masked).letter_annotations["low_complexity"] == mask + mask
        assert masked[5:100].letter_annotations["low_complexity"] == mask[5:100]
        assert masked.reverse_complement().letter_annotations["low_complexity"] == mask[::-1]
        assert pickle.loads(pickle.dumps(masked)).letter_annotations["low_complexity"] == mask
    assert list(original.letter_annotations) == ["quality"]
    assert original.annotations == {"organism": "Homo sapiens"}


def test_masks_use_the_stored_annotation_unless_given_a_masker(prion):
    assert biomask.annotate_complexity(prion, Entropy()) is prion
    assert runs(x.islower() for x in biomask.soft_mask(prion)) == Entropy().intervals(prion)
    redone = biomask.hard_mask(prion, Seg())
    assert runs(x == "X" for x in redone) == runs(redone.letter_annotations["low_complexity"])
    assert runs(x == "X" for x in redone) == Seg().intervals(prion)
    methods = [
        x.annotations["structured_comment"]["biomask"]["low_complexity"] for x in (prion, redone)
    ]
    assert methods == [Entropy().description, "seg window=12 locut=2.2 hicut=2.5 max_trim=50"]


def test_hard_mask_spares_gaps_and_stops():
    chain = record("MQQ*Q-Q.Q")
    chain.letter_annotations["low_complexity"] = [0] + [1] * 8
    assert biomask.hard_mask(chain).seq == "MXX*X-X.X"
    assert biomask.hard_mask(chain, char="x").seq == "Mxx*x-x.x"
    with pytest.raises(biomask.ParameterError, match="one letter"):
        biomask.hard_mask(chain, char=">")


def test_soft_mask_and_existing_case():
    letters = "acgTCAGTAAAAAAAAAACGTCAGTC"
    assert biomask.soft_mask(record(letters)).seq == "acgTCAGTaaaaaaaaaaCGTCAGTC"
    ours_alone = "ACGTCAGTaaaaaaaaaaCGTCAGTC"
    assert biomask.soft_mask(record(letters), reset_case=True).seq == ours_alone
    with pytest.warns(biomask.BiomaskWarning, match="no upper case"):
        assert biomask.soft_mask(record(letters.lower())).seq == letters.lower()


def test_entropy_annotation_is_centred():
    values = biomask.annotate_entropy(record("AAAACGT"), 4).letter_annotations["entropy"]
    assert isinstance(values, array)
    assert [at for at, value in enumerate(values) if math.isnan(value)] == [0, 1, 6]
    assert (values[2], values[5]) == (0, 1)


def test_exposure_none_is_off(prion):
    assert list(next(biomask.annotate(prion, exposure=None)).letter_annotations) == [
        "low_complexity"
    ]


def test_annotate_is_lazy():
    endless = (record(dna(1), f"r{number}") for number in itertools.count())
    assert [x.id for x in itertools.islice(biomask.annotate(endless), 2)] == ["r0", "r1"]


def test_clear_errors():
    with pytest.raises(BiomaskError, match="record c has no letters"):
        biomask.annotate_complexity(SeqRecord(Seq(None, 50), "c"))
    with pytest.raises(TypeError, match="SeqRecord"):
        biomask.soft_mask("ACGT")
    with pytest.raises(TypeError, match="masker"):
        biomask.annotate([], "seg")
