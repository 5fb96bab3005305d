"""What a user is told before anything that the package ships is trained again."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence
from importlib.util import find_spec

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.cache import SHIPPED, ShippedResults, find, stage_cache, stored
from qgptables.pipeline.fingerprint import leaves
from qgptables.pipeline.stage import Stage
from qgptables.pipeline.workers import Workers
from qgptables.store.result import Result, Results

_TRAINING_LIBRARIES = ("torch", "sklearn")  # the extra `train`
_RETRAIN = "--retrain asks for it"
_IF_INPUTS_CHANGE = "unless their inputs come out as before"
_MOST_KEYS_NAMED = 3
_WIDTH = 100


def require_extra(stages: Sequence[Stage], retrain: Collection[str], workers: Workers) -> None:
    """Refuse work that will have to train, if the libraries for that are not installed."""
    if not workers.are_local or all(map(find_spec, _TRAINING_LIBRARIES)):
        return  # a cluster has libraries of its own
    results = stored([stage for stage in stages if stage.name not in retrain])
    to_train = [stage for stage in stages if stage.needs_extra and stage.name not in results]
    if to_train:
        first, *others = to_train
        more = f" and {len(others)} more" if others else ""
        why = _why(first, results, retrain)
        raise QgpTablesError(
            f"This would train {first.name} ({why}){more}, which needs torch and scikit-learn. "
            'In the clone of qgptables, run: pip install ".[train]"'
        )


def training_notice(stages: Sequence[Stage], results: Results, retrain: Collection[str]) -> str:
    """Say which stages are trained, why, for how long, and how to return to the shipped models.

    `results` are those that exist. The text is empty if the package ships none of the others.
    """
    missing = [stage for stage in stages if stage.name not in results]
    if ShippedResults().keys().isdisjoint(stage.name for stage in missing):
        return ""
    by_reason = defaultdict(list)
    for stage in missing:
        by_reason[_why(stage, results, retrain)].append(stage.name)
    duration = _duration(sum(stage.seconds for stage in missing))
    lines = [f"Training in place of shipped models, for roughly {duration} of one core's time:"]
    for reason, names in by_reason.items():
        text = f"{', '.join(names)}: {reason}."
        lines.append(textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="    "))
    return "\n".join([*lines, _way_back(stages, results, retrain)])


def _why(stage: Stage, results: Results, retrain: Collection[str]) -> str:
    if stage.name in retrain:
        return _RETRAIN
    shipped = ShippedResults().get(stage.name)
    if shipped is None:
        return "not shipped"
    if keys := _differing_keys(stage, shipped):
        more = len(keys) - _MOST_KEYS_NAMED
        listed = ", ".join(keys[:_MOST_KEYS_NAMED]) + (f" and {more} more" if more > 0 else "")
        return f"the recipe changes {listed}"
    if shipped.origin["references"] != [reference.sha256 for reference in stage.references]:
        return "the reference data are others"
    if shipped.origin["version"] != stage.version:
        return "the code has changed"
    if not stage.is_ready(results):
        return _IF_INPUTS_CHANGE
    return (
        f"the result of {', '.join(stage.changed_inputs(shipped, results))} is not the shipped one"
    )


def _differing_keys(stage: Stage, shipped: Result) -> list[str]:
    ours = dict(leaves(stage.spec.plain()))
    theirs = dict(leaves(shipped.spec))
    return [key for key in ours | theirs if ours.get(key) != theirs.get(key)]


def _way_back(stages: Sequence[Stage], results: Results, retrain: Collection[str]) -> str:
    usable = stored(stages, [SHIPPED])
    hiding = [
        f"\n  {found.path}"
        for stage in stages
        if stage.name in usable and stage.name in results
        if results[stage.name].sha256 != usable[stage.name].sha256
        if (found := find(stage, results, [stage_cache()]))
    ]
    steps = []
    if len(usable) < len(stages):
        steps.append("use the default recipe")
    if retrain:
        steps.append(f"leave out --retrain and delete what it writes into {stage_cache()}")
    if hiding:
        steps.append(f"delete your own results, which hide them:{''.join(hiding)}")
    return f"To return to the shipped models, {', and '.join(steps)}" + ("" if hiding else ".")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds, -1), 10):.0f} seconds"
    if seconds < 2 * 3600:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:.0f} hours"
