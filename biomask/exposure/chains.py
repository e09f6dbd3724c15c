"""Protein chains with labels, as training and evaluation take them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from biomask.errors import BiomaskError
from biomask.sequences import AMINO_ACID_CODES, AMINO_ACIDS, Bytes, Flags

BURIED, EXPOSED = "*", "-"
DEFAULT_THRESHOLD = 0.07
UNKNOWN = len(AMINO_ACIDS)  # the code of every letter outside the 20 amino acids
_RSA_ROUNDING = 1e-4  # files keep four decimals
_LABEL_OF_FLAG = bytes.maketrans(b"\0\1", (EXPOSED + BURIED).encode())


@dataclass(frozen=True)
class Chain:
    """One value a residue in each array."""

    id: str
    letters: Bytes
    buried: NDArray[np.float32]  # 1 or 0 if observed, a probability if predicted, else NaN
    rsa: NDArray[np.float32]  # NaN where unknown
    follows_previous: Flags  # False at the start and after each chain break
    secondary_structure: str = ""  # DSSP letters, if known

    @property
    def codes(self) -> Bytes:
        return AMINO_ACID_CODES[self.letters]

    def at_threshold(self, threshold: float) -> Self:
        """Labels redrawn from RSA, except where it is unknown or too close to call."""
        decided = abs(self.rsa - threshold) > _RSA_ROUNDING
        return replace(self, buried=np.where(decided, self.rsa < threshold, self.buried))


def threshold_of(chains: Sequence[Chain]) -> float:
    """The RSA below which these chains are labelled buried: the default, or the roundest."""
    rsa = np.concatenate([chain.rsa for chain in chains])
    buried = np.concatenate([chain.buried for chain in chains])
    highest_buried = np.nanmax(rsa[buried == 1], initial=0)
    lowest_exposed = np.nanmin(rsa[buried == 0], initial=1)
    middle = float(highest_buried + lowest_exposed) / 2
    for threshold in (DEFAULT_THRESHOLD, *(round(middle, digits) for digits in range(1, 5))):
        if highest_buried - _RSA_ROUNDING <= threshold <= lowest_exposed + _RSA_ROUNDING:
            return threshold
    raise BiomaskError("the labels do not follow from RSA at any one threshold; give a threshold")


def summarise(chains: Sequence[Chain]) -> dict[str, Any]:
    """What a model file records about the chains that it learnt from."""
    digest = hashlib.sha256()
    for chain in chains:
        digest.update(chain.letters.tobytes() + b"\n")
    residues = sum(len(chain.letters) for chain in chains)
    return {"chains": len(chains), "residues": residues, "sequences_sha256": digest.hexdigest()}


def labels_as_text(buried: Flags) -> str:
    return buried.tobytes().translate(_LABEL_OF_FLAG).decode()
