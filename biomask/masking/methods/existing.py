"""The mask that an input already has, and no mask at all."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from biomask.core.errors import BiomaskError
from biomask.core.molecule import Molecule
from biomask.masking.masker import Masker, Method, Plan

if TYPE_CHECKING:
    from biomask.core.batches import Batch
    from biomask.core.sequences import Flags, Sequences


@dataclass(frozen=True)
class LowerCase(Method):
    """The input's own soft mask, so that it can become a hard one, or regions.

    Examples:
        >>> biomask.LowerCase().intervals("ACgtAC")
        [(2, 4)]
    """

    name = "case"
    reads_case = True

    @property
    def context(self) -> int:
        return 0

    def flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        return sequences.letters >= ord("a")

    def plan(self, batch: Batch, threads: int | None) -> Plan:
        if batch.is_lower_case:
            raise BiomaskError(
                f"{batch.source} has no upper case, so its lower case may be no mask; if all of it "
                "is masked, give --keep-case"
            )
        return super().plan(batch, threads)


@dataclass(frozen=True)
class NoMask(Masker):
    """Masks nothing, so that given regions can be applied alone.

    Examples:
        >>> biomask.NoMask().intervals("A" * 50)
        []
    """

    name = "none"

    def plan(self, batch: Batch, threads: int | None) -> Plan:
        from biomask.core.regions import NO_REGIONS

        return Plan([], lambda _: NO_REGIONS)
