from concurrent.futures import Future
from contextlib import nullcontext

from qgptables.pipeline.workers import Workers


class InProcess(Workers):
    """Runs each task at once in this process, which spares a test the start of Dask's workers."""

    def submit(self, task):
        future = Future()
        try:
            future.set_result(task())
        except Exception as error:  # as on a worker, it shows only when the result is asked for
            future.set_exception(error)
        return future

    def queued(self, tasks):
        return nullcontext([self.submit(task) for task in tasks])

    def completed(self, futures):
        return iter(futures)

    def relay(self, listener):
        return listener
