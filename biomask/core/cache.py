"""Files that only save time. Whatever happens to one, it reads back whole or counts as absent."""

import zlib
from contextlib import suppress
from pathlib import Path

from biomask.core.files import open_whole

_CHECKSUM_BYTES = 4


def read_cached(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        checksum, content = file.read(_CHECKSUM_BYTES), file.read()
        if content and checksum == _checksum(content):
            return content
    return None


def write_cached(path: Path, content: bytes) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_whole(path) as file:
            file.write(_checksum(content))
            file.write(content)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
