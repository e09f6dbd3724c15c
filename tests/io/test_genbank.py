"""Features, GenBank output and CDS mapping."""

import io
import random
import re
from pathlib import Path

import pytest
from Bio import SeqIO
from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import Seq, reverse_complement
from Bio.SeqFeature import Location, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from samples import PRION, dna, record, uniform

import biomask

CODONS = {residue: codon for codon, residue in standard_dna_table.forward_table.items()}
PRION_PROTEIN = str(SeqIO.read(PRION, "fasta").seq)
PRION_GENE = "".join(CODONS[residue] for residue in PRION_PROTEIN) + "TAA"  # 762 bases


def genbank_text(entry):
    text = io.StringIO()
    biomask.io.write(entry, text, "genbank")
    return text.getvalue()


def read_back(text):
    return SeqIO.read(io.StringIO(text), "genbank")


def gene_record():
    entry = record(dna(1, 500), "AB000001.1", molecule_type="DNA", comment="Hand on.\nTwo lines.")
    entry.features = [SeqFeature(SimpleLocation(3, 99, -1), "gene", qualifiers={"gene": ["abc"]})]
    return entry


@pytest.mark.parametrize("masker", [None, biomask.Tantan(max_period=20)])
def test_annotations_survive_a_round_trip(prion, masker):
    [annotated] = biomask.annotate([prion], masker, exposure=True)
    restored = biomask.restore_annotations(read_back(genbank_text(biomask.add_features(annotated))))
    for key in ("low_complexity", "exposure"):
        assert restored.letter_annotations[key] == prion.letter_annotations[key]
    assert restored.annotations["structured_comment"] == prion.annotations["structured_comment"]
    assert restored.features[1].qualifiers == prion.features[0].qualifiers


def test_nothing_is_restored_without_features_or_over_an_annotation(prion):
    written = genbank_text(biomask.annotate_complexity(prion))
    assert biomask.restore_annotations(read_back(written)).letter_annotations == {}
    part = biomask.restore_annotations(biomask.add_features(prion)[60:140])
    assert sum(part.letter_annotations["low_complexity"]) == 57


def test_joined_files_lose_no_record(cli):
    text = genbank_text(gene_record())
    assert cli("fasta", text=f"{text}\ufeff{text}").out.count(">") == 2
    assert cli("fasta", text=text + PRION.read_text()).refused("another format")


def test_protein_features(cli):
    entry = read_back(cli("genbank", "--exposure", "--model", "hmm", PRION).out)
    assert (entry.id, entry.description[:19]) == ("sp|P04156|PRIO_HUMAN", "Major prion protein")
    source, *features = entry.features
    assert (source.type, len(source)) == ("source", 253)
    first = next(x for x in features if "biased" in x.qualifiers["region_name"][0])
    last = next(x for x in features if "Buried" in x.qualifiers["region_name"][0])
    assert (first.type, first.location.start, first.location.end) == ("Region", 49, 94)
    assert first.qualifiers == {
        "region_name": ["Compositionally biased region"],
        "note": ["low complexity; seg window=12 locut=2.2 hicut=2.5 max_trim=50"],
        "inference": [f"ab initio prediction:biomask:{biomask.__version__}"],
    }
    assert re.match(r"buried; mean probability 0\.\d\d; hmm", last.qualifiers["note"][0])


def test_a_second_run_replaces_only_its_own_kind(cli):
    once = cli("genbank", text=genbank_text(gene_record())).out
    assert cli("genbank", text=once).out == once
    entry = read_back(cli("genbank", "--level", 1000, text=once).out)
    assert entry.features == gene_record().features
    assert entry.annotations["comment"] == "Hand on.\nTwo lines."
    assert not any(biomask.restore_annotations(entry).letter_annotations["low_complexity"])
    both = cli("genbank", "--exposure", PRION).out
    assert cli("genbank", text=both).out.count("Buried region") == both.count("Buried region") > 0


@pytest.mark.parametrize("length", [0, 1, 10, 59, 60, 61, 600_123])
def test_text_is_biopythons(length):
    entry = gene_record()
    entry.seq = Seq(uniform(length, length))
    assert genbank_text(entry) == entry.format("genbank")


@pytest.mark.parametrize(
    "title",
    [
        "x" * 90 + " long",
        'a say "hi" // café',
        "NODE_1_length_9_cov_5.05 contig",
        "a.1 b",
        "gi|1|x.2| y",
    ],
)
@pytest.mark.parametrize("letters", ["ACGT", "MK*L-X"])
def test_awkward_titles_read_back(cli, title, letters):
    entry = read_back(cli("genbank", text=f">{title}\n{letters}\n").out)
    assert (f"{entry.id} {entry.description}", entry.seq) == (title, letters)


