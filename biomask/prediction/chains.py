"""Protein chains with known tracks, as training and evaluation take them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from biomask.core.errors import BiomaskError
from biomask.core.sequences import AMINO_ACID_CODES, AMINO_ACIDS, Bytes, Flags
from biomask.prediction.tracks import DEFAULT_THRESHOLD, EXPOSURE, RSA, Track, Values

UNKNOWN = len(AMINO_ACIDS)  # the code of every letter outside the 20 amino acids
ROUNDING = 1e-4  # files keep four decimals


@dataclass(frozen=True)
class Chain:
    """One value a residue in each array."""

    id: str
    letters: Bytes
    tracks: Mapping[str, Values]
    follows_previous: Flags  # False at the start and after each chain break

    @property
    def codes(self) -> Bytes:
        return AMINO_ACID_CODES[self.letters]

    def __getitem__(self, track: Track) -> Values:
        """NaN where it is unknown, as it is at a non-standard letter."""
        unknown = np.float32(np.nan)
        return np.where(self.codes == UNKNOWN, unknown, self.tracks.get(track.key, unknown))

    def at_threshold(self, threshold: float) -> Self:
        """Labels redrawn from RSA, except where it is unknown or too close to call."""
        rsa, buried = self[RSA], self[EXPOSURE]
        decided = (abs(rsa - threshold) > ROUNDING) | (np.isnan(buried) & np.isfinite(rsa))
        labels = np.where(decided, rsa < threshold, buried)
        return replace(self, tracks={**self.tracks, EXPOSURE.key: labels})


def pooled(chains: Sequence[Chain], track: Track) -> Values:
    return np.concatenate([chain[track] for chain in chains])


def threshold_of(chains: Sequence[Chain]) -> float:
    """The RSA below which these chains are labelled buried: the default, or the roundest."""
    rsa, buried = pooled(chains, RSA), pooled(chains, EXPOSURE)
    highest_buried = np.nanmax(rsa[buried == 1], initial=0)
    lowest_exposed = np.nanmin(rsa[buried == 0], initial=1)
    middle = float(highest_buried + lowest_exposed) / 2
    for threshold in (DEFAULT_THRESHOLD, *(round(middle, digits) for digits in range(1, 5))):
        precision = 5 * ROUNDING if threshold == DEFAULT_THRESHOLD else ROUNDING  # three decimals
        if highest_buried - precision <= threshold <= lowest_exposed + precision:
            return threshold
    raise BiomaskError("the labels do not follow from RSA at any one threshold; give a threshold")


def summarise(chains: Sequence[Chain]) -> dict[str, Any]:
    """What a model file records about the chains that it learnt from."""
    digest = hashlib.sha256()
    for chain in chains:
        digest.update(chain.letters.tobytes() + b"\n")
    residues = sum(len(chain.letters) for chain in chains)
    return {"chains": len(chains), "residues": residues, "sequences_sha256": digest.hexdigest()}
