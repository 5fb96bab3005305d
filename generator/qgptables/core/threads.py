"""Sharing points among threads that end with the call, so that the process can fork afterwards."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from numba import config

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
_BLOCK = 8192  # points: enough to be worth a thread, and few enough for Ctrl-C to be prompt


def in_threads(work: Callable[[int, int], None], count: int) -> None:
    """Call `work(start, stop)` on blocks that cover range(count). It should release the GIL."""
    if count <= _BLOCK:
        work(0, count)
        return
    list(
        threaded_map(lambda start: work(start, min(start + _BLOCK, count)), range(0, count, _BLOCK))
    )


def threaded_map(function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """There is a thread for each core that the process may use, or NUMBA_NUM_THREADS of them."""
    threads = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items)
