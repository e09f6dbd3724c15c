"""From a path through tantan's model to tandem repeats: their period, copies, unit and purity."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biomask.core.jit import fill, inlined, kernel
from biomask.core.regions import Regions
from biomask.core.sequences import Bytes, Floats, Ints, Sequences

_UPPER_CASE = np.array(list(bytes(range(256)).upper()), np.uint8)
_AS_DNA = np.array(list(bytes(range(256)).replace(b"U", b"T")), np.uint8)
_COMPLEMENTS = np.array(list(bytes.maketrans(b"ACGTURYKMBVDH", b"TGCAAYRMKVBHD")), np.uint8)
_NEWLINE = ord("\n")
_MOST_SLOTS = 1 << 18  # bounds memory; a satellite's commonest unit comes long before it is full
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class _Tally(NamedTuple):
    """A hash table of the strings that could be the unit."""

    hashes: NDArray[np.uint64]
    counts: Ints
    firsts: Ints


def tracts_of(runs: Regions, sequences: Sequences, is_nucleotide: bool) -> Regions:
    """`runs` are the stretches of the path outside the background, each with one `state`."""
    origins, states = sequences.offsets[runs.numbers], runs.attributes["state"].astype(np.int64)
    starts, ends = origins + runs.starts, origins + runs.ends
    bounds = np.flatnonzero(np.append(starts, -1) != np.append(-2, ends))
    firsts, count = bounds[:-1], len(bounds) - 1
    rows = runs.rows[firsts]
    rows[:, 1] -= abs(states[firsts])
    rows[:, 2] = runs.ends[bounds[1:] - 1]
    periods, measures = np.empty(count, np.int64), np.empty((2, count))
    by_period = np.zeros(abs(states).max(initial=0) + 1, np.int64)
    _measure(sequences.letters, (starts, ends, states), bounds, by_period, periods, measures)
    units, canonical = np.empty((2, periods.sum() + count), np.uint8)
    slots = min(_MOST_SLOTS, 4 * len(sequences.letters) + 4)
    tally = _Tally(np.empty(slots, np.uint64), np.empty(slots, np.int64), np.empty(slots, np.int64))
    _find_units(sequences.letters, (starts, ends, states), bounds, periods, tally, units)
    _least_rotations(
        units, periods, is_nucleotide, np.empty(2 * len(by_period), np.uint8), canonical
    )
    unit_texts, canonical_texts = (
        np.array(text.tobytes().decode().splitlines(), object) for text in (units, canonical)
    )
    attributes = {"period": periods, "copies": measures[0], "unit": unit_texts}
    return Regions(rows, {**attributes, "purity": measures[1], "canonical_unit": canonical_texts})


@kernel
def _measure(
    letters: Bytes,
    runs: tuple[Ints, Ints, Ints],
    bounds: Ints,
    by_period: Ints,
    periods: Ints,
    measures: Floats,
) -> None:
    starts, ends, states = runs
    for tract in range(len(periods)):
        first, stop = bounds[tract], bounds[tract + 1]
        mark, last = starts[first] - abs(states[first]), abs(states[first])
        copies = matches = deleted = commonest = 0
        for run in range(first, stop):
            period = states[run]
            if period > 0:
                deleted, last = deleted + max(0, last - period), period
                by_period[period] += ends[run] - starts[run]
                if (by_period[period], -period) > (by_period[commonest], -commonest):
                    commonest = period
                for position in range(starts[run], ends[run]):
                    matches += letters[position] | 32 == letters[position - period] | 32
                    if position - mark >= period:
                        copies, mark = copies + 1, position
        for run in range(first, stop):
            by_period[abs(states[run])] = 0
        periods[tract] = commonest
        measures[0, tract] = copies + (ends[stop - 1] - mark) / last
        measures[1, tract] = matches / (ends[stop - 1] - starts[first] + deleted)


@kernel
def _find_units(
    letters: Bytes,
    runs: tuple[Ints, Ints, Ints],
    bounds: Ints,
    periods: Ints,
    tally: _Tally,
    units: Bytes,
) -> None:
    """Write a line a tract: the commonest string before a letter in the state of its period."""
    starts, ends, states = runs
    written = 0
    for tract in range(len(periods)):
        first, stop, period = bounds[tract], bounds[tract + 1], periods[tract]
        slots = min(len(tally.counts), 2 * (ends[stop - 1] - starts[first]) + 2)
        fill(tally.counts[:slots], 0)
        used = best = 0
        for run in range(first, stop):
            if states[run] != period:
                continue
            hashed, power = np.uint64(0), np.uint64(1)
            for position in range(starts[run] - period, starts[run]):
                hashed = (hashed + _UPPER_CASE[letters[position]]) * _HASH_BASE
                power *= _HASH_BASE
            for position in range(starts[run], ends[run]):
                slot = _slot_of(hashed, tally, slots)
                if not tally.counts[slot] and 2 * used < slots:
                    tally.hashes[slot], tally.firsts[slot], tally.counts[slot] = hashed, position, 1
                    best, used = best if used else slot, used + 1
                elif tally.counts[slot]:
                    tally.counts[slot] += 1
                    if (tally.counts[slot], -tally.firsts[slot]) > (
                        tally.counts[best],
                        -tally.firsts[best],
                    ):
                        best = slot
                hashed -= power * _UPPER_CASE[letters[position - period]]
                hashed = (hashed + _UPPER_CASE[letters[position]]) * _HASH_BASE
        for place in range(period):
            units[written + place] = _UPPER_CASE[letters[tally.firsts[best] - period + place]]
        units[written + period] = _NEWLINE
        written += period + 1


@inlined
def _slot_of(hashed: np.uint64, tally: _Tally, slots: int) -> int:
    slot: Any = np.int64((hashed >> np.uint64(32)) * np.uint64(slots) >> np.uint64(32))
    while tally.counts[slot] and tally.hashes[slot] != hashed:
        slot = slot + 1 if slot + 1 < slots else 0
    return int(slot)


@kernel
def _least_rotations(
    units: Bytes, periods: Ints, is_nucleotide: bool, doubled: Bytes, least: Bytes
) -> None:
    start = 0
    for period in periods:
        unit, result = units[start : start + period], least[start : start + period + 1]
        fill(result, 255)
        for is_reversed in range(1 + is_nucleotide):
            for place in range(period):
                letter = _COMPLEMENTS[unit[period - 1 - place]] if is_reversed else unit[place]
                doubled[place] = doubled[period + place] = (
                    _AS_DNA[letter] if is_nucleotide else letter
                )
            for shift in range(period):
                place = 0
                while place < period and doubled[shift + place] == result[place]:
                    place += 1
                if place < period and doubled[shift + place] < result[place]:
                    for later in range(place, period):
                        result[later] = doubled[shift + later]
        result[period] = _NEWLINE
        start += period + 1
