"""Regions: the result of masking, from which masks, annotations, features and tables derive."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from biomask.core.errors import BiomaskError
from biomask.core.jit import kernel
from biomask.core.sequences import Bytes, Flags, Ints

FOUND_BY = "found_by"  # the attribute with a bit for each part of a union that found the region
_POSITION_BITS = 40


@dataclass(frozen=True, eq=False)
class Regions:
    """Sorted intervals on one or more sequences, counted from 0 with the end excluded.

    Iterating gives (start, end) pairs, and `|` gives the union.

    Attributes:
        rows: An array with a row of (sequence number, start, end) for each region.
        attributes: Arrays with a value for each region.

    Examples:
        >>> list(biomask.Regions.of([(5, 9), (0, 20)]) | biomask.Regions.of([(20, 22), (30, 31)]))
        [(0, 22), (30, 31)]
    """

    rows: Ints
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, intervals: Iterable[tuple[int, int]], **attributes: Sequence[Any]) -> Self:
        """Make regions on one sequence.

        Args:
            intervals: (start, end) pairs in any order. They may overlap.
            **attributes: A value for each pair.

        Returns:
            The same, sorted.

        Examples:
            >>> biomask.Regions.of([(7, 9), (1, 4)], name=["b", "a"]).attributes["name"].tolist()
            ['a', 'b']
        """
        rows = np.array([(0, start, end) for start, end in intervals], np.int64).reshape(-1, 3)
        if (rows[:, 1] < 0).any() or (rows[:, 1] > rows[:, 2]).any():
            raise BiomaskError("a region must start at 0 or later, and no later than its end")
        return cls(rows, {name: np.asarray(values) for name, values in attributes.items()}).sorted()

    @classmethod
    def runs_of(cls, flags: Flags, offsets: Ints) -> Self:
        """The runs of true flags in each of the sequences that `offsets` bounds."""
        [changes] = (flags[1:] != flags[:-1]).nonzero()
        rows = np.empty((len(changes) // 2 + len(offsets), 3), np.int64)
        return cls(rows[: _pair_changes(changes, bool(len(flags) and flags[0]), offsets, rows)])

    @classmethod
    def concatenated(cls, parts: Sequence["Regions"]) -> "Regions":
        """One after another, with the attributes that they all have."""
        if len(parts) < 2:
            return parts[0] if parts else NO_REGIONS
        names = [name for name in parts[0].attributes if all(name in x.attributes for x in parts)]
        attributes = {name: np.concatenate([x.attributes[name] for x in parts]) for name in names}
        return cls(np.concatenate([part.rows for part in parts]), attributes)

    @property
    def numbers(self) -> Ints:
        return self.rows[:, 0]

    @property
    def starts(self) -> Ints:
        return self.rows[:, 1]

    @property
    def ends(self) -> Ints:
        return self.rows[:, 2]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.starts.tolist(), self.ends.tolist(), strict=True)

    def __getitem__(self, chosen: slice | NDArray[Any]) -> Self:
        return type(self)(self.rows[chosen], {k: v[chosen] for k, v in self.attributes.items()})

    def __or__(self, other: "Regions") -> "Regions":
        return self.concatenated([self, other]).merged()

    def having(self, **attributes: NDArray[Any]) -> Self:
        return type(self)(self.rows, {**self.attributes, **attributes})

    def sorted(self) -> Self:
        keys = self.numbers << _POSITION_BITS | self.starts
        return self if (keys[1:] >= keys[:-1]).all() else self[keys.argsort(kind="stable")]

    def merged(self, linker: int = 1) -> "Regions":
        """Join those with fewer than `linker` letters between them, and drop empty ones."""
        is_filled = self.ends > self.starts
        regions = self if is_filled.all() else self[is_filled]
        if not len(regions):
            return regions
        origins = regions.numbers << _POSITION_BITS
        keys = origins | regions.starts
        # Which end goes with which start makes no difference to the gaps, so each sorts by itself.
        starts, ends = np.sort(keys), np.sort(origins | regions.ends)
        [firsts] = np.append(True, starts[1:] - ends[:-1] >= linker).nonzero()
        rows = np.empty((len(firsts), 3), np.int64)
        rows[:, 0], rows[:, 1] = divmod(starts[firsts], 1 << _POSITION_BITS)
        rows[:, 2] = ends[np.append(firsts[1:], 0) - 1] - (rows[:, 0] << _POSITION_BITS)
        if FOUND_BY not in regions.attributes:
            return Regions(rows)
        found_by = regions.attributes[FOUND_BY][keys.argsort(kind="stable")]
        return Regions(rows, {FOUND_BY: np.bitwise_or.reduceat(found_by, firsts)})

    def by_sequence(self, count: int) -> list[Self]:
        bounds = np.searchsorted(self.numbers, np.arange(count + 1)).tolist()
        return [self[bounds[number] : bounds[number + 1]] for number in range(count)]

    def paint(self, letters: Bytes, offsets: Ints, table: Bytes) -> None:
        """Translate the letters inside the regions, in place."""
        _paint(letters, offsets, self.rows, table)


NO_REGIONS = Regions(np.empty((0, 3), np.int64))


@kernel
def _paint(letters: Bytes, offsets: Ints, rows: Ints, table: Bytes) -> None:
    for row in range(len(rows)):
        offset = offsets[rows[row, 0]]
        inside = letters[offset + rows[row, 1] : offset + rows[row, 2]]
        for position in range(len(inside)):
            inside[position] = table[inside[position]]


@kernel
def _pair_changes(changes: Ints, starts_true: bool, offsets: Ints, rows: Ints) -> int:
    count = number = 0
    for index in range(-1 if starts_true else 0, len(changes), 2):
        start = changes[index] + 1 if index >= 0 else 0
        end = changes[index + 1] + 1 if index + 1 < len(changes) else offsets[-1]
        while start < end:  # a run may cross from one sequence into the next
            while offsets[number + 1] <= start:
                number += 1
            stop = min(end, offsets[number + 1])
            rows[count, 0] = number
            rows[count, 1] = start - offsets[number]
            rows[count, 2] = stop - offsets[number]
            count += 1
            start = stop
    return count
