"""The stages that use measured R_AA: the posteriors, the closure tests and the posterior's R_AA."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from qgptables.core.spec import Many, Seed, Spec
from qgptables.heavy_quark.data import catalogue
from qgptables.heavy_quark.forward.observables import ByNode, Nodes, Variant
from qgptables.heavy_quark.forward.potential import Potential, Ranges
from qgptables.heavy_quark.forward.suppression import Bottomonium, ForwardModel, of_variant
from qgptables.heavy_quark.forward.systems import MeasuredSystem, System, narrowed
from qgptables.heavy_quark.inference.measurements import DataSet
from qgptables.heavy_quark.inference.spec import Assumptions, FitAssumptions, Sampling, Tempering
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.forward_stages import SECONDS_PER_SOLVED_HISTORY
from qgptables.heavy_quark.product.settings import JOINT, PAPER, HeavyQuarkSettings
from qgptables.pipeline.stage import Input, Job, Stage
from qgptables.store.references import Reference
from qgptables.store.result import Result

if TYPE_CHECKING:
    from qgptables.heavy_quark.inference.likelihood import Likelihood

# One step of all chains, measured on one core: a fixed part, and one per walker and system.
_SECONDS_PER_STEP = 2e-3
_SECONDS_PER_EMULATION = 2e-5


class _Comparison(Spec):
    """The data, and the systems that they were measured in."""

    systems: dict[str, MeasuredSystem]
    nodes: Nodes
    bottomonium: Bottomonium
    published: bool
    own_sets: Many[DataSet]

    @property
    def inputs(self) -> list[Input]:
        return [
            part(name)
            for name in self.systems
            for part in (results.dipoles_input, results.emulator_input)
        ]

    @property
    def references(self) -> list[Reference]:
        return catalogue.raa_references(self.systems) if self.published else []

    def seconds_per_step(self, chains: int, tempering: Tempering) -> float:
        emulations = chains * len(tempering.powers) * len(self.systems)
        return _SECONDS_PER_STEP + _SECONDS_PER_EMULATION * emulations


class FitStage(_Comparison):
    assumptions: Assumptions
    prior: Ranges
    sampling: Sampling


class ClosureStage(_Comparison):
    assumptions: FitAssumptions
    steps: int
    seed: Seed
    tempering: Tempering


class PredictiveStage(Spec):
    systems: dict[str, System]
    nodes: Nodes
    bottomonium: Bottomonium
    variant: Variant
    draws: int


def fit_stages(settings: HeavyQuarkSettings) -> list[Stage]:
    fits = [_fit_stage(settings, fit) for fit in settings.fits]
    return [*fits, _closure_stage(settings), _predictive_stage(settings)]


def _comparison(settings: HeavyQuarkSettings, systems: Sequence[str]) -> _Comparison:
    return _Comparison(
        systems={name: settings.systems[name] for name in systems},
        nodes=settings.nodes,
        bottomonium=settings.bottomonium,
        published=settings.data.published,
        own_sets=tuple(data for data in settings.data.sets if data.system in systems),
    )


def _likelihood(spec: _Comparison, assumptions: Assumptions, job: Job) -> "Likelihood":
    from qgptables.heavy_quark.inference.likelihood import Likelihood, SystemModel

    published = catalogue.read_raa(job.files)
    for data in published:
        data.require_within(spec.systems[data.system], spec.nodes)
    models = {
        name: SystemModel(
            system=system,
            nodes=spec.nodes,
            forward=ForwardModel(spec.bottomonium, results.dipoles_from(job.results, name)),
            emulator=results.emulator_from(job.results, name),
        )
        for name, system in spec.systems.items()
    }
    return Likelihood([*published, *spec.own_sets], models, assumptions)


def _fit_stage(settings: HeavyQuarkSettings, fit: str) -> Stage:
    systems = settings.measured_systems if fit in (JOINT, PAPER) else [fit]
    sampling = settings.sampling
    spec = FitStage(
        **dict(_comparison(settings, systems)),
        assumptions=settings.assumptions.paper if fit == PAPER else settings.assumptions.joint,
        prior=settings.prior,
        sampling=sampling,
    )
    steps = sampling.steps + sampling.ascent.steps
    return Stage(
        name=results.stage_name("fit", fit),
        version=2,
        spec=spec,
        compute=_fit,
        seconds=steps * spec.seconds_per_step(sampling.chains, sampling.tempering),
        inputs=spec.inputs,
        references=spec.references,
    )


def _fit(spec: FitStage, job: Job) -> Result:
    from qgptables.heavy_quark.inference.fitting import fit

    likelihood = _likelihood(spec, spec.assumptions, job)
    return results.posterior_result(*fit(likelihood, spec.prior, spec.sampling, job.report))


def _closure_stage(settings: HeavyQuarkSettings) -> Stage:
    spec = ClosureStage(
        **dict(_comparison(settings, settings.measured_systems)),
        assumptions=settings.assumptions,
        steps=settings.closure_steps,
        seed=settings.sampling.seed,
        tempering=settings.sampling.tempering,
    )
    return Stage(
        name=results.CLOSURE_STAGE,
        version=2,
        spec=spec,
        compute=_test_closure,
        seconds=spec.steps * spec.seconds_per_step(settings.design.held_out, spec.tempering),
        inputs=[*spec.inputs, *(results.solved_input(name, "held_out") for name in spec.systems)],
        references=spec.references,
    )


def _test_closure(spec: ClosureStage, job: Job) -> Result:
    from qgptables.heavy_quark.inference.fitting import closure

    found = closure(
        joint=_likelihood(spec, spec.assumptions.joint, job),
        paper=_likelihood(spec, spec.assumptions.paper, job),
        held_out={
            name: results.solved_from(job.results, name, "held_out") for name in spec.systems
        },
        tempering=spec.tempering,
        steps=spec.steps,
        seed=spec.seed,
        report=job.report,
    )
    return results.closure_result(found)


def _predictive_stage(settings: HeavyQuarkSettings) -> Stage:
    spec = PredictiveStage(
        systems={name: narrowed(system, System) for name, system in settings.systems.items()},
        nodes=settings.nodes,
        bottomonium=settings.bottomonium,
        variant=settings.assumptions.joint.variant,
        draws=settings.predictive_draws,
    )
    solved_histories = spec.draws * len(spec.systems) * settings.dipoles.histories
    return Stage(
        name=results.PREDICTIVE_STAGE,
        version=1,
        spec=spec,
        compute=_predict,
        seconds=SECONDS_PER_SOLVED_HISTORY * solved_histories,
        inputs=[results.draws_input(JOINT), *map(results.dipoles_input, spec.systems)],
    )


def _predict(spec: PredictiveStage, job: Job) -> Result:
    """Put evenly spaced draws of the joint posterior through the Schroedinger equation."""
    draws = np.concatenate(results.draws_from(job.results, JOINT))
    chosen = draws[np.linspace(0, len(draws) - 1, spec.draws).astype(int)]
    raa = {}
    for name in job.track(spec.systems):
        model = ForwardModel(spec.bottomonium, results.dipoles_from(job.results, name))
        both_variants = ByNode.stack([model.raa(Potential(*draw)) for draw in chosen])
        raa[name] = of_variant(both_variants, spec.variant)
    return results.predictive_result(raa, spec.nodes)
