"""Compressed streams: read to their very end or refused, and written so that they can be checked.

The standard readers for bzip2 and xz stop without a word at whatever follows a stream and is not
one, and none knows that a bgzip file was cut. So their decompressors are driven from here.
"""

import bz2
import io
import lzma
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

from isal import igzip_lib

from biomask.core.errors import BiomaskError

_READ_BYTES = 1 << 17
_BGZF_HEADER = bytes.fromhex("1f8b08040000000000ff060042430200")
_BGZF_END = _BGZF_HEADER + bytes.fromhex("1b0003000000000000000000")
_BGZF_BLOCK = 0xFF00  # bytes that fit a block even if they do not compress


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


class _BgzfWriter(io.BufferedIOBase):
    """gzip in independent blocks, which `samtools faidx` and `tabix` can index."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._rest = file, b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        pending = memoryview(self._rest + data)
        whole = len(pending) - len(pending) % _BGZF_BLOCK
        for start in range(0, whole, _BGZF_BLOCK):
            self._write_block(pending[start : start + _BGZF_BLOCK])
        self._rest = bytes(pending[whole:])
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            if self._rest:
                self._write_block(self._rest)
            self._file.write(_BGZF_END)

    def _write_block(self, data: bytes | memoryview) -> None:
        body = igzip_lib.compress(data, 1, igzip_lib.COMP_GZIP_NO_HDR)  # ends in its checksum
        self._file.write(_BGZF_HEADER + struct.pack("<H", len(_BGZF_HEADER) + len(body) + 1))
        self._file.write(body)


class _Codec(NamedTuple):
    suffixes: tuple[str, ...]
    magics: tuple[bytes, ...]
    decompressor: Callable[[], Any]
    writer: Callable[[IO[bytes]], Any]


_CODECS = (
    _Codec(
        (".gz", ".bgz", ".bgzf"),
        (b"\x1f\x8b",),
        lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
        _BgzfWriter,
    ),
    _Codec((".bz2",), (b"BZh",), bz2.BZ2Decompressor, lambda file: bz2.open(file, "wb")),  # noqa: SIM115
    _Codec((".xz",), (b"\xfd7zXZ\0",), lzma.LZMADecompressor, lambda file: lzma.open(file, "wb")),  # noqa: SIM115
    _Codec(
        (".zst", ".zstd"),
        (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"),  # the second opens pzstd's files
        lambda: _zstd().ZstdDecompressor(
            options={_zstd().DecompressionParameter.window_log_max: 31}
        ),
        lambda file: _zstd().open(
            file, "wb", options={_zstd().CompressionParameter.checksum_flag: 1}
        ),
    ),
)
_BY_SUFFIX = {suffix: codec for codec in _CODECS for suffix in codec.suffixes}


def split_name(name: str) -> tuple[str, str, str]:
    """A file name's stem, its format's suffix and its compression's, the suffixes in lower case."""
    path, compression = Path(name), ""
    if path.suffix.lower() in _BY_SUFFIX:
        path, compression = path.with_suffix(""), path.suffix.lower()
    return path.stem, path.suffix.lower(), compression


def compressing(file: IO[bytes], suffix: str) -> IO[bytes]:
    writer: IO[bytes] = _BY_SUFFIX[suffix].writer(file)
    return writer


def decompressed(file: IO[bytes]) -> io.RawIOBase:
    """The content of `file`, by its first bytes and not by its name."""
    head = file.read(_READ_BYTES)
    for codec in _CODECS:
        if head.startswith(codec.magics):
            return _Decompressed(file, head, codec)
    return _Rejoined(file, head)


class _Rejoined(io.RawIOBase):
    def __init__(self, file: Any, head: bytes) -> None:
        self._file, self._head = file, io.BytesIO(head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._file.readinto(buffer))


class _Decompressed(io.RawIOBase):
    """Any number of streams of one codec, with any zeros between and after them."""

    def __init__(self, file: IO[bytes], head: bytes, codec: _Codec) -> None:
        self._file, self._unread, self._codec = file, head, codec
        self._stream: Any = None
        self._awaits_bgzf_end = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        while size < len(buffer) and (self._stream or self._open_next()):
            compressed, self._unread = self._unread, b""
            if self._stream.needs_input and not compressed:
                compressed = self._file.read(_READ_BYTES)
                if not compressed:
                    raise BiomaskError("the compressed file is cut off")
            data = self._stream.decompress(compressed, len(buffer) - size)
            buffer[size : size + len(data)] = data
            size += len(data)
            if self._stream.eof:
                self._unread, self._stream = self._stream.unused_data, None
        return size

    def _open_next(self) -> bool:
        head = self._unread.lstrip(b"\0")
        while len(head) < len(_BGZF_END) and (more := self._file.read(_READ_BYTES)):
            head = (head + more).lstrip(b"\0")
        self._unread = head
        if not head:
            if self._awaits_bgzf_end:
                raise BiomaskError("the compressed file is cut off: it lacks bgzip's end marker")
            return False
        if not head.startswith(self._codec.magics):
            raise BiomaskError("the compressed file is cut off, damaged or joined to other data")
        is_bgzf = head[:4] == _BGZF_HEADER[:4] and head[12:16] == _BGZF_HEADER[12:]
        self._awaits_bgzf_end = is_bgzf and head[16:28] != _BGZF_END[16:]
        self._stream = self._codec.decompressor()
        return True
