"""What becomes of a batch of reads: its mask, its verdicts and its text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biomask.core.reads import Reads
from biomask.io.formats.fastq import format_reads
from biomask.masking.applying import Style
from biomask.masking.masker import Masker
from biomask.masking.read_filters import ReadFilter
from biomask.masking.running import Mask, mask_batch
from biomask.pipeline.pairs import Group


class Outcome(NamedTuple):
    """For one file's batch."""

    mask: Mask[Reads]
    counts: dict[str, int]
    kept: list[memoryview]
    dropped: list[memoryview]


class Sieve(NamedTuple):
    filters: Sequence[ReadFilter]
    both_must_fail: bool
    style: Style | None
    keeps_dropped: bool

    def sift(self, group: Group, masker: Masker) -> list[Outcome]:
        """All the work on a batch, text included, so that one thread does it while it is cached."""
        masks = [mask_batch(reads, masker, 1) for reads in group.mates]
        reasons = [
            {x.name: x.fails(mask.batch, mask.regions) for x in self.filters} for mask in masks
        ]
        nothing = np.zeros(len(group.mates[0]), np.bool_)
        drop = group.dropped(
            [np.any([nothing, *x.values()], 0) for x in reasons], self.both_must_fail
        )
        outcomes = []
        for mask, failing in zip(masks, reasons, strict=True):
            reads = mask.batch
            counts = {
                name: int(flags.sum())
                for name, flags in {"dropped": drop, **failing}.items()
                if failing
            }
            if group.seconds is not None and len(group.seconds):
                counts["interleaved pairs"] = len(group.seconds)
            dropped = list(format_reads(reads, reads.sequences, drop)) if self.keeps_dropped else []
            letters = self.style.apply(reads, mask.regions) if self.style else reads.sequences
            outcomes.append(
                Outcome(mask, counts, list(format_reads(reads, letters, ~drop)), dropped)
            )
        return outcomes
