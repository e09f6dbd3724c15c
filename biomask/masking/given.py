"""Other people's masks: regions that are given by the id of their record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from biomask.core.batches import Batch
from biomask.core.errors import BiomaskError
from biomask.core.regions import Regions
from biomask.masking.masker import Masker, Plan


@dataclass(frozen=True, eq=False)
class GivenRegions(Masker):
    """Masks regions that are already known. `biomask.io.read_regions` makes one from a file.

    A region past the end of its record is an error, and so is `chr1` for a record `1`.

    Args:
        by_id: Each record's regions. In an alignment they count columns.
        source: What features, tables and messages call them.

    Examples:
        >>> known = biomask.GivenRegions({"a": biomask.Regions.of([(1, 3)])})
        >>> str(biomask.soft_mask(SeqRecord(Seq("ACGTT"), "a"), known).seq)
        'AcgTT'
    """

    by_id: Mapping[str, Regions] = field(repr=False)
    source: str | Path = "regions"

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def name(self) -> str:  # type: ignore[override]
        return "_".join(Path(self.source).name.replace("|", " ").replace(",", " ").split())

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.source,) if isinstance(self.source, Path) else ()

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(self.by_id)

    def plan(self, batch: Batch, threads: int | None) -> Plan:
        return Plan([lambda: self._on(batch)], lambda results: results[0])

    def _on(self, batch: Batch) -> Regions:
        if not any(batch.ids):
            raise BiomaskError(f"{self.name} names records, and {batch.describe(0)} has no id")
        found = {n: self.by_id[name] for n, name in enumerate(batch.ids) if name in self.by_id}
        for number, name in enumerate(batch.ids):
            other = name[3:] if name.startswith("chr") else f"chr{name}"
            if number not in found and other in self.by_id:
                raise BiomaskError(f"{batch.describe(number)} is called {other} in {self.name}")
        rows = Regions.concatenated(list(found.values())).rows.copy()
        rows[:, 0] = np.repeat(list(found), list(map(len, found.values())))
        lengths = np.diff(batch.sequences.offsets)
        for number, _, end in rows[rows[:, 2] > lengths[rows[:, 0]]][:1].tolist():
            raise BiomaskError(
                f"{batch.describe(number)} has {lengths[number]:,} letters, but a region in "
                f"{self.name} ends at {end:,}; is it for another assembly?"
            )
        return Regions(rows).merged()
