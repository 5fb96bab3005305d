"""The stages that use measured R_AA: the posteriors, the closure tests and the left-out systems."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from qgptables.core.spec import Many, Seed, Spec
from qgptables.heavy_quark.data import catalogue, comparisons
from qgptables.heavy_quark.forward.collision.systems import MeasuredSystem
from qgptables.heavy_quark.forward.observables import Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import Ranges
from qgptables.heavy_quark.forward.suppression import Bottomonium, ForwardModel
from qgptables.heavy_quark.inference.measurements import DataSet, require_distinct
from qgptables.heavy_quark.inference.spec import Assumptions, FitAssumptions, Sampling, Tempering
from qgptables.heavy_quark.inference.wilson_lines import WilsonLines
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.settings import (
    FITS_TO_ALL,
    JOINT,
    PAPER,
    RAA_ONLY,
    HeavyQuarkSettings,
    LeftOutRun,
)
from qgptables.lattice.data.wilson_lines import WILSON_LINES
from qgptables.pipeline.stage import Input, Job, Stage
from qgptables.store.references import Reference
from qgptables.store.result import Result

if TYPE_CHECKING:
    from qgptables.heavy_quark.inference.likelihood import Likelihood

# One step of all chains, measured on one core: a fixed part, and one per walker and system.
_SECONDS_PER_STEP = 2e-3
_SECONDS_PER_EMULATION = 2e-5
_THINNING = 10  # of the chains that predict a left-out system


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

    def references_for(self, assumptions: Assumptions) -> list[Reference]:
        return [*self.references, *(WILSON_LINES.values() if assumptions.wilson_lines else [])]

    def seconds_per_step(self, chains: int, tempering: Tempering) -> float:
        emulations = chains * len(tempering.powers) * len(self.systems)
        return _SECONDS_PER_STEP + _SECONDS_PER_EMULATION * emulations


class FitStage(_Comparison):
    assumptions: Assumptions
    prior: Ranges
    sampling: Sampling


class ClosureStage(_Comparison):
    assumptions: FitAssumptions
    paper_prior: Ranges
    steps: int
    seed: Seed
    tempering: Tempering


class LeftOutStage(_Comparison):
    left_out: str
    """The name of a system."""
    assumptions: Assumptions
    prior: Ranges
    narrow_prior: Ranges
    run: LeftOutRun
    seed: Seed
    tempering: Tempering

    @property
    def models(self) -> dict[str, tuple[Assumptions, Ranges]]:
        """The whole model, and the same without each thing that the paper lacks."""
        whole = self.assumptions
        models = {results.WHOLE_MODEL: (whole, self.prior)}
        if whole.absorption:
            models["absorption"] = (whole.model_copy(update={"absorption": False}), self.prior)
        if whole.most_regeneration:
            models["regeneration"] = (whole.model_copy(update={"most_regeneration": 0}), self.prior)
        return models | {"the wider prior": (whole, self.narrow_prior)}


def fit_stages(settings: HeavyQuarkSettings) -> list[Stage]:
    fits = [_fit_stage(settings, fit) for fit in settings.fits]
    left_out = [_left_out_stage(settings, name) for name in settings.left_out_systems]
    return [*fits, _closure_stage(settings), *left_out]


def _comparison(settings: HeavyQuarkSettings, systems: Sequence[str]) -> _Comparison:
    return _Comparison(
        systems={name: settings.systems[name] for name in systems},
        nodes=settings.nodes,
        bottomonium=settings.bottomonium,
        published=settings.data.published,
        own_sets=tuple(data for data in settings.data.sets if data.system in systems),
    )


def _likelihood(
    spec: _Comparison, assumptions: Assumptions, job: Job, systems: Collection[str] = ()
) -> "Likelihood":
    """It holds the data of these systems, or else of all."""
    from qgptables.heavy_quark.inference.likelihood import Likelihood, SystemModel

    published = catalogue.read_raa(job.files)
    require_distinct([*published, *spec.own_sets])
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
    sets = [data for data in (*published, *spec.own_sets) if not systems or data.system in systems]
    return Likelihood(sets, models, assumptions)


def _lattice(assumptions: Assumptions, job: Job) -> WilsonLines | None:
    if not assumptions.wilson_lines:
        return None
    return comparisons.read_wilson_lines(job.files, assumptions.wilson_lines.extraction_steps)


def _fit_stage(settings: HeavyQuarkSettings, fit: str) -> Stage:
    systems = settings.measured_systems if fit in FITS_TO_ALL else [fit]
    sampling = settings.sampling
    spec = FitStage(
        **dict(_comparison(settings, systems)),
        assumptions=settings.assumptions_of(fit),
        prior=settings.paper_prior if fit == PAPER else settings.prior,
        sampling=sampling,
    )
    steps = sampling.steps + sampling.ascent.steps
    return Stage(
        name=results.stage_name("fit", fit),
        version=3,
        spec=spec,
        compute=_fit,
        checks_need_it=fit != RAA_ONLY,
        needs_extra=True,
        seconds=steps * spec.seconds_per_step(sampling.chains, sampling.tempering),
        inputs=spec.inputs,
        references=spec.references_for(spec.assumptions),
    )


def _fit(spec: FitStage, job: Job) -> Result:
    from qgptables.heavy_quark.inference.fitting import fit, space_of

    likelihood = _likelihood(spec, spec.assumptions, job)
    space = space_of(likelihood, spec.prior, spec.assumptions, _lattice(spec.assumptions, job))
    found = fit(likelihood, space, spec.sampling, job.report)
    return results.posterior_result(*found)


def _closure_stage(settings: HeavyQuarkSettings) -> Stage:
    spec = ClosureStage(
        **dict(_comparison(settings, settings.measured_systems)),
        assumptions=settings.assumptions,
        paper_prior=settings.paper_prior,
        steps=settings.closure_steps,
        seed=settings.sampling.seed,
        tempering=settings.sampling.tempering,
    )
    return Stage(
        name=results.CLOSURE_STAGE,
        version=3,
        spec=spec,
        compute=_test_closure,
        needs_extra=True,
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
        assumptions=spec.assumptions,
        paper_prior=spec.paper_prior,
        steps=spec.steps,
        seed=spec.seed,
        report=job.report,
    )
    return results.closure_result(found)


def _left_out_stage(settings: HeavyQuarkSettings, name: str) -> Stage:
    spec = LeftOutStage(
        **dict(_comparison(settings, settings.measured_systems)),
        left_out=name,
        assumptions=settings.assumptions_of(JOINT),
        prior=settings.prior,
        narrow_prior=settings.paper_prior,
        run=settings.left_out,
        seed=settings.sampling.seed,
        tempering=settings.sampling.tempering,
    )
    steps = len(spec.models) * spec.run.steps
    return Stage(
        name=results.stage_name("left_out", name),
        version=1,
        spec=spec,
        compute=_predict_left_out,
        needs_extra=True,
        seconds=steps * spec.seconds_per_step(spec.run.chains, spec.tempering),
        inputs=spec.inputs,
        references=spec.references_for(spec.assumptions),
    )


def _predict_left_out(spec: LeftOutStage, job: Job) -> Result:
    from qgptables.heavy_quark.inference.fitting import space_of
    from qgptables.heavy_quark.inference.left_out import predict_left_out
    from qgptables.heavy_quark.inference.sampling import Run

    run = Run(spec.run.chains, spec.run.steps, draws=spec.run.steps // _THINNING, seed=spec.seed)
    scores = []
    for assumptions, prior in job.track(spec.models.values()):
        others = _likelihood(spec, assumptions, job, set(spec.systems) - {spec.left_out})
        own = _likelihood(spec, assumptions, job, [spec.left_out])
        space = space_of(others, prior, assumptions, _lattice(assumptions, job))
        scores.append(predict_left_out(others, own, space, run, spec.tempering))
    chi2_per_point, log_density = np.transpose(scores).astype(np.float32)
    variables = {
        "chi2_per_point": ("without", chi2_per_point),
        "log_density": ("without", log_density),
    }
    return Result(xr.Dataset(variables, {"without": list(spec.models)}))
