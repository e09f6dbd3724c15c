"""numba's options, set in one place.

Kernels take their scratch arrays from the caller and use plain loops: NumPy calls inside a
kernel multiply its compile time. Hot loops count from zero over a slice, or use unsigned
indices, so that numba leaves out its check for negative ones.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
Array = TypeVar("Array", bound=np.ndarray)

CACHE_LINE = 64


def kernel(function: Function) -> Function:
    """Compile on first call, with strict floating point, to run without the GIL."""
    return _compile(function)


def summing_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered and fused, which lets them vectorise."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def inlined(function: Function) -> Function:
    """A helper that is copied into the kernels that call it, sparing a call in a hot loop."""
    return cast(Function, numba.njit(inline="always")(function))


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    options["_nrt"] = False  # kernels allocate nothing, so their arrays need no reference counts
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # nowhere to write a cache: a read-only install with no home folder
        return cast(Function, numba.njit(**options)(function))


@inlined
def aligned(scratch: Array) -> Array:
    """Drop up to `CACHE_LINE` bytes from the front, so that no vector straddles two lines."""
    skipped = -np.int64(scratch.ctypes.data) % CACHE_LINE // scratch.itemsize
    return scratch[skipped:]  # type: ignore[return-value]


def on_first_compile(callback: Callable[[], None]) -> None:
    """Call back when a kernel is first missing from the cache and has to be compiled."""

    class Listener(event.Listener):
        called = False

        def on_start(self, _: event.Event) -> None:
            if not self.called:
                self.called = True
                callback()

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Listener())
