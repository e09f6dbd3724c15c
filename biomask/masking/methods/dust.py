"""Symmetric DUST."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from biomask.core.molecule import Molecule
from biomask.masking.masker import Method
from biomask.masking.parameters import documented, parameter

if TYPE_CHECKING:
    from biomask.core.regions import Regions
    from biomask.core.sequences import Flags, SequenceLike, Sequences

import functools
from collections.abc import Callable

_SHORT_READ = 2000


@documented
@dataclass(frozen=True)
class Dust(Method):
    """Symmetric DUST. The default for nucleotides.

    An interval is masked if its triplets repeat more than the level allows, and more than those of
    any interval inside it. Morgulis et al. (2006), Journal of Computational Biology 13:1028.

    Examples:
        >>> biomask.Dust(linker=2).intervals("A" * 20 + "N" + "A" * 20)
        [(0, 41)]
    """

    # Up to this window, spans fit a byte and float32 ranks scores exactly.
    window: int = parameter(64, 4, 256, "The longest interval, in letters.")
    level: int = parameter(20, 1, 1000, "Ten times the score to exceed.")
    linker: int = parameter(1, 1, 1_000_000, "Join regions with fewer letters between them.")

    name = "dust"
    only_for = Molecule.NUCLEOTIDE

    def intervals(
        self, sequence: SequenceLike, *, molecule: str | None = None, threads: int | None = None
    ) -> list[tuple[int, int]]:
        # A plain read has no gaps to take out and no kind to judge, so it goes straight in.
        is_short = type(sequence) is str and len(sequence) <= _SHORT_READ and sequence.isascii()
        if is_short and molecule in (None, "dna") and self.linker == 1:
            letters = sequence.encode()  # type: ignore[union-attr]
            if not letters.translate(None, b"ACGTNacgtn"):
                return _for_reads(self.window, self.level)(letters)
        return super().intervals(sequence, molecule=molecule, threads=threads)

    @property
    def context(self) -> int:
        return self.window - 1

    def flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        from biomask.masking.kernels.dust import flags

        return flags(sequences, self.window, self.level)

    def combine(self, results: Sequence[Regions]) -> Regions:
        regions = super().combine(results)
        return regions.merged(self.linker) if self.linker > 1 else regions


@functools.lru_cache
def _for_reads(window: int, level: int) -> Callable[[bytes], list[tuple[int, int]]]:
    from biomask.masking.kernels.dust import for_reads

    return for_reads(window, level, _SHORT_READ)
