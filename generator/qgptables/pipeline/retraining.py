"""Remembers how far a `--retrain` has come, so that the same command resumes it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from qgptables.pipeline.cache import stage_cache
from qgptables.pipeline.stage import Stage
from qgptables.store.files import write_text
from qgptables.store.result import Result, Results, digest

_NAME_DIGITS = 16


class Retraining:
    """The stages that must run again, even if their results exist."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        name = digest([stage.key for stage in stages])[:_NAME_DIGITS]
        self.journal = stage_cache() / f"retraining-{name}.json"
        self._names = {stage.name for stage in stages}
        self.done: dict[str, str] = {}  # the hash of each stage's new result
        if self.journal.is_file():
            self.done = json.loads(self.journal.read_text())

    @property
    def pending(self) -> set[str]:
        return self._names - set(self.done)

    def forget_lost(self, existing: Results) -> None:
        """A stage whose new result was since deleted must run again."""
        hashes = {name: result.sha256 for name, result in existing.items()}
        self.done = dict(self.done.items() & hashes.items())

    def mark_done(self, name: str, result: Result) -> None:
        if name in self._names:
            self.done[name] = result.sha256
            write_text(self.journal, json.dumps(self.done))


@contextmanager
def retraining(stages: Sequence[Stage]) -> Iterator[Retraining]:
    """The journal outlives a block that fails. After one that ends, a retraining starts afresh."""
    state = Retraining(stages)
    yield state
    if state.done:
        state.journal.unlink(missing_ok=True)