def test_any_qualifier_reads_back():
    rng, entry = random.Random(1), gene_record()
    words = ["a", "word", '"quoted"', "/slash", "", "x" * 70, "é", "1,2"]
    notes = [f"x {' '.join(rng.choices(words, k=rng.randint(0, 30)))} x" for _ in range(300)]
    entry.features[0].qualifiers = {"note": notes, "translation": [PRION_PROTEIN]}
    assert read_back(genbank_text(entry)).features == entry.features


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n# note\n" + text + "\n\n",
        lambda text: text.replace("\n", "\n\n"),
        str.rstrip,
    ],
)
def test_genbank_variations(cli, change):
    clean = genbank_text(gene_record())
    assert cli("genbank", text=change(clean)).out == cli("genbank", text=clean).out


@pytest.mark.parametrize("keep", [100, 330, -200])
def test_cut_off_genbank(cli, keep):
    assert cli("fasta", text=genbank_text(gene_record())[:keep]).refused("in.txt", "cut off")


def test_unreadable_location_names_the_feature(cli):
    text = genbank_text(gene_record()).replace("complement(4..99)", "400..20")
    assert cli("genbank", text=text).refused("in.txt", "AB000001.1", "gene abc")


def test_record_without_letters(cli):
    annotations = {"molecule_type": "DNA", "contig": "join(AB000001.1:1..500)"}
    text = genbank_text(SeqRecord(Seq(None, 500), "NT_1.1", "NT_1", "x", annotations=annotations))
    outcome = cli("genbank", text=text)
    assert outcome.out == read_back(text).format("genbank")
    assert "warning: record NT_1.1 has no letters" in outcome.err
    assert cli("fasta", text=text).refused("in.txt", "NT_1.1", "no letters")


GENE, SPACER = PRION_GENE, "T" * 20
LAYOUTS = {
    "plain": (SPACER + GENE, "21..782", 1),
    "minus": (reverse_complement(GENE) + SPACER, "complement(1..762)", 1),
    "join": (GENE[:200] + SPACER + GENE[200:], "join(1..200,221..782)", 1),
    "minus join": (
        reverse_complement(GENE[:200] + SPACER + GENE[200:]),
        "complement(join(1..562,583..782))",
        1,
    ),
    "mixed strands": (
        GENE[:200] + reverse_complement(GENE[200:]),
        "join(1..200,complement(201..762))",
        1,
    ),
    "origin": (GENE[200:] + SPACER + GENE[:200], "join(583..782,1..562)", 1),
    "partial": ("CC" + GENE[:-3] + "T", "<1..>762", 3),
    "partial minus": (reverse_complement("C" + GENE[:-3]), "complement(<1..>760)", 2),
}


