"""Dask workers, started only when there is work for them, and the progress bars of that work."""

import logging
import operator
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from multiprocessing import resource_tracker
from typing import Any, Self
from uuid import uuid4

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, get_worker, wait
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from qgptables import __version__
from qgptables.core.errors import QgpTablesError
from qgptables.core.garbage import collect_less_garbage
from qgptables.pipeline.code import OTHER_CODE, on_this_code

Task = Callable[[], Any]

_MAX_DEFAULT_WORKERS = 8
_CONNECT_S = 10
_WAIT_S = 10
_MOST_WAITS_WITHOUT_WORKERS = 6
# Dask makes glibc hand every freed array back to the system, which doubles the cost of temporaries.
# So some are kept, in one heap: with a heap for each thread, every thread would keep its own.
_KEEP_FREED_MEMORY = {
    "distributed.nanny.pre-spawn-environ.MALLOC_ARENA_MAX": 1,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**26,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**24,
}
# Its scratch folder may be on a file system without locks.
_NO_LOCKS = {"distributed.worker.use-file-locking": False}
# Otherwise a task may wait behind a long one, while another worker is idle.
_ONE_TASK_AT_A_TIME = {"distributed.scheduler.worker-saturation": 1.0}
# Dask's watch on itself takes a tenth of a core, and nobody here reads it.
_LITTLE_MONITORING = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1 s",
    "distributed.admin.system-monitor.interval": "10 s",
}


class Workers:
    """A cluster, or local processes of one thread each, so that their number changes no result."""

    def __init__(
        self, console: Console, *, count: int | None = None, scheduler: str | None = None
    ) -> None:
        if count and scheduler:
            raise QgpTablesError("Give --workers or --scheduler, not both.")
        self.console = console
        self._count = count or min(CPU_COUNT, _MAX_DEFAULT_WORKERS)
        self._scheduler = scheduler
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._open.close()

    @property
    def are_local(self) -> bool:
        return not self._scheduler

    @cached_property
    def client(self) -> Client:
        if self._scheduler:
            return self._open.enter_context(self._connect(self._scheduler))
        client = self._open.enter_context(self._start_locally())
        client.run(collect_less_garbage)
        return client

    def progress(self) -> Progress:
        return Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=self.console,
            transient=True,
            disable=not self.console.is_terminal,
        )

    def submit(self, task: Task) -> Future[Any]:
        return self.client.submit(on_this_code(task), pure=False)

    def relay(self, listener: Callable[..., None]) -> Callable[..., None]:
        """Return a function that a task can call, to have the listener called in this process."""
        topic = f"qgptables-{uuid4()}"

        def receive(event: tuple[float, Sequence[Any]]) -> None:
            _time, arguments = event
            listener(*arguments)

        self.client.subscribe_topic(topic, receive)
        return partial(_send, topic)

    @contextmanager
    def queued(self, tasks: Sequence[Task]) -> Iterator[list[Future[Any]]]:
        """Queue the tasks, in order, behind all earlier ones. The block's end cancels the rest."""
        guarded = [on_this_code(task) for task in tasks]
        futures = self.client.map(operator.call, guarded, pure=False, fifo_timeout="0 ms")
        try:
            yield futures
        finally:
            _let_go(futures)

    def gather(self, title: str, futures: Sequence[Future[Any]]) -> list[Any]:
        """Wait behind a progress bar, and return the results in order."""
        with self.progress() as progress:
            finished = self.completed(futures)
            for future in progress.track(finished, total=len(futures), description=title):
                result_of(future)  # a failure ends the wait at once
        results = [result_of(future) for future in futures]
        _let_go(futures)
        return results

    def completed(self, futures: Sequence[Future[Any]]) -> Iterator[Future[Any]]:
        """Yield the futures as they finish."""
        pending = set(futures)
        waits_without_workers = 0
        while pending:
            try:
                with self.client.as_current():
                    done, pending = wait(pending, _WAIT_S, "FIRST_COMPLETED")
            except TimeoutError:
                waits_without_workers = 0 if self.client.nthreads() else waits_without_workers + 1
                self._mind_absent_workers(waits_without_workers)
            else:
                yield from done

    def _mind_absent_workers(self, waits: int) -> None:
        """A cluster may be slow to start its workers, but our own must be there."""
        if self._scheduler and waits == 1:
            self.console.print(f"Waiting for workers to join {self._scheduler}.")
        if not self._scheduler and waits > _MOST_WAITS_WITHOUT_WORKERS:
            raise QgpTablesError("The workers died, and could not restart. Try fewer --workers.")

    def _connect(self, scheduler: str) -> Client:
        try:
            return Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise QgpTablesError(
                f"No Dask scheduler answers at {scheduler}. "
                "Give its address, as in tcp://HOST:8786."
            ) from error

    def _start_locally(self) -> Client:
        settings = _KEEP_FREED_MEMORY | _NO_LOCKS | _ONE_TASK_AT_A_TIME | _LITTLE_MONITORING
        self._open.enter_context(dask.config.set(settings))
        with _ctrl_c_held_back():
            cluster = self._open.enter_context(self._local_cluster())
        return Client(cluster, set_as_default=False)

    def _local_cluster(self) -> LocalCluster:
        return LocalCluster(
            n_workers=self._count,
            threads_per_worker=1,
            memory_limit=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # it serves HTTP regardless
            silence_logs=logging.CRITICAL,  # a task's error reaches the caller anyway
        )


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Processes that start in the block never see Ctrl-C. This one sees it, and closes them."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # it would lift the block as it starts
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def result_of(future: Future[Any]) -> Any:
    try:
        return future.result()
    except KilledWorker as error:
        raise QgpTablesError(
            "Workers keep dying, most likely for lack of memory. Try fewer --workers."
        ) from error
    except ImportError as error:
        if error.msg != OTHER_CODE:
            raise
        raise QgpTablesError(
            f"The worker {error.name} does not run the same code as this qgptables {__version__}, "
            "or its code has changed since it started. "
            "Install the same qgptables everywhere, and restart the workers."
        ) from error


def _let_go(futures: Sequence[Future[Any]]) -> None:
    """Dask runs a task again if its worker dies while we hold it, which would rewrite its files."""
    for future in futures:
        future.cancel()


def _send(topic: str, *arguments: Any) -> None:
    get_worker().log_event(topic, arguments)
