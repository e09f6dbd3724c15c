"""What a network is asked to give for a chain: a row of probabilities for each residue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from biomask.prediction.chains import Chain
from biomask.prediction.tracks import DISORDER, EXPOSURE, P_BURIED, RSA, TRACKS, Track, Values

# Residues without coordinates are not DisProt's disorder. Learnt as one output, both suffer.
UNRESOLVED = replace(DISORDER, key="unresolved", probability="")
_EDGES = (0.01, 0.03, 0.07, 0.12, 0.18, 0.25, 0.32, 0.4, 0.5, 0.6, 0.75)
# For a residue that a structure shows. Without this hint, folded domains are too often called
# disordered. At full weight, the many structures drown out the few chains whose disorder is known.
_LIKELY_ORDERED = (0.05, 0)

Targets = NDArray[np.float16]  # NaN where unknown


@dataclass(frozen=True)
class Layout:
    """The columns: the chance of RSA lying below each edge, then of each track's states."""

    threshold: float
    edges: tuple[float, ...]
    tracks: tuple[Track, ...]

    @classmethod
    def for_chains(cls, chains: Sequence[Chain], threshold: float) -> Self:
        """Columns for whatever any of the chains knows."""
        known = {k for x in chains for k, values in x.tracks.items() if np.isfinite(values).any()}
        edges = {threshold, *(_EDGES if RSA.key in known else ())}
        tracks = [track for track in (*TRACKS.values(), UNRESOLVED) if track.measure]
        return cls(
            threshold,
            tuple(sorted(edges)) if known & {RSA.key, EXPOSURE.key} else (),
            tuple(track for track in tracks if track.key in known),
        )

    @property
    def widths(self) -> dict[str, int]:
        burial = {RSA.key: len(self.edges)} if self.edges else {}
        return burial | {track.key: len(track.states) for track in self.tracks}

    def split(self, targets: Any) -> dict[str, Any]:
        bounds = [0, *accumulate(self.widths.values())]
        return {key: targets[..., bounds[n] : bounds[n + 1]] for n, key in enumerate(self.widths)}

    def of_chain(self, chain: Chain) -> Targets:
        """From a chain's observations, or from the predictions that a file keeps."""
        columns = [self._below_edges(chain)]
        for track in self.tracks:
            if track.probability in chain.tracks:
                last = chain[TRACKS[track.probability]]
                columns.append(np.column_stack([1 - last, last]))
            else:
                states = chain[track][:, None]
                columns.append((states == np.arange(len(track.states))) + 0 * states)
                if track is DISORDER and P_BURIED.key not in chain.tracks:
                    columns[-1][np.isfinite(chain[RSA]) & np.isnan(chain[track])] = _LIKELY_ORDERED
        return np.hstack(columns).astype(np.float16)

    def of_outputs(self, outputs: Mapping[str, Values], edges: Sequence[float]) -> Targets:
        """From all that another network gives, whose RSA has these `edges`."""
        length = len(next(iter(outputs.values())))
        targets = np.full((length, sum(self.widths.values())), np.nan, np.float16)
        for key, columns in self.split(targets).items():
            if key == RSA.key and key in outputs:
                columns[:, np.isin(self.edges, edges)] = outputs[key][:, np.isin(edges, self.edges)]
            elif key in outputs:
                columns[:] = outputs[key]
        return targets

    def _below_edges(self, chain: Chain) -> np.ndarray:
        edges, rsa = np.array(self.edges, np.float32), chain[RSA][:, None]
        if P_BURIED.key in chain.tracks:  # a predicted RSA is a median
            distance = abs(rsa - edges)
            below = np.where(distance == distance.min(1, keepdims=True), 0.5, np.nan)
            at_threshold = chain[P_BURIED]
        else:
            below, at_threshold = (rsa < edges) + 0 * rsa, chain[EXPOSURE]
        is_given = np.isfinite(at_threshold)[:, None] & (edges == np.float32(self.threshold))
        return np.where(is_given, at_threshold[:, None], below)
