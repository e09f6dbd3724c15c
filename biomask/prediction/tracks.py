"""Every per-residue track, declared once. Tables, features, plots and training follow from here.

Between a model and a record a track is an array of float32: a number, or the index of a state,
with NaN where it is unknown. In a record it is a `str` or an `array.array`, which unlike a NumPy
array survive `record + record`.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from biomask.core.errors import BiomaskError
from biomask.core.sequences import as_array

Values: TypeAlias = NDArray[np.float32]

NO_LABEL = "?"
BURIED, EXPOSED = "*", "-"
DEFAULT_THRESHOLD = 0.07


@dataclass(frozen=True)
class State:
    """One value of a track of labels."""

    letter: str
    name: str
    feature: str = ""
    """The GenPept region name of a run of it. A state without one is the background."""
    colour: str = "#555555"
    also: str = ""
    """Other letters that files use for it."""
    shortest: int = 1
    """No predicted run is shorter."""
    opens_chain: bool = False
    """Whether it occurs only at the start."""
    counted: bool = False
    """Whether a protein's summary has its number of runs, rather than its share."""


@dataclass(frozen=True)
class Track:
    """A value for each residue: one of `states`, or without them a number from 0 to 1."""

    key: str
    """In `letter_annotations`, for a prediction."""
    column: str
    title: str
    states: tuple[State, ...] = ()
    numeric: bool = False
    """Whether a record holds its states as numbers, and not as letters."""
    probability: str = ""
    """The key of the track that holds the probability of its last state."""
    measure: str = ""
    """How a network's own output for it is scored: "q3", "auc" or "f1"."""
    observable: bool = True
    colour: str = "#555555"

    @property
    def observed_key(self) -> str:
        return f"observed_{self.key}"

    @property
    def is_text(self) -> bool:
        return bool(self.states) and not self.numeric

    @cached_property
    def letters(self) -> str:
        """All that a file may use."""
        return "".join(state.letter + state.also for state in self.states)

    def stored(self, values: Values) -> "str | array[float]":
        """The values as a record holds them."""
        if not self.is_text:
            return array("f", values.astype(np.float32, copy=False).tobytes())
        codes = np.fmin(values, len(self.states)).astype(np.uint8)
        return codes.tobytes().translate(self._letter_of_code).decode()

    def values(self, stored: Sequence[Any]) -> Values:
        """The inverse of `stored`."""
        if not self.is_text:
            return np.asarray(stored, np.float32)
        text = stored if isinstance(stored, str) else "".join(stored)
        if strays := text.strip(self.letters + NO_LABEL):
            raise BiomaskError(f"{self.key} has the unknown label {strays[0]!r}")
        return self._code_of_letter[as_array(text.encode())]

    @cached_property
    def _letter_of_code(self) -> bytes:
        return "".join(state.letter for state in self.states).ljust(256, NO_LABEL).encode()

    @cached_property
    def _code_of_letter(self) -> Values:
        codes = np.full(256, np.nan, np.float32)
        for code, state in enumerate(self.states):
            codes[list((state.letter + state.also).encode())] = code
        return codes


# Colours are from Okabe and Ito's palette, which suits the common kinds of colour blindness.
EXPOSURE = Track(
    "exposure",
    "exposure",
    "Buried",
    (State(EXPOSED, "exposed"), State(BURIED, "buried", "Buried region", "#009E73")),
    probability="p_buried",
)
P_BURIED = Track("p_buried", "p_buried", "P(buried)", observable=False, colour="#009E73")
RSA = Track("rsa", "rsa", "RSA", colour="#56B4E9")
SECONDARY_STRUCTURE = Track(
    "secondary_structure",
    "ss",
    "Structure",
    (
        State("C", "coil", also="TSPL-~."),
        State("H", "helix", "Helical region", "#D55E00", also="GI"),
        State("E", "strand", "Beta-strand region", "#0072B2", also="B"),
    ),
    measure="q3",
)
DISORDER = Track(
    "disorder",
    "disorder",
    "Disorder",
    (State("0", "ordered"), State("1", "disordered", "Disordered", "#CC79A7")),
    numeric=True,
    probability="p_disorder",
    measure="auc",
)
P_DISORDER = Track("p_disorder", "p_disorder", "P(disorder)", observable=False, colour="#CC79A7")
MEMBRANE = Track(
    "membrane",
    "membrane",
    "Membrane",
    (  # 99% of the training segments are at least this long
        State("-", "none"),
        State("H", "membrane helix", "Transmembrane region", "#E69F00", shortest=11, counted=True),
        State("B", "barrel strand", "Transmembrane region", "#0072B2", shortest=5, counted=True),
        State(
            "S", "signal peptide", "Signal", "#000000", shortest=11, opens_chain=True, counted=True
        ),
    ),
    measure="f1",
)

TRACKS: dict[str, Track] = {
    track.key: track
    for track in (EXPOSURE, P_BURIED, RSA, SECONDARY_STRUCTURE, DISORDER, P_DISORDER, MEMBRANE)
}
