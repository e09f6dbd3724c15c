"""Opening files: compression, standard streams, and output that is whole or absent."""

import io
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

from biomask.core.compression import compressing, decompressed, split_name
from biomask.core.errors import BiomaskError, prefixing_errors

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_STREAM = "-"
# Bytes that are not UTF-8, such as Latin-1 accents in a header, survive the round trip.
UNDECODABLE = "surrogateescape"
_BUFFER_BYTES = 1 << 18
_PEEK_BYTES = 1 << 17


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """Report whatever goes wrong while reading `name` as one error that names it."""
    try:
        with prefixing_errors(name):
            yield
    except (BiomaskError, FileNotFoundError, IsADirectoryError, PermissionError):
        raise  # these carry the name already
    except Exception as error:  # parsers and decompressors raise all kinds on damaged input
        raise BiomaskError(f"{name}: cannot be read: {error or type(error).__name__}") from error


@contextmanager
def open_input(path: PathLike) -> Iterator[io.BufferedReader]:
    """Open a file, or "-" for standard input, undoing any compression."""
    with open(0 if path == STANDARD_STREAM else path, "rb", closefd=path != STANDARD_STREAM) as raw:
        yield io.BufferedReader(decompressed(raw), _PEEK_BYTES)


def as_bytes(text: IO[str]) -> io.BufferedReader:
    """A text handle as readers take it."""

    class Encoded(io.RawIOBase):
        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            data = encode(text.read(len(buffer) // 4))  # no character takes more than four bytes
            buffer[: len(data)] = data
            return len(data)

    return io.BufferedReader(Encoded(), 4 * _PEEK_BYTES)


def as_text(stream: IO[bytes]) -> IO[str]:
    """Decode, dropping a byte-order mark and accepting any line ending."""
    return io.TextIOWrapper(stream, "utf-8-sig", UNDECODABLE)


def decode(data: bytes) -> str:
    return data.decode("utf-8", UNDECODABLE)


def encode(text: str) -> bytes:
    return text.encode("utf-8", UNDECODABLE)


@contextmanager
def open_outputs(*paths: PathLike | None) -> Iterator[list[IO[bytes] | None]]:
    """As `open_whole` for each path that is given, compressing by the suffix.

    All are written out before any is put in place.
    """
    with ExitStack() as files, ExitStack() as writing:
        streams: list[IO[bytes] | None] = []
        for path in paths:
            stream = files.enter_context(open_whole(path)) if path else None
            if path and stream:
                writing.callback(stream.flush)
                if compression := split_name(os.fspath(path))[2]:
                    stream = writing.enter_context(compressing(stream, compression))
            streams.append(stream)
        yield streams


@contextmanager
def open_output(path: PathLike | None) -> Iterator[IO[bytes]]:
    with open_outputs(path or STANDARD_STREAM) as [stream]:
        assert stream
        yield stream


@contextmanager
def as_written_text(stream: IO[bytes]) -> Iterator[IO[str]]:
    text = io.TextIOWrapper(stream, "utf-8", UNDECODABLE, newline="\n")
    try:
        yield text
    finally:
        text.detach()


@contextmanager
def open_whole(path: PathLike | None) -> Iterator[IO[bytes]]:
    """Write to a temporary file that replaces `path` when the block ends without an error.

    Pipes and devices are written directly, and `None` or "-" is standard output.
    """
    if path is None or path == STANDARD_STREAM:
        if sys.stdout is None:
            raise BiomaskError("standard output is closed")
        sys.stdout.flush()
        with _writer(sys.stdout.fileno(), "w", "standard output") as stream:
            yield stream
        return
    if is_stream(path):
        with _writer(path, "a", path) as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # write through a link instead of replacing it
    temporary = target.with_name(f".biomask-{secrets.token_hex(6)}.partial")
    try:
        if target.exists():
            open(path, "ab").close()  # fail now on a folder or a write-protected file
        with _writer(temporary, "x", path) as stream:
            if target.exists():
                shutil.copymode(target, temporary)
            yield stream
        temporary.replace(target)
    except OSError as error:
        if error.filename in (temporary, os.fspath(temporary)):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def _writer(file: PathLike | int, mode: str, name: PathLike) -> io.BufferedWriter:
    """A file whose write errors, such as a full disk, carry `name`."""

    class NamedFile(io.FileIO):
        def write(self, data: Any) -> int:
            try:
                return super().write(data)
            except OSError as error:
                error.filename = os.fspath(name)
                raise

    return io.BufferedWriter(NamedFile(file, mode, not isinstance(file, int)), _BUFFER_BYTES)


def is_stream(path: PathLike) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor, none of which can be replaced."""
    if path == STANDARD_STREAM or os.fspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return True
    try:
        mode = os.stat(path).st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
