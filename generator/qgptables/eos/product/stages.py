"""One stage per model, so that members train side by side and an interrupted run keeps some."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from qgptables.core.spec import Seed, Spec
from qgptables.eos.physics.spec import BlendedModel, ModelSpec
from qgptables.eos.product import results
from qgptables.eos.product.settings import EosSettings, Members, Training
from qgptables.eos.product.trust import status_stage
from qgptables.eos.training.loss.spec import Loss, LossWithMixing, MatchedLoss
from qgptables.eos.training.spec import MassConstraints, PaperTraining, Run, Schedule, Shape, Start
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.product.results import (
    CURVES,
    FIT,
    OTHER_FIT_STAGE,
    OTHER_GAS_STAGE,
    curves_from,
    fit_from,
    gas_from,
    takes_other_gas,
)
from qgptables.lattice.product.stages import gas_stage
from qgptables.pipeline.stage import Input, Job, Stage
from qgptables.store.result import Result

if TYPE_CHECKING:
    from qgptables.eos.training.network import Weights

_VERSION = 1
_KEY_DECIMALS = 10  # a cosine's last digits differ between machines, and must not reach a key
# Rough costs of a step: a fixed part, and a part for each thousand weights at a density of 1.
_STEP_SECONDS = {"default": (0.6, 1.3), "paper": (0.02, 0.003)}


class DefaultMethod(Spec):
    masses: MassConstraints
    loss: Loss | LossWithMixing | MatchedLoss
    schedule: Schedule

    @property
    def start(self) -> Start:
        return self.schedule.start


class PaperMethod(Spec):
    masses: MassConstraints
    paper: PaperTraining

    @property
    def start(self) -> Start:
        return self.paper.start


Method = DefaultMethod | PaperMethod


class Draw(Spec):
    """Which of the shifted lattice curves a member follows."""

    member: int
    count: int
    seed: Seed
    next_order: float
    """The member's own kappa_4/kappa_2 in the T' expansion."""
    fit_stage: str
    """The lattice fit that it follows."""


class ModelStage(Spec):
    model: ModelSpec
    method: Method
    run: Run


class CentralStage(ModelStage):
    shape: Shape


class MatchedStage(ModelStage):
    start_stage: str
    """The model whose weights it starts from."""


class MemberStage(ModelStage):
    draw: Draw
    central_stage: str


def stages(settings: EosSettings) -> list[Stage]:
    method: Method
    if settings.training.method == "paper":
        method = PaperMethod(masses=settings.masses, paper=settings.paper)
    else:
        method = DefaultMethod(
            masses=settings.masses, loss=settings.loss, schedule=settings.schedule
        )
    training = settings.training
    spec = CentralStage(
        model=settings.model,
        method=method,
        run=_run(training, training.steps),
        shape=training.shape,
    )
    central = _stage(results.stage_name(), spec, _train_central, training, [CURVES])
    found = [
        central,
        status_stage(results.DEFAULT_VARIANT, spec.model, settings.status),
        *_member_stages(results.DEFAULT_VARIANT, spec, training, settings.members),
    ]
    for afterburner in settings.afterburners:
        found += _matched_stages(settings, afterburner, spec)
    return found


def _matched_stages(settings: EosSettings, afterburner: str, default: CentralStage) -> list[Stage]:
    """Return the stages of an afterburner's gas, of the model that meets it, and of its members."""
    matching = settings.matching
    assert isinstance(default.model, BlendedModel)
    variant = results.variant_of(afterburner)
    model = matching.model(default.model, afterburner)
    spec = MatchedStage(
        model=model,
        method=default.method.model_copy(update={"loss": matching.loss(settings.loss)}),
        run=_run(settings.training, matching.steps),
        start_stage=results.stage_name(),
    )
    inputs = [CURVES, Input(spec.start_stage, spec=["model"])]
    hadron_list = settings.afterburners[afterburner].hadron_list
    return [
        gas_stage(model.gas_stage, hadron_list, matching.gas_table),
        _stage(results.stage_name(0, variant), spec, _train_matched, settings.training, inputs),
        status_stage(variant, model, settings.status),
        *_member_stages(variant, spec, settings.training, settings.members_of(afterburner)),
    ]


