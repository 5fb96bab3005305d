"""One stage per model, so that members train side by side and an interrupted run keeps some."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from qgptables.core.spec import Seed, Spec
from qgptables.eos.physics.spec import BlendedModel, ModelSpec
from qgptables.eos.product import results
from qgptables.eos.product.matching import matching_stages, modes_stage
from qgptables.eos.product.settings import EosSettings, Members, Training
from qgptables.eos.product.trust import status_stage
from qgptables.eos.training.loss.spec import Loss, LossOfMember
from qgptables.eos.training.member_targets import Targets, member_targets
from qgptables.eos.training.spec import (
    Easing,
    MassConstraints,
    PaperTraining,
    Run,
    Schedule,
    Shape,
    Start,
)
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.product.results import (
    CURVES,
    FIT,
    GAS,
    OTHER_FIT_STAGE,
    OTHER_GAS_STAGE,
    curves_from,
    fit_from,
    gas_from,
    gas_result,
    takes_other_gas,
)
from qgptables.pipeline.stage import Input, Job, Stage
from qgptables.store.result import Result, Results

if TYPE_CHECKING:
    from qgptables.eos.training.network import Weights

_VERSION = 1
_KEY_DECIMALS = 10  # a cosine's last digits differ between machines, and must not reach a key
# Rough costs of a step: a fixed part, and a part for each thousand weights at a density of 1.
_STEP_SECONDS = {"default": (0.6, 1.3), "paper": (0.02, 0.003)}


class DefaultMethod(Spec):
    masses: MassConstraints
    loss: Loss | LossOfMember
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

    def curves(self, stored: Results) -> Curves:
        fit = fit_from(stored, self.fit_stage)
        return fit.member(self.member, count=self.count, seed=self.seed)


class ModelStage(Spec):
    model: ModelSpec
    method: Method
    run: Run


class CentralStage(ModelStage):
    shape: Shape


class MemberStage(ModelStage):
    draw: Draw
    central_stage: str


class BlendedMemberStage(MemberStage):
    """A member of the default method. Its result holds its own gas, beside its networks."""

    list_stage: str
    """The gas of its hadron list, before the shift."""
    easing: Easing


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
    members = settings.members
    found = [
        central,
        status_stage(spec.model, settings.status),
        *(_member(member, spec, training, members) for member in range(1, members.count + 1)),
    ]
    if members.count:
        found.append(modes_stage(members.count))
    if isinstance(method, DefaultMethod):
        found += matching_stages(settings.matching, settings.afterburners)
    return found


def _member(member: int, central: CentralStage, training: Training, members: Members) -> Stage:
    if isinstance(central.method, DefaultMethod):
        return _blended_member(member, central, training, members)
    spec = MemberStage(
        model=central.model,
        method=central.method,
        run=_run(training, members.steps),
        draw=_draw(member, members, FIT.stage),
        central_stage=results.stage_name(),
    )
    inputs = [FIT, Input(spec.central_stage, spec=["model"])]
    return _stage(results.stage_name(member), spec, _train_member, training, inputs)


def _blended_member(
    member: int, central: CentralStage, training: Training, members: Members
) -> Stage:
    assert isinstance(central.method, DefaultMethod)
    name = results.stage_name(member)
    has_other_gas = members.use_other_gas and takes_other_gas(member)
    loss = members.loss.added_to(central.method.loss, has_other_gas=has_other_gas)
    spec = BlendedMemberStage(
        model=central.model.model_copy(update={"gas_stage": name}),
        method=central.method.model_copy(update={"loss": loss}),
        run=_run(training, members.steps),
        draw=_draw(member, members, OTHER_FIT_STAGE if has_other_gas else FIT.stage),
        central_stage=results.stage_name(),
        list_stage=OTHER_GAS_STAGE if has_other_gas else GAS.stage,
        easing=members.easing,
    )
    inputs = [
        GAS,
        replace(FIT, stage=spec.draw.fit_stage),
        Input(spec.central_stage, spec=["model"]),
    ]
    if has_other_gas:
        inputs += [replace(GAS, stage=spec.list_stage), CURVES]
    return _stage(name, spec, _train_blended_member, training, inputs)


def _draw(member: int, members: Members, fit_stage: str) -> Draw:
    return Draw(
        member=member,
        count=members.count,
        seed=members.seed,
        next_order=_next_order(member, members),
        fit_stage=fit_stage,
    )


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
    gas = []
    if isinstance(spec.model, BlendedModel) and spec.model.gas_stage != name:
        gas = [Input(spec.model.gas_stage, spec=[])]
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


def _train_member(spec: MemberStage, job: Job) -> Result:
    from qgptables.eos.training.network import weights_from

    start = weights_from(results.networks_of(job.results[spec.central_stage]))
    return _train(spec, job, start, spec.draw.curves(job.results), spec.draw.next_order)


def _train_blended_member(spec: BlendedMemberStage, job: Job) -> Result:
    from qgptables.eos.training.network import weights_from

    assert isinstance(spec.model, BlendedModel)
    start = weights_from(results.networks_of(job.results[spec.central_stage]))
    central = Targets(curves_from(job.results), gas_from(job.results))
    drawn = Targets(spec.draw.curves(job.results), gas_from(job.results, spec.list_stage))
    targets = member_targets(drawn, central, spec.easing)
    gas = gas_result(targets.gas)
    with_own_gas = replace(job, results={**job.results, spec.model.gas_stage: gas})
    networks = _train(spec, with_own_gas, start, targets.curves, spec.draw.next_order)
    return Result(networks.data.assign(gas.data))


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
                next_order=next_order,
            ),
            method.loss,
            method.masses,
            method.schedule,
            steps=run.steps,
            is_random=isinstance(spec, CentralStage),
            start_gas=gas_from(job.results) if isinstance(spec, BlendedMemberStage) else gas,
            on_step=on_step,
        )
    return results.model_result(network.networks_from(weights), spec.model)
