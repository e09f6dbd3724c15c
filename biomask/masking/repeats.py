"""Tandem repeats with their units, as `tantan -f4` finds them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from biomask.core.errors import ParameterError
from biomask.core.molecule import Molecule
from biomask.masking.masker import Masker, Plan, Task
from biomask.masking.methods.tantan import Tantan
from biomask.masking.parameters import parameter

if TYPE_CHECKING:
    from biomask.core.batches import Batch
    from biomask.core.regions import Regions
    from biomask.core.sequences import Sequences

_MODELS = {
    Molecule.NUCLEOTIDE: Tantan(max_period=100, gap_extend=7, match=2, mismatch=7),
    Molecule.PROTEIN: Tantan(max_period=50, gap_extend=7),
}


@dataclass(frozen=True)
class TandemRepeats(Masker):
    """Its regions may overlap, and say what they repeat."""

    min_period: int = parameter(1, 1, 500, "The shortest unit to report.")
    max_period: int | None = parameter(
        None, 1, 500, "The longest unit to report.", unset="100, or 50 in proteins"
    )
    min_copies: float = parameter(2.0, 0.0, 1e9, "The fewest copies to report.")
    min_length: int = parameter(1, 1, 10**10, "The shortest tract to report.")

    name = "repeats"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_period > (self.max_period or 100):
            raise ParameterError("min_period must not be above max_period")

    def plan(self, batch: Batch, threads: int | None) -> Plan:
        from biomask.masking.kernels.tantan_path import runs_of_states
        from biomask.masking.pieces import pieces_of

        model = _MODELS[batch.molecule]
        model = replace(model, max_period=max(model.max_period or 0, self.max_period or 0))
        if self.min_period > (model.max_period or 0):
            raise ParameterError(f"min_period is above {model.max_period}; give max_period too")
        sequences = batch.gaps.removed_from_each(batch.sequences)
        tasks: list[Task] = [
            partial(runs_of_states, model, piece, batch.molecule)
            for piece in pieces_of(sequences, model.context)
        ]
        return Plan(tasks, partial(self._tracts, batch, sequences))

    def _tracts(self, batch: Batch, sequences: Sequences, runs: Sequence[Regions]) -> Regions:
        from biomask.masking.kernels.tracts import tracts_of

        is_nucleotide = batch.molecule is Molecule.NUCLEOTIDE
        tracts = tracts_of(runs[0].concatenated(runs), sequences, is_nucleotide)
        periods, copies = tracts.attributes["period"], tracts.attributes["copies"]
        is_wanted = (self.min_period <= periods) & (periods <= (self.max_period or periods))
        is_wanted &= (copies >= self.min_copies) & (tracts.ends - tracts.starts >= self.min_length)
        return batch.in_columns(tracts[is_wanted].sorted())
