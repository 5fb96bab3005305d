"""The stages behind matched models and variations. None of them trains anything."""

from collections.abc import Mapping

import xarray as xr

from qgptables.core.spec import Seed, Spec
from qgptables.eos.physics.matching.spec import Matching
from qgptables.eos.physics.trust import DiluteGas, Trust
from qgptables.eos.physics.variation import modes_of
from qgptables.eos.product import results
from qgptables.lattice.product.results import GAS_STAGE
from qgptables.lattice.product.settings import HadronList
from qgptables.lattice.product.stages import gas_stage
from qgptables.pipeline.stage import Input, Job, Stage
from qgptables.store.result import Result

_MODE_POINTS = 1000
_MODE_SEED = 0
_NO_TRUST = Trust({}, DiluteGas(until_gev=0, most_baryons_per_fm3=1, most_baryon_share=1))


class Afterburner(Spec):
    """A transport code for hadrons, to whose ideal gas a model is matched."""

    hadron_list: HadronList
    """Its hadrons: a built-in list, or a file of your own."""


class MatchingStage(Spec):
    """It computes nothing. It is a stage so that a release carries it with its models."""

    matching: Matching
    gas_stages: dict[str, str]
    """By the afterburner's name."""


class ModesStage(Spec):
    members: int
    points: int
    """So many random states of collisions decide the order of the modes."""
    seed: Seed


def matching_stages(matching: Matching, afterburners: Mapping[str, Afterburner]) -> list[Stage]:
    names = {name: f"{GAS_STAGE}_{name}" for name in sorted(afterburners)}
    gases = [
        gas_stage(stage, afterburners[name].hadron_list, matching.gas_table)
        for name, stage in names.items()
    ]
    spec = MatchingStage(matching=matching, gas_stages=names)
    formula = Stage(
        name=results.MATCHING_STAGE,
        version=1,
        spec=spec,
        compute=_nothing,
        seconds=0,
        checks_need_it=False,
    )
    return [*gases, formula]


def modes_stage(members: int) -> Stage:
    models = [Input(results.stage_name(member), spec=["model"]) for member in range(members + 1)]
    return Stage(
        name=results.MODES_STAGE,
        version=1,
        spec=ModesStage(members=members, points=_MODE_POINTS, seed=_MODE_SEED),
        compute=_find_modes,
        seconds=1,
        inputs=[Input(GAS_STAGE, spec=[]), *models],
        checks_need_it=False,
    )


def _nothing(_spec: MatchingStage, _job: Job) -> Result:
    return Result(xr.Dataset())


def _find_modes(spec: ModesStage, job: Job) -> Result:
    stages = map(results.stage_name, range(spec.members + 1))
    models = [results.model_with(_NO_TRUST, job.results, stage) for stage in stages]
    points = models[0].domain.sample_collisions(spec.points, seed=spec.seed)
    modes, shares = modes_of(models, points)
    return Result(
        xr.Dataset({"modes": (("mode", "member"), modes), "variance_share": ("mode", shares)})
    )
