"""Count the letters on which biomask and the reference tools disagree, for any FASTA files."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import peers

import biomask
from biomask import Dust, Seg, Tantan

PROTEIN = [Seg(), Seg(10, 1.8, 2.1), Seg(45, 3.4, 3.75), Seg(8, 2.0, 2.5), Tantan()]
NUCLEOTIDE = [Dust(), Dust(32, 15), Dust(128, 30), Tantan(), Tantan(0.02, 0.1, 30, 0.8, 0.3)]


def reference_masks(masker, sequences, molecule):
    if isinstance(masker, Tantan):
        return peers.tantan(sequences, masker, molecule == "protein")
    return (peers.segmasker if isinstance(masker, Seg) else peers.pydustmasker)(sequences, masker)


def main(paths):
    for path in paths:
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
