"""The intervals of many short sequences, with as little work for each in Python as can be."""

import gc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from biomask.core.batches import BATCH_LETTERS, BATCH_RECORDS, Batch, entry_of
from biomask.core.evidence import may_hold_proteins
from biomask.core.molecule import Molecule, named_molecule
from biomask.core.sequences import SequenceLike, Sequences, as_array, offsets_of
from biomask.masking.masker import Masker
from biomask.masking.running import Mask, mask_batches


def intervals_of_each(
    sequences: Iterable[SequenceLike], masker: Masker, molecule: str | None, threads: int | None
) -> Iterator[list[tuple[int, int]]]:
    if isinstance(sequences, SequenceLike):
        raise TypeError("expected many sequences; for one, use intervals")
    batches = _batches(iter(sequences), named_molecule(molecule), masker.only_for)
    return chain.from_iterable(map(_as_lists, mask_batches(batches, masker, threads)))


def _batches(
    sequences: Iterator[Any], molecule: Molecule | None, if_unclear: Molecule | None
) -> Iterator[Batch]:
    """Each sequence is judged by itself, as `intervals` would."""
    count = 1  # until their length is known
    while group := list(islice(sequences, count)):
        batch = _joined(group)
        letters = batch.sequences.letters
        count = min(BATCH_RECORDS, 4 * count, 1 + count * BATCH_LETTERS // (1 + len(letters)))
        is_dna = if_unclear is Molecule.NUCLEOTIDE and not batch.records
        if molecule or (is_dna and not may_hold_proteins(letters)):
            yield replace(batch, molecule=molecule or Molecule.NUCLEOTIDE)
        else:
            yield from batch.by_kind(if_unclear)


def _joined(group: list[Any]) -> Batch:
    try:
        letters = as_array("".join(group).encode("ascii"))
    except (TypeError, UnicodeEncodeError):
        return Batch.of_entries(list(map(entry_of, group)))
    return Batch(("",) * len(group), Sequences(letters, offsets_of(group)), Molecule.NUCLEOTIDE)


def _as_lists(mask: Mask[Batch]) -> list[list[tuple[int, int]]]:
    # So many new lists would set off searches for cycles, which cost more than the masking.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        lists: list[Any] = np.empty((len(mask.batch), 0)).tolist()
    finally:
        if was_collecting:
            gc.enable()
    for number, interval in zip(mask.regions.numbers.tolist(), mask.regions, strict=True):
        lists[number].append(interval)
    return lists
