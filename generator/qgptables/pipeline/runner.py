"""Finds each stage's result in the user's cache or among the shipped ones, or else computes it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from rich.progress import TaskID

from qgptables.core.errors import DownloadError
from qgptables.pipeline.cache import file_name, find, stage_cache, stored
from qgptables.pipeline.fingerprint import agree, fingerprint
from qgptables.pipeline.notice import training_notice
from qgptables.pipeline.stage import Job, Stage
from qgptables.pipeline.workers import Workers, result_of
from qgptables.store.files import write_text
from qgptables.store.references import Reference, References
from qgptables.store.result import Result, Results, digest

_NAME_DIGITS = 16


def obtain(
    stages: Sequence[Stage], workers: Workers, references: References, retrain: Sequence[Stage] = ()
) -> Results:
    """Return every result. Each is cached once it is computed, so an interrupted run resumes.

    The stages to `retrain` run even if their results exist.
    """
    journal = _journal_of(retrain)
    done = journal.read_text().split() if journal.is_file() else []
    if done:
        workers.console.print(f"Resuming a --retrain. To start afresh, delete {journal}.")
    again = {stage.name for stage in retrain if stage.name not in done}
    results = stored([stage for stage in stages if stage.name not in again])
    if missing := [stage for stage in stages if stage.name not in results]:
        workers.console.print(training_notice(missing, again))
        # Missing data and a read-only cache must fail now, not after the training.
        files = {stage.name: _files_of(stage, references) for stage in missing}
        stage_cache().mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=stage_cache()).close()
        for name in _run(missing, results, files, again, workers):
            if name in again:
                done.append(name)
                write_text(journal, "\n".join(done))
    return {stage.name: results[stage.name] for stage in stages}


def forget_retraining(retrain: Sequence[Stage]) -> None:
    """Call this once the command has succeeded, so that the next --retrain starts afresh."""
    if retrain:
        _journal_of(retrain).unlink(missing_ok=True)


def _journal_of(retrain: Sequence[Stage]) -> Path:
    """Return the file that lists those of these stages that have been retrained."""
    name = digest([stage.key for stage in retrain])[:_NAME_DIGITS]
    return stage_cache() / f"retrained-{name}.txt"


def _run(
    waiting: list[Stage],
    results: dict[str, Result],
    files: Mapping[str, Mapping[Reference, Path]],
    again: Collection[str],
    workers: Workers,
) -> Iterator[str]:
    """Start each stage once its inputs are there. Add its result, and yield its name."""
    running: dict[Any, Stage] = {}
    with workers.progress() as progress:
        bars: dict[str, TaskID] = {}
        report = workers.relay(lambda name, done: progress.update(bars[name], completed=done))
        while True:
            for stage in _take_ready(waiting, results):
                if stage.name not in again and (found := find(stage, results)):
                    results[stage.name] = found.result
                    continue
                bars[stage.name] = progress.add_task(stage.name, total=1)
                job = Job(stage.given(results), files[stage.name], partial(report, stage.name))
                running[workers.submit(partial(stage.compute, stage.spec, job))] = stage
            if not running:
                return
            future = next(workers.completed(list(running)))
            stage = running.pop(future)
            computed = stage.stamp(result_of(future), results)
            results[stage.name] = _keep(stage, computed, results)
            progress.update(bars[stage.name], visible=False)
            same = "" if results[stage.name] is computed else " It is as before, to rounding."
            workers.console.print(f"Computed {stage.name}.{same}")
            yield stage.name


def _take_ready(waiting: list[Stage], results: Results) -> Iterator[Stage]:
    """Stages come after their inputs, so one pass also sees what the caller adds to `results`."""
    for stage in list(waiting):
        if stage.is_ready(results):
            waiting.remove(stage)
            yield stage


def _keep(stage: Stage, computed: Result, results: Results) -> Result:
    """Cache a new result and return it, or return the earlier one if only rounding differs."""
    earlier = find(stage, results)
    if earlier and agree(fingerprint(earlier.result), fingerprint(computed)):
        return earlier.result
    own = find(stage, results, [stage_cache()])
    computed.save(own.path if own else stage_cache() / file_name(stage, computed))
    return computed


def _files_of(stage: Stage, references: References) -> dict[Reference, Path]:
    try:
        return references.paths(stage.references)
    except DownloadError as error:
        raise DownloadError(f"Stage {stage.name} needs reference data. {error}") from error
