"""Declaring a method's parameters once, for its checks, its options, its help and its docstring."""

import inspect
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from biomask.core.errors import check_range

Class = TypeVar("Class", bound=type)


@dataclass(frozen=True)
class Parameter:
    """A number from `low` to `high`, whole if they are, or one of `words`."""

    default: Any
    low: float
    high: float
    help: str
    words: tuple[str, ...] = ()
    unset: str = ""  # what a default of `None` means

    @property
    def type(self) -> type:
        return str if self.words else type(self.high)

    @property
    def shown_default(self) -> str:
        return self.unset or str(self.default)

    def check(self, name: str, value: object) -> None:
        if value not in self.words and not (value is None and self.default is None):
            name += f", unless {' or '.join(self.words)}," if self.words else ""
            check_range(name, value, self.low, self.high, whole=isinstance(self.high, int))

    def parsed(self, value: object) -> object:
        """A value from the command line, where it may still be text."""
        if isinstance(value, str):
            with suppress(ValueError):
                return type(self.high)(value)
        return value


def parameter(default: Any, low: float, high: float, help: str, **more: Any) -> Any:
    """A field of a dataclass."""
    declared = Parameter(default, low, high, help, **more)
    return field(default=default, metadata={"parameter": declared})


def parameters_of(method: Any) -> dict[str, Parameter]:
    return {x.name: x.metadata["parameter"] for x in fields(method) if "parameter" in x.metadata}


def check_parameters(method: object) -> None:
    for name, declared in parameters_of(method).items():
        declared.check(name, getattr(method, name))


def documented(method: Class) -> Class:
    """List the parameters in the docstring, before its examples."""
    lines = [
        f"    {name}: {x.help} From {x.low:,} to {x.high:,}; by default {x.shown_default}.\n"
        for name, x in parameters_of(method).items()
    ]
    text = inspect.cleandoc(method.__doc__ or "")
    method.__doc__ = text.replace("Examples:", f"Args:\n{''.join(lines)}\nExamples:")
    return method
