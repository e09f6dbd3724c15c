"""numba's options, set in one place.

Kernels take their scratch arrays from the caller and use plain loops: NumPy calls inside a
kernel multiply its compile time. Hot loops count from zero over a slice, or use unsigned
indices, so that numba leaves out its check for negative ones.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, event
from numba.extending import intrinsic

from biomask.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Array = TypeVar("Array", bound=np.ndarray)

CACHE_LINE = 64


def kernel(function: Function) -> Function:
    """Compile on first call, with strict floating point, to run without the GIL."""
    return _compile(function)


def summing_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered and fused, which lets them vectorise."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def fusing_kernel(function: Function) -> Function:
    """As `kernel`, but a product and a sum may be fused. Their order stays as it is written."""
    return _compile(function, fastmath={"contract"})


def inlined(function: Function) -> Function:
    """A helper that is copied into the kernels that call it, sparing a call in a hot loop."""
    return cast(Function, numba.njit(inline="always")(function))


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    options["_nrt"] = False  # kernels allocate nothing, so their arrays need no reference counts
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # nowhere to write: a read-only install with no home folder
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def _copy_bytes(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    """`target[to : to + count] = source[start : start + count]`; a loop is slow on short runs."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(at: int) -> Any:
            array = context.make_array(signature.args[at])(context, builder, arguments[at])
            return builder.gep(array.data, [arguments[at + 1]])

        cgutils.raw_memcpy(builder, address(0), address(2), arguments[4], 1)

    return numba.void(target, numba.intp, source, numba.intp, numba.intp), emit


copy_bytes = cast(Callable[[Any, int, Any, int, int], None], intrinsic(_copy_bytes))


@inlined
def aligned(scratch: Array) -> Array:
    """Drop up to `CACHE_LINE` bytes from the front, so that no vector straddles two lines."""
    skipped = -np.int64(scratch.ctypes.data) % CACHE_LINE // scratch.itemsize
    return scratch[skipped:]  # type: ignore[return-value]


@inlined
def fill(row: np.ndarray, value: Any) -> None:
    for index in range(len(row)):
        row[index] = value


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
