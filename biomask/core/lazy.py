"""Importing names on first use, so that `import biomask` and `--help` do not wait for numba."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def lazy_attributes(
    package: str, names_by_module: Mapping[str, Sequence[str]]
) -> Callable[[str], Any]:
    """A package's `__getattr__`. A module with no names is itself the attribute."""

    def find(name: str) -> Any:
        for module, names in names_by_module.items():
            if name in (names or [module]):
                found = import_module(f"{package}.{module}")
                setattr(sys.modules[package], name, getattr(found, name) if names else found)
                return getattr(sys.modules[package], name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
