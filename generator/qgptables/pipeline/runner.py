"""Finds each stage's result in the user's cache or among the shipped ones, or else computes it."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from uuid import uuid4

from distributed import Future, get_worker

from qgptables.core.errors import DownloadError, QgpTablesError
from qgptables.pipeline.recipe import Recipe
from qgptables.pipeline.stage import SHIPPED, Job, Result, Results, Stage
from qgptables.pipeline.workers import Workers, result_of
from qgptables.store.download import cache_dir
from qgptables.store.references import References


def all_stages(recipe: Recipe) -> list[Stage]:
    """Return every stage. Products list theirs after their inputs, so this order is one that works."""
    return [
        stage for product in recipe.products for stage in product.stages(recipe.section(product))
    ]


def named_stages(recipe: Recipe, names: Sequence[str]) -> set[str]:
    """Return the stages that these names stand for: a product's name stands for all of its own."""
    groups = {stage.name: {stage.name} for stage in all_stages(recipe)}
    groups |= {
        p.name: {stage.name for stage in p.stages(recipe.section(p))} for p in recipe.products
    }
    for name in names:
        if name not in groups:
            raise QgpTablesError(f"There is no stage {name!r}. Choose from {', '.join(groups)}.")
    return {stage for name in names or groups for stage in groups[name]}


def with_inputs(recipe: Recipe, names: Iterable[str]) -> list[Stage]:
    needed, stages = set(names), all_stages(recipe)
    for stage in reversed(stages):
        if stage.name in needed:
            needed.update(stage.inputs)
    return [stage for stage in stages if stage.name in needed]


def stored(stages: Sequence[Stage], folders: Sequence[Path] | None = None) -> dict[str, Result]:
    """Return the results that exist already."""
    results: dict[str, Result] = {}
    for stage in stages:
        if all(name in results for name in stage.inputs) and (
            found := _find(stage, results, folders)
        ):
            results[stage.name] = found
    return results


def obtain(
    stages: Sequence[Stage], workers: Workers, references: References, retrain: set[str]
) -> Results:
    """Return every result. Each is cached as soon as it is computed, so an interrupted run resumes."""
    results = stored([stage for stage in stages if stage.name not in retrain])
    waiting = [stage for stage in stages if stage.name not in results]
    if not waiting:
        return results
    files = {stage.name: _files_of(stage, references) for stage in waiting}
    _cache().mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=_cache()).close()  # a read-only cache must fail now, not after the training
    running: dict[Future[Any], Stage] = {}
    topic = f"qgptables-{uuid4()}"
    with workers.progress() as progress:
        bars = {
            stage.name: progress.add_task(stage.name, total=1, start=False, visible=False)
            for stage in waiting
        }
        workers.client.subscribe_topic(
            topic, lambda event: progress.update(bars[event[1][0]], completed=event[1][1])
        )
        while waiting or running:
            ready = next((s for s in waiting if all(name in results for name in s.inputs)), None)
            if ready is None:
                future = next(workers.completed(list(running)))
                stage = running.pop(future)
                results[stage.name] = result_of(future)
                results[stage.name].save(_cache() / stage.file_name(results))
                progress.update(bars[stage.name], visible=False)
                workers.console.print(f"Computed {stage.name}.")
                continue
            waiting.remove(ready)
            if ready.name not in retrain and (found := _find(ready, results)):
                results[ready.name] = found
                continue
            inputs = {name: results[name] for name in ready.inputs}
            job = Job(inputs, files[ready.name], partial(_report, topic, ready.name))
            running[workers.submit(partial(ready.compute, job))] = ready
            progress.start_task(bars[ready.name])
            progress.update(bars[ready.name], visible=True)
    return results


def _cache() -> Path:
    return cache_dir() / "stages"


def _find(stage: Stage, results: Results, folders: Sequence[Path] | None = None) -> Result | None:
    paths = (folder / stage.file_name(results) for folder in folders or (_cache(), SHIPPED))
    return next((Result.load(path) for path in paths if path.is_file()), None)


def _files_of(stage: Stage, references: References) -> dict[Any, Path]:
    try:
        return references.paths(stage.references)
    except DownloadError as error:
        raise DownloadError(f"Stage {stage.name} needs reference data. {error}") from error


def _report(topic: str, name: str, fraction: float) -> None:
    get_worker().log_event(topic, (name, fraction))