def _member_stages(
    variant: str, central: ModelStage, training: Training, members: Members
) -> Iterator[Stage]:
    central_stage = results.stage_name(0, variant)
    for member in range(1, members.count + 1):
        has_other_gas = members.use_other_gas and takes_other_gas(member)
        has_other_gas = has_other_gas and isinstance(central.model, BlendedModel)
        method = central.method
        if isinstance(method, DefaultMethod):
            loss = members.loss.added_to(method.loss, has_other_gas=has_other_gas)
            method = method.model_copy(update={"loss": loss})
        draw = Draw(
            member=member,
            count=members.count,
            seed=members.seed,
            next_order=_next_order(member, members),
            fit_stage=OTHER_FIT_STAGE if has_other_gas else FIT.stage,
        )
        other_gas = {"gas_stage": OTHER_GAS_STAGE} if has_other_gas else {}
        spec = MemberStage(
            model=central.model.model_copy(update=other_gas),
            method=method,
            run=_run(training, members.steps),
            draw=draw,
            central_stage=central_stage,
        )
        inputs = [
            replace(FIT, stage=draw.fit_stage),
            Input(central_stage, spec=["model"]),
        ]
        yield _stage(results.stage_name(member, variant), spec, _train_member, training, inputs)


def _next_order(member: int, members: Members) -> float:
    """Values at even angles of a cosine have no mean, and the rms that the recipe asks for."""
    angle = 2 * math.pi * (member - 1 / 2) / members.count
    return round(members.next_order * math.sqrt(2) * math.cos(angle), _KEY_DECIMALS)


def _run(training: Training, steps: int) -> Run:
    return Run(steps=steps, density=training.density, seed=training.seed)


def _stage(
    name: str,
    spec: ModelStage,
    compute: Callable[[Any, Job], Result],
    training: Training,
    inputs: Sequence[Input],
) -> Stage:
    gas = [Input(spec.model.gas_stage, spec=[])] if isinstance(spec.model, BlendedModel) else []
    return Stage(
        name=name,
        version=_VERSION,
        spec=spec,
        compute=compute,
        seconds=spec.run.steps * _seconds_per_step(training),
        inputs=[*gas, *inputs],
        needs_extra=True,
    )


def _seconds_per_step(training: Training) -> float:
    fixed, per_thousand_weights = _STEP_SECONDS[training.method]
    return fixed + per_thousand_weights * training.density * training.weight_count / 1000


def _train_central(spec: CentralStage, job: Job) -> Result:
    from qgptables.eos.training.network import initial_weights

    inputs = len(spec.model.inputs)
    start = initial_weights(spec.shape, spec.method.start, inputs=inputs, seed=spec.run.seed)
    return _train(spec, job, start, curves_from(job.results))


def _train_matched(spec: MatchedStage, job: Job) -> Result:
    from qgptables.eos.training.network import weights_from

    start = weights_from(results.networks_of(job.results[spec.start_stage]))
    return _train(spec, job, start, curves_from(job.results))


def _train_member(spec: MemberStage, job: Job) -> Result:
    from qgptables.eos.training.network import weights_from

    start = weights_from(results.networks_of(job.results[spec.central_stage]))
    draw = spec.draw
    fit = fit_from(job.results, draw.fit_stage)
    curves = fit.member(draw.member, count=draw.count, seed=draw.seed)
    return _train(spec, job, start, curves, draw.next_order)


def _train(
    spec: ModelStage, job: Job, start: "Weights", curves: Curves, next_order: float = 0.0
) -> Result:
    from qgptables.eos.training import network, paper, schedule
    from qgptables.eos.training.loss.points import Problem

    method = spec.method
    run = spec.run
    done = count(1)

    def on_step() -> None:
        job.report(min(next(done) / run.steps, 1))  # a member may take overtime

    if isinstance(method, PaperMethod):
        weights = paper.train(start, curves, method.paper, method.masses, run, on_step)
    else:
        assert isinstance(spec.model, BlendedModel)
        gas = gas_from(job.results, spec.model.gas_stage)
        weights = schedule.train(
            start,
            Problem(
                model=spec.model,
                curves=curves,
                gas=gas,
                density=run.density,
                seed=run.seed,
                leeway_spec=method.loss.leeway if isinstance(method.loss, MatchedLoss) else None,
                next_order=next_order,
            ),
            method.loss,
            method.masses,
            method.schedule,
            steps=run.steps,
            is_random=isinstance(spec, CentralStage),
            on_step=on_step,
        )
    return results.model_result(network.networks_from(weights), spec.model)
