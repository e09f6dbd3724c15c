"""What a user would write around each Python peer: `peer_scripts.py NAME FILE`."""

import sys


def sequences(path):
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    with open(path) as file:
        yield from SimpleFastaParser(file)


def pydustmasker(path):
    from pydustmasker import DustMasker

    for title, letters in sequences(path):
        print(f">{title}\n{DustMasker(letters).mask()}")


def longdust(path):
    from pydustmasker import LongdustMasker

    for title, letters in sequences(path):
        letters = letters.upper()
        strong = letters.count("G") + letters.count("C")
        bases = strong + letters.count("A") + letters.count("T")
        masker = LongdustMasker(letters, gc=strong / bases if bases >= 10_000 else None)
        print(f">{title}\n{masker.mask()}")


def pytantan(path):
    from pytantan import RepeatFinder, default_scoring_matrix

    finder = RepeatFinder(default_scoring_matrix())
    for title, letters in sequences(path):
        print(f">{title}\n{finder.mask_repeats(letters)}")


def hmmlearn(path):
    import numpy as np
    import peers

    import biomask

    model = peers.hmmlearn(biomask.load_model("hmm"), implementation="scaling")
    for title, letters in sequences(path):
        codes = peers.hmmlearn_input(letters) % 20  # it has no unknown letter
        labels = np.array(["-", "*"])[model.predict(codes) // 20]
        model.predict_proba(codes)
        print(f">{title}\n{letters}\n{''.join(labels)}")


def transformers(path):
    import torch
    from transformers import AutoTokenizer, EsmModel

    name = "facebook/esm2_t30_150M_UR50D"
    tokenizer, model = AutoTokenizer.from_pretrained(name), EsmModel.from_pretrained(name)
    with torch.inference_mode():
        for _, letters in sequences(path):
            model(**tokenizer(letters, return_tensors="pt"))


def seqio(path):
    from Bio import SeqIO

    SeqIO.write(SeqIO.parse(path, "genbank"), sys.stdout, "genbank")


if __name__ == "__main__":
    import timing  # noqa: F401  (puts `peers` on the path)

    globals()[sys.argv[1]](sys.argv[2])
