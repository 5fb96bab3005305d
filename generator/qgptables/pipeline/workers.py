"""Dask workers, started only when there is work for them, and the progress bars of that work."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from types import TracebackType
from typing import Any, Self

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, wait
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from qgptables.core.errors import QgpTablesError

_MAX_DEFAULT_WORKERS = 8
_WAIT_S, _MOST_DESERTED_WAITS = 10, 6
# Dask makes glibc hand every freed array back to the system, which doubles the cost of torch's temporaries.
_KEEP_FREED_MEMORY = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**28,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}


class Workers:
    """Local processes of one thread each, so that no result depends on their number; or a cluster."""

    def __init__(
        self, console: Console, *, count: int | None = None, scheduler: str | None = None
    ) -> None:
        if count and scheduler:
            raise QgpTablesError("Give --workers or --scheduler, not both.")
        self.console, self._count, self._scheduler = console, count, scheduler
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, _error: object, _traceback: TracebackType | None) -> None:
        self._open.close()

    @cached_property
    def client(self) -> Client:
        if self._scheduler:
            try:
                return self._open.enter_context(
                    Client(self._scheduler, timeout=10, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise QgpTablesError(
                    f"No Dask scheduler answers at {self._scheduler}. Give its address, as in tcp://HOST:8786."
                ) from error
        self._open.enter_context(dask.config.set(_KEEP_FREED_MEMORY))
        cluster = LocalCluster(
            n_workers=self._count or min(CPU_COUNT, _MAX_DEFAULT_WORKERS),
            threads_per_worker=1,
            memory_limit=0,
            dashboard_address=None,
            scheduler_kwargs={
                "dashboard_address": "127.0.0.1:0"
            },  # it serves HTTP even with no dashboard
            silence_logs=logging.CRITICAL,  # a task's error reaches the caller anyway
        )
        return self._open.enter_context(
            Client(self._open.enter_context(cluster), set_as_default=False)
        )

    def progress(self) -> Progress:
        columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
        return Progress(
            *columns, console=self.console, transient=True, disable=not self.console.is_terminal
        )

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        return self.client.submit(function, pure=False)

    def run(self, title: str, tasks: Sequence[Callable[[], Any]]) -> list[Any]:
        """Run the tasks behind a progress bar, and return their results in order."""
        futures = [self.submit(task) for task in tasks]
        try:
            with self.progress() as progress:
                for future in progress.track(
                    self.completed(futures), total=len(futures), description=title
                ):
                    result_of(future)
            return [result_of(future) for future in futures]
        finally:
            self.client.cancel(futures)

    def completed(self, futures: Sequence[Future[Any]]) -> Iterator[Future[Any]]:
        """Yield the futures as they finish. A cluster may be slow to start workers, but our own must be there."""
        pending, deserted = set(futures), 0
        while pending:
            try:
                with self.client.as_current():
                    done, pending = wait(pending, _WAIT_S, "FIRST_COMPLETED")
            except TimeoutError:
                deserted = 0 if self.client.nthreads() else deserted + 1
                if deserted == 1 and self._scheduler:
                    self.console.print(f"Waiting for workers to join {self._scheduler}.")
                if deserted > _MOST_DESERTED_WAITS and not self._scheduler:
                    raise QgpTablesError(
                        "The workers died, and could not restart. Try fewer --workers."
                    ) from None
            else:
                yield from done


def result_of(future: Future[Any]) -> Any:
    try:
        return future.result()
    except KilledWorker as error:
        raise QgpTablesError(
            "Workers keep dying, most likely for lack of memory. Try fewer --workers."
        ) from error
