"""Compiling kernels with numba, wherever the package is installed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled_with(**options: Any) -> Callable[[Kernel], Kernel]:
    """Return a decorator like `compiled`, with further options of numba's.

    Never ask for parallel=True, whose threads do not survive a fork. Use `core.threads`.
    """

    def decorate(function: Kernel) -> Kernel:
        kernel: Any = njit(nogil=True, error_model="numpy", **options)(function)
        # What cache=True does, except that it makes the import fail if no folder is writable.
        with suppress(RuntimeError):
            kernel._cache = _OptionalCache(function)  # type: ignore[no-untyped-call]
        return kernel

    return decorate


def compiled(function: Kernel) -> Kernel:
    """Compile on first use, to run without the GIL. The code is kept on disk where that works."""
    return compiled_with()(function)


def helper(function: Kernel) -> Kernel:
    """Compile a function that only kernels call, and that makes no arrays.

    It does not count references to its arguments, which would cost more than a short body does.
    """
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    kernel: Any = njit(error_model="numpy", fastmath={"contract"}, **options)(function)
    return kernel


def inlined(function: Kernel) -> Kernel:
    """Compile as a part of each kernel that calls it."""
    kernel: Any = njit(inline="always")(function)
    return kernel


class _OptionalCache(FunctionCache):
    """A full disk or quota costs the next process a compilation, and stops nothing."""

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
        except OSError:
            with suppress(OSError):
                # The index is written first, and must not lead to older code.
                self.flush()  # type: ignore[no-untyped-call]
