"""Compare biomask with the reference tools, on sequence files or a folder of structures."""

import sys
import tempfile
from itertools import groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import gemmi
import numpy as np
import peers
from Bio.Data.PDBData import residue_sasa_scales

import biomask
from biomask import Dust, Longdust, Seg, Tantan

LARGEST = residue_sasa_scales["Wilke"]
PROTEIN = [Seg(), Seg(10, 1.8, 2.1), Seg(45, 3.4, 3.75), Seg(8, 2.0, 2.5)]
PROTEIN += [Tantan(), Tantan(gap_open=11, gap_extend=2)]
NUCLEOTIDE = [Dust(), Dust(32, 15), Dust(128, 30), Longdust(), Longdust(gc="none")]
NUCLEOTIDE += [Tantan(), Tantan(0.02, 0.1, 30, 0.8, 0.3), Tantan(gap_open=3, gap_extend=2)]


def reference_masks(masker, sequences, molecule):
    if isinstance(masker, Tantan):
        return peers.tantan(sequences, masker, molecule == "protein")
    peer = {"seg": peers.segmasker, "dust": peers.pydustmasker, "longdust": peers.longdust}
    return peer[masker.name](sequences, masker)


def compare_repeats(records, is_protein):
    """A tract is matched by one with its period that covers 80% of the longer of the two."""
    theirs = peers.tantan_tracts([str(x.seq) for x in records], is_protein)
    ours, matched = list(map(biomask.tandem_repeats, records)), 0
    for (number, start, end), (period, _, _) in theirs.items():
        near = ours[number][slice(*np.searchsorted(ours[number].starts, [2 * start - end, end]))]
        shared = np.minimum(near.ends, end) - np.maximum(near.starts, start)
        longer = np.maximum(near.ends - near.starts, end - start)
        matched += any((near.attributes["period"] == period) & (shared >= 0.8 * longer))
    return f"repeats\t{matched:,} of {len(theirs):,} matched; we have {sum(map(len, ours)):,}"


def assembled(path):
    """The first assembly as gemmi expands it, or the file if it declares none."""
    structure = gemmi.read_pdb(str(path), max_line_length=72)  # old files number their lines
    del structure[1:]
    if structure.assemblies:
        structure.transform_to_assembly(
            structure.assemblies[0].name, gemmi.HowToNameCopiedChain.Short
        )
    return structure


def standard_residues(text):
    """PDB lines that both programs take whole: freesasa skips HETATM, and we need a C-alpha."""
    atoms = [x[:66] for x in text.split("ENDMDL")[0].splitlines() if x.startswith("ATOM")]
    for _, lines in groupby(atoms, lambda line: line[17:27]):
        lines = list(lines)
        is_amino_acid = lines[0][17:20] in LARGEST and any(x[12:16] == " CA " for x in lines)
        if is_amino_acid or any("C1'" in x for x in lines):
            yield from lines


def labels_agree(path, as_deposited, scratch):
    """freesasa gets gemmi's expansion, and we get the entry with its operators."""
    text = path.read_text()
    remarks = [x for x in text.splitlines() if x.startswith("REMARK 350")]
    plain, whole = Path(scratch, "plain.pdb"), Path(scratch, "whole.pdb")
    plain.write_text("\n".join([*remarks, *standard_residues(text)]) + "\n")
    expanded = text if as_deposited else assembled(plain).make_pdb_string()
    whole.write_text("\n".join(standard_residues(expanded)) + "\n")
    rows = peers.run("freesasa", "--format=seq", whole).splitlines()
    areas = {
        (x[4], x[5:11].strip()): float(x.split()[-1]) / LARGEST.get(x.split()[-3], 1)
        for x in rows
        if x.startswith("SEQ")
    }
    for chain in biomask.label(plain, as_deposited=as_deposited):
        values = chain.letter_annotations
        for number, label in zip(values["number"], values["observed_exposure"], strict=True):
            if label != "?" and (key := (chain.annotations["chain"], number)) in areas:
                yield (label == "*") == (areas[key] < 0.07)


def compare_labels(folder):
    for as_deposited in (True, False):
        with tempfile.TemporaryDirectory() as scratch:
            same = [list(labels_agree(x, as_deposited, scratch)) for x in sorted(folder.iterdir())]
        same = list(filter(None, same))
        pooled, worst = np.concatenate(same), min(map(np.mean, same))
        print(
            f"{len(same)} structures, {as_deposited=}: "
            f"{pooled.mean():.2%} of {len(pooled):,} agree; worst {worst:.1%}"
        )


def main(paths):
    for path in paths:
        if Path(path).is_dir():
            compare_labels(Path(path))
            continue
        records = list(biomask.annotate(biomask.io.parse(path)))
        molecule = records[0].annotations["molecule_type"]
        sequences = [str(record.seq).upper() for record in records]
        for masker in PROTEIN if molecule == "protein" else NUCLEOTIDE:
            ours = biomask.annotate(records, masker)
            theirs = reference_masks(masker, sequences, molecule)
            differing = sum(
                (reference != record.letter_annotations["low_complexity"]).sum()
                for record, reference in zip(ours, theirs, strict=True)
            )
            total = sum(map(len, sequences))
            print(f"{Path(path).name}\t{masker.description}\t{differing} of {total:,} differ")
        print(f"{Path(path).name}\t{compare_repeats(records, molecule == 'protein')}")


if __name__ == "__main__":
    main(sys.argv[1:])
