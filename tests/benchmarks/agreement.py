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
from xopen import xopen

import biomask
from biomask import Dust, Seg, Tantan

LARGEST = residue_sasa_scales["Wilke"]
PROTEIN = [Seg(), Seg(10, 1.8, 2.1), Seg(45, 3.4, 3.75), Seg(8, 2.0, 2.5), Tantan()]
NUCLEOTIDE = [Dust(), Dust(32, 15), Dust(128, 30), Tantan(), Tantan(0.02, 0.1, 30, 0.8, 0.3)]


def reference_masks(masker, sequences, molecule):
    if isinstance(masker, Tantan):
        return peers.tantan(sequences, masker, molecule == "protein")
    return (peers.segmasker if isinstance(masker, Seg) else peers.pydustmasker)(sequences, masker)


def standard_residues(path):
    """PDB lines that both programs take whole: freesasa skips HETATM, and we need a C-alpha."""
    with xopen(path) as file:
        text = file.read()
    if text.startswith("data_"):
        text = gemmi.read_structure(str(path)).make_pdb_string()
    atoms = [x[:66] for x in text.split("ENDMDL")[0].splitlines() if x.startswith("ATOM")]
    for _, lines in groupby(atoms, lambda line: line[17:27]):
        lines = list(lines)
        is_amino_acid = lines[0][17:20] in LARGEST and any(x[12:16] == " CA " for x in lines)
        if is_amino_acid or any("C1'" in x for x in lines):
            yield from lines


def compare_labels(folder):
    same = []
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(folder.iterdir()):
            plain = Path(scratch, "plain.pdb")
            plain.write_text("\n".join(standard_residues(path)) + "\n")
            ours = "".join(x.letter_annotations["observed_exposure"] for x in biomask.label(plain))
            theirs = [
                x / LARGEST[name] for name, x in peers.freesasa_areas(plain) if name in LARGEST
            ]
            if len(ours) == len(theirs):
                same.append((np.array(list(ours)) == "*") == (np.array(theirs) < 0.07))
            else:
                print(f"{path.name}\tnot compared: {len(ours)} and {len(theirs)} residues")
    pooled, worst = np.concatenate(same), min(map(np.mean, same))
    print(
        f"{len(same)} structures\t{pooled.mean():.2%} of {len(pooled):,} agree; worst {worst:.1%}"
    )


def main(paths):
    for path in paths:
        if Path(path).is_dir():
            compare_labels(Path(path))
            continue
        records = list(biomask.annotate(biomask.io.parse(path)))
        molecule = records[0].annotations["molecule_type"]
        sequences = [str(record.seq) for record in records]
        for masker in PROTEIN if molecule == "protein" else NUCLEOTIDE:
            ours = biomask.annotate(records, masker)
            theirs = reference_masks(masker, sequences, molecule)
            differing = sum(
                (reference != record.letter_annotations["low_complexity"]).sum()
                for record, reference in zip(ours, theirs, strict=True)
            )
            total = sum(map(len, sequences))
            print(f"{Path(path).name}\t{masker.description}\t{differing} of {total:,} differ")


if __name__ == "__main__":
    main(sys.argv[1:])
