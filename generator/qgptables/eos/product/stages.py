"""One stage per model, so that members train side by side and an interrupted run keeps those it finished."""

from functools import partial

import torch

from qgptables.eos.physics.model import Model
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.training import paper
from qgptables.eos.training.schedule import train
from qgptables.lattice.product.results import FIT_STAGE, GAS_STAGE, fit_from, gas_from
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.result import Result, Results

_VERSION = 3
_CENTRAL = "eos_central"
_LATTICE_REACH_GEV = 0.51


def stages(settings: EosSettings) -> list[Stage]:
    training, lattice = settings.training.model_dump(), (GAS_STAGE, FIT_STAGE)
    central = Stage(_CENTRAL, _VERSION, training, partial(_train, settings, 0), lattice)
    return [central] + [
        Stage(
            _name(i),
            _VERSION,
            training | {"members": settings.members.model_dump()},
            partial(_train, settings, i),
            (*lattice, _CENTRAL),
        )
        for i in range(1, settings.members.count + 1)
    ]


def model_from(results: Results, member: int = 0) -> Model:
    result = results[_name(member)]
    weights = {name: torch.tensor(array) for name, array in result.arrays.items()}
    if result.info["method"] == "paper":
        return Model(weights, symmetric=False, gas=None, data_range_gev=paper.T_RANGE_GEV)
    return Model(
        weights, symmetric=True, gas=gas_from(results), data_range_gev=(0.0, _LATTICE_REACH_GEV)
    )


def all_models(settings: EosSettings, results: Results) -> list[Model]:
    return [model_from(results, member) for member in range(settings.members.count + 1)]


def member_count(results: Results) -> int | None:
    """Return how many members stand beside the central model, or None if that is missing too."""
    return (
        next(count for count in range(len(results)) if _name(count + 1) not in results)
        if _CENTRAL in results
        else None
    )


def _name(member: int) -> str:
    return f"eos_member_{member}" if member else _CENTRAL


def _train(settings: EosSettings, member: int, job: Job) -> Result:
    weights = train(
        fit_from(job.results).member(
            member, count=settings.members.count, seed=settings.members.seed
        ),
        gas_from(job.results),
        settings.training,
        steps=settings.members.steps if member else settings.training.steps,
        start=model_from(job.results).weights if member else None,
        report=job.report,
    )
    return Result(
        {name: weight.numpy() for name, weight in weights.items()},
        {"method": settings.training.method},
    )
