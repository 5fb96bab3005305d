"""The stages that put draws of the joint posterior through the Schroedinger equation."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from qgptables.core.spec import Spec
from qgptables.core.threads import threaded_map
from qgptables.heavy_quark.forward.cold_matter import (
    Combination,
    ForwardAssumptions,
    Ingredients,
    with_shadowing_shift,
)
from qgptables.heavy_quark.forward.collision.glauber import Bin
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

_WORTH_A_TRIAL = 100  # draws
_TRIALS = 4
_TYPICAL_GEV = 0.25
_FAR_FM = 1.5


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
        assumptions=settings.assumptions_of(JOINT),
        draws=settings.predictive_draws,
    )
    solved_histories = spec.draws * len(systems) * settings.dipoles.histories
    return Stage(
        name=name,
        version=3,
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


def _hardest(potentials: Sequence[Potential]) -> list[Potential]:
    """Return those whose states spread furthest: the most screened, and the least damped."""
    by_screening = sorted(potentials, key=lambda each: -each.a4)
    by_damping = sorted(potentials, key=lambda each: -each.hot(_TYPICAL_GEV, _FAR_FM)[1])
    return by_screening[:_TRIALS] + by_damping[:_TRIALS]


def forward_model(
    stored: Results, name: str, spec: Forward, centralities: Bin | None
) -> ForwardModel:
    dipoles = results.dipoles_from(stored, name)
    if centralities is not None:
        dipoles = dipoles.within(spec.nodes.impact_average(centralities))
    return ForwardModel(spec.bottomonium, dipoles)


def raa_of_draws(
    stored: Results,
    fit: str,
    name: str,
    spec: Forward,
    assumptions: ForwardAssumptions,
    centralities: Bin | None = None,
) -> ByNode:
    """Return R_AA (draw, state, node) of evenly spaced draws, each with its own nuisances.

    The pT nodes hold these centralities, or else the system's.
    """
    parameters = results.pooled_draws_from(stored, fit)
    chosen = np.linspace(0, len(parameters) - 1, spec.draws).astype(int)
    extras = {key: each.ravel()[chosen] for key, each in results.extras_from(stored, fit).items()}

    system = spec.systems[name]
    model = forward_model(stored, name, spec, centralities)
    potentials = [Potential(*draw) for draw in parameters[chosen]]
    with threadpool_limits(1):  # the matrices are too small for threads of their own
        if len(potentials) >= _WORTH_A_TRIAL:
            model = model.thrifty(_hardest(potentials))
        parts = ByNode.stack(list(threaded_map(model.raa, potentials)))
    combine = Combination.of(
        system, spec.nodes, model, assumptions.variant, assumptions.absorbs_below_gev, centralities
    )
    raa = combine(parts, Ingredients(*(extras[key] for key in Ingredients._fields)))
    if not (assumptions.log_normal and assumptions.correlated_errors):
        return raa
    # The data may say nothing of this system's shadowing.
    from_prior = np.random.default_rng(0).standard_normal(spec.draws)
    sigmas = extras.get(shadowing_name(system.shadowing_error.group), from_prior)
    return with_shadowing_shift(raa, system, spec.nodes, model, sigmas)
