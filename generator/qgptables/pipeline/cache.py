"""Where stage results are kept: in the user's cache, and in the package for the default recipe."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from qgptables.pipeline.stage import Stage
from qgptables.store.access.models import SHIPPED
from qgptables.store.download import cache_dir
from qgptables.store.result import Result, Results, digest

_INPUT_DIGITS = 8


class Found(NamedTuple):
    path: Path
    result: Result


def stage_cache() -> Path:
    return cache_dir() / "stages"


def file_name(stage: Stage, result: Result) -> str:
    """One key can have several results, made from different inputs."""
    return f"{stage.name}-{stage.key}-{digest(result.origin['inputs'])[:_INPUT_DIGITS]}.npz"


def find(stage: Stage, results: Results, folders: Sequence[Path] | None = None) -> Found | None:
    """Return the stage's result for these inputs, if it exists. The user's own comes first."""
    for folder in folders or (stage_cache(), SHIPPED):
        for path in sorted(folder.glob(f"{stage.name}-{stage.key}-*.npz")):
            result = Result.load(path)
            if not stage.changed_inputs(result, results):
                return Found(path, result)
    return None


def stored(stages: Sequence[Stage], folders: Sequence[Path] | None = None) -> dict[str, Result]:
    """Return the results that exist already, of stages that are listed after their inputs."""
    results: dict[str, Result] = {}
    for stage in stages:
        if stage.is_ready(results) and (found := find(stage, results, folders)):
            results[stage.name] = found.result
    return results
