"""Remembers how far a `--retrain` has come, so that the same command resumes it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from qgptables.pipeline.cache import stage_cache
from qgptables.pipeline.stage import Stage
from qgptables.store.files import write_text
from qgptables.store.result import digest

_NAME_DIGITS = 16


class Retraining:
    """The stages that must run again, even if their results exist."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        name = digest([stage.key for stage in stages])[:_NAME_DIGITS]
        self.journal = stage_cache() / f"retraining-{name}.txt"
        self.done = self.journal.read_text().split() if self.journal.is_file() else []
        self.pending = {stage.name for stage in stages if stage.name not in self.done}

    def mark_done(self, name: str) -> None:
        if name in self.pending:
            self.pending.remove(name)
            self.done.append(name)
            write_text(self.journal, "\n".join(self.done) + "\n")


@contextmanager
def retraining(stages: Sequence[Stage]) -> Iterator[Retraining]:
    """The journal outlives a block that fails. After one that ends, a retraining starts afresh."""
    state = Retraining(stages)
    yield state
    if state.done:
        state.journal.unlink(missing_ok=True)
