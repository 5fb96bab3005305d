"""One stage per model, so that members train side by side and an interrupted run keeps some."""

from itertools import count
from typing import TYPE_CHECKING

from qgptables.core.spec import Seed, Spec
from qgptables.eos.physics.spec import BlendedModel, ModelSpec
from qgptables.eos.product import results
from qgptables.eos.product.settings import EosSettings, Members, Training
from qgptables.eos.training.loss.spec import Loss
from qgptables.eos.training.spec import MassConstraints, PaperTraining, Run, Schedule, Shape, Start
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.product.results import CURVES, FIT, curves_from, fit_from, gas_from
from qgptables.pipeline.stage import Input, Job, Stage
from qgptables.store.result import Result

if TYPE_CHECKING:
    from qgptables.eos.training.network import Weights

_VERSION = 1
# Rough costs of a step: a fixed part, and a part for each thousand weights at a density of 1.
_STEP_SECONDS = {"default": (0.25, 0.8), "paper": (0.02, 0.003)}


class DefaultMethod(Spec):
    masses: MassConstraints
    loss: Loss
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


class ModelStage(Spec):
    model: ModelSpec
    method: Method
    run: Run


class CentralStage(ModelStage):
    shape: Shape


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
    return variant_stages(
        results.DEFAULT_VARIANT, settings.model, method, settings.training, settings.members
    )


def variant_stages(
    variant: str, model: ModelSpec, method: Method, training: Training, members: Members
) -> list[Stage]:
    """Return the stage of a central model, and those of its members."""
    gas = [Input(model.gas_stage, spec=[])] if isinstance(model, BlendedModel) else []

    def run(steps: int) -> Run:
        return Run(steps=steps, density=training.density, seed=training.seed)

    central = Stage(
        name=results.stage_name(0, variant),
        version=_VERSION,
        spec=CentralStage(
            model=model, method=method, run=run(training.steps), shape=training.shape
        ),
        compute=_train_central,
        seconds=training.steps * _seconds_per_step(training),
        inputs=[*gas, CURVES],
    )

    def member_stage(member: int) -> Stage:
        spec = MemberStage(
            model=model,
            method=method,
            run=run(members.steps),
            draw=Draw(member=member, count=members.count, seed=members.seed),
            central_stage=central.name,
        )
        return Stage(
            name=results.stage_name(member, variant),
            version=_VERSION,
            spec=spec,
            compute=_train_member,
            seconds=members.steps * _seconds_per_step(training),
            inputs=[*gas, FIT, Input(central.name, spec=["model"])],
        )

    return [central, *(member_stage(member) for member in range(1, members.count + 1))]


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
    draw = spec.draw
    curves = fit_from(job.results).member(draw.member, count=draw.count, seed=draw.seed)
    return _train(spec, job, start, curves)


def _train(spec: ModelStage, job: Job, start: "Weights", curves: Curves) -> Result:
    from qgptables.eos.training import network, paper, schedule
    from qgptables.eos.training.loss.points import Problem

    method = spec.method
    run = spec.run
    done = count(1)

    def on_step() -> None:
        job.report(next(done) / run.steps)

    if isinstance(method, PaperMethod):
        weights = paper.train(start, curves, method.paper, method.masses, run, on_step)
    else:
        assert isinstance(spec.model, BlendedModel)
        gas = gas_from(job.results, spec.model.gas_stage)
        weights = schedule.train(
            start,
            Problem(model=spec.model, curves=curves, gas=gas, density=run.density, seed=run.seed),
            method.loss,
            method.masses,
            method.schedule,
            steps=run.steps,
            is_random=isinstance(spec, CentralStage),
            on_step=on_step,
        )
    return results.model_result(network.networks_from(weights), spec.model)
