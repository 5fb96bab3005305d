"""What a user is told before anything that the package ships is trained again."""

from collections.abc import Collection, Sequence
from importlib.util import find_spec
from typing import Protocol, runtime_checkable

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.cache import stage_cache, stored
from qgptables.pipeline.fingerprint import leaves
from qgptables.pipeline.stage import Stage
from qgptables.pipeline.workers import Workers
from qgptables.store.access.models import shipped_results

_TRAINING_LIBRARIES = ("torch", "sklearn")  # the extra `train`


@runtime_checkable
class Renaming(Protocol):
    """A stage's spec that holds some of the recipe's keys under other names."""

    def recipe_key(self, key: str) -> str: ...


def require_extra(stages: Sequence[Stage], retrain: Collection[str], workers: Workers) -> None:
    """Refuse work that will have to train, if the libraries for that are not installed."""
    if not workers.are_local or all(map(find_spec, _TRAINING_LIBRARIES)):
        return  # a cluster has libraries of its own
    results = stored([stage for stage in stages if stage.name not in retrain])
    for stage in stages:
        if stage.needs_extra and stage.name not in results:
            raise QgpTablesError(
                f"This would train {stage.name} ({_why(stage, retrain)}), which needs torch and "
                'scikit-learn. In the clone of qgptables, run: pip install ".[train]"'
            )


def training_notice(missing: Sequence[Stage], retrain: Collection[str]) -> str:
    """Say which stages are trained, why, for how long, and how to return to the shipped models."""
    minutes = sum(stage.seconds for stage in missing) / 60
    lines = [
        f"Training, for up to roughly {max(minutes, 1):.0f} min of one core's time:",
        *(f"  {stage.name}: {_why(stage, retrain)}" for stage in missing),
        f"To return to the shipped models, use the default recipe and empty {stage_cache()}.",
    ]
    return "\n".join(lines)


def _why(stage: Stage, retrain: Collection[str]) -> str:
    if stage.name in retrain:
        return "--retrain asks for it"
    shipped = shipped_results().get(stage.name)
    if shipped is None:
        return "it is not shipped"
    ours = dict(leaves(stage.spec.plain()))
    theirs = dict(leaves(shipped.spec))
    for key in ours | theirs:
        if ours.get(key) != theirs.get(key):
            named = stage.spec.recipe_key(key) if isinstance(stage.spec, Renaming) else key
            return f"the recipe changes {named}"
    return "its inputs may not be the shipped ones"