@pytest.mark.parametrize("has_translation", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_cds_features_translate_to_the_proteins_regions(cli, layout, has_translation):
    letters, location, codon_start = LAYOUTS[layout]
    entry = record(letters, molecule_type="DNA", topology="circular")
    qualifiers = {"gene": ["PRNP"], "codon_start": [codon_start]}
    qualifiers |= {"translation": [PRION_PROTEIN]} if has_translation else {}
    entry.features = [SeqFeature(Location.fromstring(location), "CDS", qualifiers=qualifiers)]
    options = ("genbank", "--cds", "--exposure", "--model", "hmm")
    text = cli(*options, text=genbank_text(entry)).out
    assert cli(*options, text=text).out == text
    result, found = read_back(text), {"low complexity": [], "buried": []}
    for feature in (x for x in result.features if x.type == "misc_feature"):
        if match := re.match(
            r"(.+) in protein; PRNP residues (\d+)-(\d+)", feature.qualifiers["note"][0]
        ):
            start, end = int(match[2]) - 1, int(match[3])
            assert feature.extract(result.seq).translate() == PRION_PROTEIN[start:end]
            found[match[1]].append((start, end))
    assert sorted(found["low complexity"]) == biomask.Seg().intervals(PRION_PROTEIN)
    assert found["buried"]


def test_a_cds_that_cannot_be_mapped_is_named(cli):
    entry = record(GENE, molecule_type="DNA")
    qualifiers = {"gene": ["short"], "translation": [PRION_PROTEIN]}
    entry.features = [SeqFeature(SimpleLocation(0, 300, 1), "CDS", qualifiers=qualifiers)]
    Path("in.gb").write_text(genbank_text(entry))
    outcome = cli("genbank", "--cds", "in.gb")
    assert "in protein" not in outcome.out
    assert "CDS short is passed over" in outcome.err


@pytest.mark.parametrize(
    "name", ["a", "AB1.2", "sixteen_letters_", "x" * 26, "x" * 50, "a.b.1", "a.01x"]
)
@pytest.mark.parametrize("kind", ["DNA", "protein"])
@pytest.mark.filterwarnings("ignore::Bio.BiopythonWarning")
def test_a_bare_records_header_is_biopythons(name, kind):
    entry = biomask.annotate_complexity(record(dna(1), name, molecule_type=kind))
    entry.description = uniform(1, 400, "abcdef ").strip()
    ours = genbank_text(entry).partition("FEATURES")[0]
    entry.annotations["topology"] = "linear" * (kind == "protein")
    assert ours == entry.format("genbank").partition("FEATURES")[0]


@pytest.mark.parametrize(
    ("stated", "written"), [("viral cRNA", "cRNA"), ("other RNA", "RNA"), ("genomic DNA", "DNA")]
)
def test_rna_stays_rna(stated, written):
    assert (
        read_back(genbank_text(record("ACGT", molecule_type=stated))).annotations["molecule_type"]
        == written
    )


def test_features_come_sorted_after_a_source(cli):
    features = read_back(cli("genbank", "--segments", "--repeats", PRION).out).features
    starts = [feature.location.start for feature in features]
    assert (features[0].type, starts) == ("source", sorted(starts))
    assert len({feature.qualifiers["region_name"][0] for feature in features[1:]}) >= 5


def test_segments_survive_a_round_trip(prion):
    biomask.add_features(biomask.annotate_exposure(prion), segments=True)
    restored = biomask.restore_annotations(read_back(genbank_text(prion))).letter_annotations
    for key in ("exposure", "secondary_structure", "disorder", "membrane"):
        assert restored[key] == prion.letter_annotations[key]


def test_a_region_table_names_the_gene(cli):
    entry = record(reverse_complement(GENE) + SPACER, molecule_type="DNA")
    entry.features = [SeqFeature(SimpleLocation(0, 762, -1), "CDS", qualifiers={"gene": ["PRNP"]})]
    rows = cli("regions", "--cds", "--sequence", text=genbank_text(entry)).out.splitlines()
    table = [dict(zip(rows[0].split("\t"), row.split("\t"), strict=True)) for row in rows[1:]]
    [row] = [x for x in table if x["protein_start"] == "50"]
    assert [row[x] for x in ("start", "end", "gene", "strand", "protein_end")] == [
        "481",
        "615",
        "PRNP",
        "-",
        "94",
    ]
    assert row["sequence"] == PRION_PROTEIN[49:94]


def test_the_private_parts_of_biopython_that_we_use():
    from Bio.SeqIO.InsdcIO import _insdc_location_string

    assert _insdc_location_string(SimpleLocation(0, 9, -1), 99) == "complement(1..9)"
    assert "fasta" in SeqIO._FormatToIterator.keys() & SeqIO._FormatToWriter.keys()


def test_neighbours_keep_their_own_headers():
    extras = [{}, {"gi": "7"}, {"accession": ["Z9"]}, {"organism": "Mus"}, {"keywords": ["a"]}]
    extras += [{"topology": "circular"}, {"date": "02-FEB-2002"}, {"comment": "Other."}, {}]
    entries = [gene_record() for _ in range(len(extras) + 1)]
    for entry, annotations in zip(entries, extras, strict=False):
        entry.annotations |= annotations
    entries[-1].dbxrefs = ["BioProject:PRJNA1"]
    assert genbank_text(entries) == "".join(entry.format("genbank") for entry in entries)


@pytest.mark.parametrize("block", [1, 2, 3, 1000])
def test_a_block_may_end_anywhere(block, cli, monkeypatch):
    monkeypatch.setattr("biomask.io.formats.flatfiles._BLOCK", block)
    text = genbank_text(gene_record()) * 3
    Path("in.gb").write_text(text)
    assert [x.seq for x in biomask.io.parse("in.gb")] == [gene_record().seq] * 3
    Path("in.gb").write_text(f"{text}\nstray\n")
    assert cli("fasta", "in.gb").refused(f"line {len(text.splitlines()) + 2}: 'stray'")
