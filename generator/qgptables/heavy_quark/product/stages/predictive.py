"""The stages that put draws of the joint posterior through the Schroedinger equation."""

from collections.abc import Sequence

import numpy as np

from qgptables.core.spec import Spec
from qgptables.heavy_quark.forward.cold_matter import (
    Combination,
    ForwardAssumptions,
    Ingredients,
    with_shadowing_shift,
)
from qgptables.heavy_quark.forward.collision.systems import MeasuredSystem
from qgptables.heavy_quark.forward.observables import ByNode, Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.forward.suppression import Bottomonium, ForwardModel
from qgptables.heavy_quark.inference.posterior import shadowing_name
from qgptables.heavy_quark.inference.spec import Assumptions
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.settings import JOINT, HeavyQuarkSettings
from qgptables.heavy_quark.product.stages.forward import SECONDS_PER_SOLVED_HISTORY
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.result import Result, Results


class Forward(Spec):
    """All that takes a potential to R_AA, and how many of a fit's draws to run."""

    systems: dict[str, MeasuredSystem]
    nodes: Nodes
    bottomonium: Bottomonium
    draws: int


class PredictiveStage(Forward):
    assumptions: Assumptions


def predictive_stages(settings: HeavyQuarkSettings) -> list[Stage]:
    """A system that is only predicted has its own, so that adding one redoes no other."""
    own = [
        _stage(settings, results.stage_name("prediction", name), [name])
        for name in settings.systems
        if name not in settings.emulated_systems
    ]
    return [_stage(settings, results.PREDICTIVE_STAGE, settings.emulated_systems), *own]


def _stage(settings: HeavyQuarkSettings, name: str, systems: Sequence[str]) -> Stage:
    spec = PredictiveStage(
        systems={system: settings.systems[system] for system in systems},
        nodes=settings.nodes,
        bottomonium=settings.bottomonium,
        assumptions=settings.assumptions.joint,
        draws=settings.predictive_draws,
    )
    solved_histories = spec.draws * len(systems) * settings.dipoles.histories
    return Stage(
        name=name,
        version=2,
        spec=spec,
        compute=_predict,
        seconds=SECONDS_PER_SOLVED_HISTORY * solved_histories,
        inputs=[results.draws_input(JOINT), *map(results.dipoles_input, systems)],
    )


def _predict(spec: PredictiveStage, job: Job) -> Result:
    raa = {
        name: raa_of_draws(job.results, JOINT, name, spec, spec.assumptions)
        for name in job.track(spec.systems)
    }
    return results.predictive_result(raa, spec.nodes)


def raa_of_draws(
    stored: Results, fit: str, name: str, spec: Forward, assumptions: ForwardAssumptions
) -> ByNode:
    """Return R_AA (draw, state, node) of evenly spaced draws, each with its own nuisances."""
    parameters = np.concatenate(results.draws_from(stored, fit))
    chosen = np.linspace(0, len(parameters) - 1, spec.draws).astype(int)
    extras = {key: each.ravel()[chosen] for key, each in results.extras_from(stored, fit).items()}

    system = spec.systems[name]
    model = ForwardModel(spec.bottomonium, results.dipoles_from(stored, name))
    parts = ByNode.stack([model.raa(Potential(*draw)) for draw in parameters[chosen]])
    combine = Combination.of(
        system, spec.nodes, model, assumptions.variant, assumptions.absorbs_below_gev
    )
    raa = combine(parts, Ingredients(*(extras[key] for key in Ingredients._fields)))
    if not (assumptions.log_normal and assumptions.correlated_errors):
        return raa
    # The data may say nothing of this system's shadowing.
    from_prior = np.random.default_rng(0).standard_normal(spec.draws)
    sigmas = extras.get(shadowing_name(system.shadowing_error.group), from_prior)
    return with_shadowing_shift(raa, system, spec.nodes, model, sigmas)
