"""SEG."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from biomask.core.errors import ParameterError
from biomask.core.molecule import Molecule
from biomask.masking.masker import Method
from biomask.masking.parameters import documented, parameter

if TYPE_CHECKING:
    from biomask.core.sequences import Flags, Sequences


@documented
@dataclass(frozen=True)
class Seg(Method):
    """SEG, as NCBI's segmasker computes it. The default for proteins.

    A window of low entropy starts a segment, its neighbours extend it, and it is trimmed to its
    least probable part. Wootton and Federhen (1993), Computers & Chemistry 17:149.

    Examples:
        >>> biomask.Seg().intervals("MKLVDEQQQQQQQQQQQQQQQQRSTWYF")
        [(6, 22)]
    """

    window: int = parameter(12, 3, 1000, "Window length, in letters.")
    locut: float = parameter(2.2, 0.0, 5.0, "Bits of entropy at or below which a region starts.")
    hicut: float = parameter(2.5, 0.0, 5.0, "Bits of entropy at or below which it extends.")
    max_trim: int = parameter(50, 1, 200, "Fewer than this many residues are trimmed off.")

    name = "seg"
    only_for = Molecule.PROTEIN

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.locut > self.hicut:
            raise ParameterError(f"locut ({self.locut}) must not be above hicut ({self.hicut})")

    def flags(self, sequences: Sequences, molecule: Molecule) -> Flags:
        from biomask.masking.kernels.seg import flags

        return flags(sequences, self.window, self.locut, self.hicut, self.max_trim)
