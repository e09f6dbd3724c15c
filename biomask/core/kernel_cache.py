"""Compiled kernels on disk, such that the cache can neither change nor stop a result.

numba's own files notice edits only to a kernel's own module, and raise when they are damaged or
cannot be written. This keeps numba's choice of folder, and replaces the files.
"""

import functools
import hashlib
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from biomask.core.cache import read_cached, write_cached

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from biomask\.([\w.]+) import", re.MULTILINE)


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stem = Path(self.cache_path, self._impl.filename_base)
        self._cache_file: Any = _Files(stem, Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without first importing all that compiling needs, which is a third of a short run."""
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, data)


class _Files:
    """A file for each signature and processor, which opens with a digest of the source."""

    def __init__(self, stem: Path, source: Path) -> None:
        # Read on import: by the first call, an upgrade may have replaced the source on disk.
        self._stem, self._digest = stem, _digest(source)

    def load(self, key: object) -> object:
        content, digest = read_cached(self._path(key)), self._digest
        if content is None or not content.startswith(digest):
            return None
        return pickle.loads(content[len(digest) :])

    def save(self, key: object, data: object) -> None:
        write_cached(self._path(key), self._digest + dumps(data))

    def _path(self, key: object) -> Path:
        return Path(f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.kernel")


@functools.cache
def _digest(source: Path) -> bytes:
    """Of a module and all that it imports from biomask, however indirectly."""
    text = source.read_bytes()
    imported = (_PACKAGE / name.decode().replace(".", "/") for name in _IMPORT.findall(text))
    files = (x / "__init__.py" if x.is_dir() else x.with_suffix(".py") for x in imported)
    return hashlib.sha256(
        b"".join([numba.__version__.encode(), text, *map(_digest, files)])
    ).digest()
