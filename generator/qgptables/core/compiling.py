"""Compiling kernels with numba, wherever the package is installed."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.types import unliteral
from numba.extending import register_jitable

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_KERNEL_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
HELPER_OPTIONS: Any = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "forceinline": True,
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_PACKAGE = Path(__file__).parents[1]
_COMMON_FOLDERS = ("core", "lattice")  # whose code any kernel may take in


def compiled_with(**options: Any) -> Callable[[Kernel], Kernel]:
    """Return a decorator like `compiled`, with further options of numba's.

    Never ask for parallel=True, whose threads do not survive a fork. Use `core.threads`.
    """

    def decorate(function: Kernel) -> Kernel:
        kernel: Any = njit(**_KERNEL_OPTIONS | options)(function)
        # What cache=True does, except that it makes the import fail if no folder is writable.
        with suppress(RuntimeError):
            kernel._cache = _OptionalCache(function)
        return kernel

    return decorate


def compiled(function: Kernel) -> Kernel:
    """Compile on first use, to run without the GIL. The code is kept on disk where that works."""
    return compiled_with()(function)


def helper_with(**options: Any) -> Callable[[Kernel], Kernel]:
    """Return a decorator like `helper`, with further options of numba's."""

    def decorate(function: Kernel) -> Kernel:
        kernel: Any = njit(**HELPER_OPTIONS | options)(function)
        for_types = kernel.get_call_template
        # Numba would compile it anew for each constant that it is called with.
        kernel.get_call_template = lambda args, kws: for_types(tuple(map(unliteral, args)), kws)
        return kernel

    return decorate


def helper(function: Kernel) -> Kernel:
    """Compile a function that only kernels call, and that makes no arrays.

    It does not count references to its arguments, which would cost more than a short body does.
    """
    return helper_with()(function)


def shared(function: Kernel) -> Kernel:
    """Let kernels call a function as a `helper`. For Python it stays as it is."""
    return register_jitable(**HELPER_OPTIONS)(function)


def inlined(function: Kernel) -> Kernel:
    """Compile as a part of each kernel that calls it."""
    kernel: Any = njit(inline="always")(function)
    return kernel


class _OptionalCache(FunctionCache):
    """A full disk or quota costs the next process a compilation, and stops nothing."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        # Numba watches only the kernel's own file, and would miss a change in what it calls.
        own_folder = function.__module__.partition(".")[2].partition(".")[0]
        stamps = [_stamp_of(folder) for folder in (own_folder, *_COMMON_FOLDERS)]
        self._cache_file._source_stamp = (self._cache_file._source_stamp, *stamps)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        found = super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        if found is None:
            _announce_compiling()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
        except OSError:
            with suppress(OSError):
                # The index is written first, and must not lead to older code.
                self.flush()  # type: ignore[no-untyped-call]


@cache
def _announce_compiling() -> None:
    logging.getLogger("qgptables").info(
        "Compiling the model for this machine, which takes up to 20 s. Later runs reuse the result."
    )


@cache
def _stamp_of(folder: str) -> int:
    """Return a number that changes whenever a module in this part of the package does."""
    return sum(path.stat().st_mtime_ns for path in (_PACKAGE / folder).rglob("*.py"))
