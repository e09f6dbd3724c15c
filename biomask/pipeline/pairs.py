"""Keeping mates together, whether they come in two files or in turns in one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from biomask.core.batches import LOOK_AHEAD_RECORDS
from biomask.core.errors import BiomaskError, ParameterError
from biomask.core.reads import EQUAL, MATES, SUFFIXED, UNRELATED, Reads, relations
from biomask.core.sequences import Bytes, Flags, Ints

_FEWEST_TO_JUDGE = 100
_MATE_NUMBER = re.compile(r"[/._:-]R?[123FRfr]$")


class Group(NamedTuple):
    """A batch from each file. In an interleaved one, `seconds` are the places of second mates."""

    mates: tuple[Reads, ...]
    seconds: Ints | None = None

    def dropped(self, fails: Sequence[Flags], both_must_fail: bool) -> Flags:
        """For the reads of each file alike."""
        join = np.logical_and if both_must_fail else np.logical_or
        drop: Flags = join.reduce(fails)
        if self.seconds is not None:
            drop[self.seconds] = drop[self.seconds - 1] = join(
                drop[self.seconds], drop[self.seconds - 1]
            )
        return drop


def in_step(
    first: Iterable[Reads], second: Iterable[Reads], names: Sequence[str]
) -> Iterator[Group]:
    streams, done = [iter(first), iter(second)], 0
    left: list[Reads | None] = [None, None]
    while True:
        one, other = (x or next(stream, None) for x, stream in zip(left, streams, strict=True))
        if not (one and other):
            if one or other:
                shorter, longer = names[::-1] if one else names
                raise BiomaskError(
                    f"{shorter}: ends after {done} reads, before its mate {longer} does"
                )
            return
        related = relations(one.titles, other.titles)
        for at in np.flatnonzero(related == UNRELATED)[:1].tolist():
            raise BiomaskError(
                f"{names[1]}: read {done + at + 1} is {other.ids[at]}, which is not the mate of "
                f"{one.ids[at]} in {names[0]}"
            )
        count, done = len(related), done + len(related)
        yield Group((one.select(0, count), other.select(0, count)))
        left = [x.select(count, len(x)) for x in (one, other)]


def in_one_file(batches: Iterable[Reads], interleaved: bool | None) -> Iterator[Group]:
    """By default, pairs are the neighbours with mates' names."""
    if interleaved is False:
        yield from (Group((reads,)) for reads in batches)
        return
    batches, by_name, least = iter(batches), interleaved is None, MATES
    if by_name and (opening := next(batches, None)):
        while len(opening) < _FEWEST_TO_JUDGE and (more := next(batches, None)):
            opening = opening.followed_by(more)  # long reads come few to a batch
        least = _least_relation(opening.select(0, min(len(opening), LOOK_AHEAD_RECORDS)))
        batches = chain([opening], batches)
    waiting = None  # a last read, whose mate may open the next batch
    for batch in batches:
        if waiting and by_name and relations(waiting.titles, batch.titles)[0] < least:
            yield Group((waiting,))
            waiting = None
        reads = waiting.followed_by(batch) if waiting else batch
        related = relations(reads.titles, reads.titles[1:])
        seconds = _seconds_by_name(related >= least) if by_name else _every_second(reads, related)
        whole = len(reads) - (not len(seconds) or seconds[-1] < len(reads) - 1)
        waiting = reads.select(whole, len(reads))
        if whole:
            yield Group((reads.select(0, whole),), seconds)
    if waiting and not by_name:
        raise BiomaskError(f"{waiting.source}: the last read, {waiting.ids[0]}, has no mate")
    if waiting:
        yield Group((waiting,))


def check_not_mates(openings: Iterable[Reads]) -> None:
    """Filtering two files of mates apart would put them out of step."""
    seen: dict[tuple[str, ...], str] = {}
    for reads in openings:
        ids = reads.select(0, min(3, len(reads))).ids
        stems = tuple(_MATE_NUMBER.sub("", x) for x in ids)
        for key in {tuple(ids), stems}:
            if key in seen:
                raise ParameterError(
                    f"{seen[key]} and {reads.source} hold mates; give the second with --mate, so "
                    "that they stay in step, or give --no-interleaved if they are unrelated"
                )
        seen |= dict.fromkeys({tuple(ids), stems}, reads.source)


def _least_relation(opening: Reads) -> int:
    """Less certain names make pairs only if most opening reads have them.

    In FASTA, gene.1 and gene.2 are far more often isoforms.
    """
    least = EQUAL if opening.qualities is None else SUFFIXED
    related = relations(opening.titles, opening.titles[1:])
    # Not if a third read goes on counting, as in x.1, x.2, x.3, or has the same name again.
    is_pair = (related >= least) & (np.append(related[1:], UNRELATED) == UNRELATED)
    is_pair &= np.append(UNRELATED, related[:-1]) < least
    return least if 4 * is_pair.sum() >= len(opening) else MATES


def _seconds_by_name(precedes_its_mate: Flags) -> Ints:
    seconds = np.flatnonzero(precedes_its_mate) + 1
    starts_run = np.diff(seconds, prepend=-1) > 1  # four reads of one name are two pairs
    run_starts = np.maximum.accumulate(np.where(starts_run, seconds, 0))
    return np.asarray(seconds[(seconds - run_starts) % 2 == 0])


def _every_second(reads: Reads, related: Bytes) -> Ints:
    for pair in np.flatnonzero(related[1::2] == MATES)[:1].tolist():
        raise BiomaskError(f"{reads.describe(2 * pair + 1)} is out of step with its mate")
    return np.arange(1, len(reads), 2)
