"""The exceptions and the warning that biomask raises on purpose."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class BiomaskError(ValueError):
    """Data or a model that cannot be used. The message names the cause.

    Examples:
        >>> issubclass(biomask.BiomaskError, ValueError)
        True
    """


class ParameterError(BiomaskError):
    """A parameter that is out of range or does not belong to the method.

    Examples:
        >>> biomask.Dust(level=0)
        Traceback (most recent call last):
        biomask.core.errors.ParameterError: level must be a whole number from 1 to 1000, not 0
    """


class BiomaskWarning(UserWarning):
    """Something was passed through without a result, or taken in one of two possible ways.

    Examples:
        >>> issubclass(biomask.BiomaskWarning, UserWarning)
        True
    """


def warn(message: str) -> None:
    warnings.warn(message, BiomaskWarning, stacklevel=2)


def check_range(
    name: str, value: object, low: float, high: float = math.inf, *, whole: bool = False
) -> None:
    """Raise `ParameterError` unless `value` is a number from `low` to `high`, ends included."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        limits = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ParameterError(f"{name} must be {kind} {limits}, not {value!r}")


def check_usage(*rules: tuple[object, str]) -> None:
    """Raise `ParameterError` with the advice of the first rule that is broken."""
    for is_broken, advice in rules:
        if is_broken:
            raise ParameterError(advice)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into advice."""
    try:
        yield
    except ImportError as error:
        raise BiomaskError(
            f'{purpose} needs the "{extra}" extra ({error}): '
            f'run pip install ".[{extra}]" in the biomask folder'
        ) from error


@contextmanager
def prefixing_errors(place: str) -> Iterator[None]:
    """Say where a `BiomaskError` arose."""
    try:
        yield
    except BiomaskError as error:
        raise type(error)(f"{place}: {error}") from error
