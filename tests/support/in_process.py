from concurrent.futures import Future

from qgptables.pipeline.workers import Workers


class InProcess(Workers):
    """Runs each task at once in this process, which spares a test the start of Dask's workers."""

    def submit(self, task):
        future = Future()
        future.set_result(task())
        return future

    def completed(self, futures):
        return iter(futures)

    def relay(self, listener):
        return listener
