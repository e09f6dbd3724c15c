"""Reading and writing files, with SeqIO's arguments.

Beyond SeqIO's text formats there are "exposure" (the paired file) and "exposure-tsv".
"""

from biomask.io.seqio import parse, read, register, write

__all__ = ["parse", "read", "register", "write"]
