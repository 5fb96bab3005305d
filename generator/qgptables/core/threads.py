"""Sharing points among threads that end with the call, so that the process can fork afterwards."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from numba import config

_BLOCK = 8192  # points: enough to be worth a thread, and few enough for Ctrl-C to be prompt


def in_threads(work: Callable[[int, int], None], count: int) -> None:
    """Call `work(start, stop)` on blocks that cover range(count). It should release the GIL.

    There is a thread for each core that the process may use, or NUMBA_NUM_THREADS of them.
    """
    if count <= _BLOCK:
        work(0, count)
        return
    starts = range(0, count, _BLOCK)
    stops = [*starts[1:], count]
    threads = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, starts, stops))
