"""Refusing a run that would destroy what it reads, by a name, a link or a standard stream."""

import os
import stat
from collections.abc import Hashable, Iterable

from biomask.core.errors import ParameterError
from biomask.core.files import STANDARD_STREAM, PathLike, display_name, is_stream

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


def check_apart(
    outputs: Iterable[PathLike | None],
    inputs: Iterable[PathLike],
    in_place: Iterable[tuple[PathLike, PathLike | None]] = (),
) -> None:
    """Refuse outputs that would overwrite each other or an input.

    `in_place` has the (input, output) pairs in which the output may take that input's place.
    """
    read = [_identity(path, _STANDARD_INPUT) for path in inputs]
    allowed = {output for source, output in in_place if replaces(source, output)}
    taken, written = set(read), set()
    for path in filter(None, outputs):
        place = _identity(path, _STANDARD_OUTPUT)
        is_allowed = path in allowed and read.count(place) == 1
        if place is not None and (place in written or (place in taken and not is_allowed)):
            name = "standard output" if path == STANDARD_STREAM else display_name(path)
            raise ParameterError(f"{name} is in use as an input or another output")
        written.add(place)


def replaces(source: PathLike, output: PathLike | None) -> bool:
    """Whether `output` would, once complete, take the place of `source`."""
    if not output or is_stream(output):
        return False
    return _identity(source, _STANDARD_INPUT) == _identity(output, _STANDARD_OUTPUT)


def _identity(path: PathLike, descriptor: int) -> Hashable:
    """`None` for what can be shared safely, such as a terminal or /dev/null."""
    try:
        status = os.stat(descriptor if path == STANDARD_STREAM else path)
    except OSError:
        return descriptor if path == STANDARD_STREAM else os.path.realpath(path)
    if stat.S_ISREG(status.st_mode) or (stat.S_ISFIFO(status.st_mode) and status.st_ino):
        return status.st_dev, status.st_ino
    return descriptor if path == STANDARD_STREAM else None
