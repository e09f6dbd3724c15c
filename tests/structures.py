"""A real structure as PDB lines, and ways to edit them."""

import gemmi
import numpy as np
from samples import STRUCTURE

PDB_TEXT = gemmi.read_structure(str(STRUCTURE)).make_pdb_string()
ATOMS = [line for line in PDB_TEXT.splitlines() if line.startswith("ATOM")]


def put(line, column, text):
    return line[:column] + text + line[column + len(text) :]


def shifted(line, distance):
    return put(line, 30, f"{float(line[30:38]) + distance:8.3f}")


def rsa(chain):
    return np.array(chain.letter_annotations["observed_rsa"])
