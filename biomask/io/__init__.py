"""Reading and writing files, with SeqIO's arguments.

Beyond SeqIO's text formats there are "exposure" (the paired file) and "exposure-tsv".
"""

from typing import TYPE_CHECKING

from biomask.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from biomask.io.formats.region_files import read_regions
    from biomask.io.seqio import parse, read, register, write
else:
    __getattr__ = lazy_attributes(
        __name__,
        {"seqio": ["parse", "read", "register", "write"], "formats.region_files": ["read_regions"]},
    )

__all__ = ["parse", "read", "read_regions", "register", "write"]
