"""The stages of the setups `calibrated` and `collisions`, and how their fits are stored."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import xarray as xr

from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.flavour import PRESSURE
from qgptables.lattice.product import results as lattice
from qgptables.pipeline.stage import Job, Stage
from qgptables.quasiparticles.physics.setups.calibrated import Functions, SeriesAnsatz
from qgptables.quasiparticles.physics.spec import CALIBRATED, COLLISIONS
from qgptables.quasiparticles.physics.species import VERTICES
from qgptables.quasiparticles.product.series import Family, stage_of
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.quasiparticles.training.calibration import BALANCED_MEMBERS, Fit, fit_calibrated
from qgptables.quasiparticles.training.collisions import Problem
from qgptables.quasiparticles.training.series_spec import (
    Calibration,
    CalibrationSpec,
    Collisions,
    LatticeMembers,
)
from qgptables.store.result import Result

_Fits = Mapping[int, tuple[Fit, Curves]]  # by seed or member, each with the curves that it follows
_VERSIONS = {CALIBRATED: 2, COLLISIONS: 1}
_SECONDS = {CALIBRATED: 10, COLLISIONS: 30}


class HasMembers(Protocol):
    """The recipe's section of the equation of state, which this model may not import."""

    members: Any


def series_stages(settings: QuasiparticleSettings, eos: HasMembers) -> list[Stage]:
    """A band needs members even if the equation of state has none."""
    members = LatticeMembers(
        count=eos.members.count or BALANCED_MEMBERS,
        seed=eos.members.seed,
        use_other_gas=eos.members.use_other_gas and eos.members.count > 0,
    )
    other_fit = [replace(lattice.FIT, stage=lattice.OTHER_FIT_STAGE)]

    def stage(setup: str, compute: Callable[[CalibrationSpec, Job], Result]) -> Stage:
        return Stage(
            name=stage_of(setup),
            version=_VERSIONS[setup],
            spec=CalibrationSpec(
                calibration=getattr(settings, setup),
                members=members,
                domain=settings.domain,
                dqpm=settings.dqpm,
            ),
            compute=compute,
            seconds=_SECONDS[setup],
            inputs=[lattice.FIT, *(other_fit if members.use_other_gas else [])],
            checks_need_it=setup == CALIBRATED,
        )

    return [stage(CALIBRATED, _calibrate), stage(COLLISIONS, _fit_collisions)]


def _calibrate(spec: CalibrationSpec, job: Job) -> Result:
    keys = spec.calibration
    assert isinstance(keys, Calibration)
    ansatz = SeriesAnsatz(series=keys.series, dqpm=spec.dqpm)

    def fitted(curves: Curves, prior_member: int, seed: int) -> tuple[Fit, Curves]:
        return fit_calibrated(keys, ansatz, curves, prior_member=prior_member, seed=seed), curves

    central = lattice.curves_from(job.results)
    seeds = {seed: fitted(central, 0, seed) for seed in keys.all_seeds}
    members = {}
    lattice_members = {}
    for member, curves in _members(spec.members, job):
        members[member] = fitted(curves, member, seed=keys.all_seeds[-1] + member)
        lattice_members[member] = fitted(curves, 0, seed=keys.first_seed)
    families: dict[Family, _Fits] = {"seed": seeds, "member": members}
    return Result(_dataset(spec, families | {"lattice_member": lattice_members}))


def _fit_collisions(spec: CalibrationSpec, job: Job) -> Result:
    keys = spec.calibration
    assert isinstance(keys, Collisions)
    problem = Problem(keys, SeriesAnsatz(series=keys.series, dqpm=spec.dqpm))
    central = lattice.curves_from(job.results)
    posteriors = {seed: problem.posterior(central, seed) for seed in keys.all_seeds}
    best = min(posteriors.values(), key=lambda each: each.best.loss)
    seeds = {seed: (each.best, central) for seed, each in posteriors.items()}
    members = {
        member: (problem.member(best, curves, member), curves)
        for member, curves in _members(spec.members, job)
    }
    tested = {
        "eta_tested_gev": ("end", list(keys.data.eta_over_s.tested_gev)),
        "zeta_tested_gev": ("end", list(keys.data.zeta_over_s.tested_gev)),
        "tested_mu_gev": keys.data.mu_gev,
    }
    return Result(_dataset(spec, {"seed": seeds, "member": members}).assign(tested))


def _members(members: LatticeMembers, job: Job) -> Iterator[tuple[int, Curves]]:
    """Yield each with its lattice curves. If there are too few of those, they come round again."""
    count = BALANCED_MEMBERS * math.ceil(members.count / BALANCED_MEMBERS)
    for member in job.track(range(1, 1 + count)):
        index = 1 + (member - 1) % members.count
        has_other_gas = members.use_other_gas and lattice.takes_other_gas(index)
        stage = lattice.OTHER_FIT_STAGE if has_other_gas else lattice.FIT_STAGE
        fit = lattice.fit_from(job.results, stage)
        yield member, fit.member(index, count=members.count, seed=members.seed)


def _dataset(spec: CalibrationSpec, families: Mapping[Family, _Fits]) -> xr.Dataset:
    t_c_gev = np.array(spec.domain.t_c_gev)

    def described(fit: Fit, curves: Curves) -> xr.Dataset:
        variables = {
            "coefficients": (("function", "order"), fit.coefficients),
            "log_vertices": ("vertex", fit.log_vertices),
            "loss": fit.loss,
            "pressure_gev4": curves(PRESSURE, t_c_gev) * t_c_gev**4,
        }
        return xr.Dataset(variables, {"function": [*Functions._fields], "vertex": [*VERTICES]})

    def stacked(family: Family, fits: _Fits) -> xr.Dataset:
        data = xr.concat([described(*each) for each in fits.values()], family)
        return data.assign_coords({family: list(fits)}).rename({x: f"{family}_{x}" for x in data})

    return xr.merge([stacked(*each) for each in families.items()], join="exact")
