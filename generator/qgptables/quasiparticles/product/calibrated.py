"""The stage of the setup `calibrated`: what it fits, how that is stored, and how it is read."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Protocol

import numpy as np
import xarray as xr

from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.flavour import PRESSURE
from qgptables.lattice.product import results as lattice
from qgptables.pipeline.stage import Job, Stage
from qgptables.quasiparticles.physics.coupling_lines import CouplingLines
from qgptables.quasiparticles.physics.dense import DensePlasma
from qgptables.quasiparticles.physics.ensemble import Ensemble
from qgptables.quasiparticles.physics.setups.calibrated import Functions, SeriesAnsatz
from qgptables.quasiparticles.physics.spec import Domain, Dqpm, Series
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.quasiparticles.training import calibration
from qgptables.quasiparticles.training.calibration import BALANCED_MEMBERS
from qgptables.quasiparticles.training.spec import CalibrationSpec, LatticeMembers
from qgptables.store.result import Result, Results

STAGE = "quasiparticles_calibrated"
# A seed has the central curves and prior. A member has its own of both. A lattice member has its
# own curves only, and shows how little of the band is the data's.
Family = Literal["seed", "member", "lattice_member"]

_SECONDS = 10


class HasMembers(Protocol):
    """The recipe's section of the equation of state, which this model may not import."""

    members: Any


def stage(settings: QuasiparticleSettings, eos: HasMembers) -> Stage:
    """A band needs members even if the equation of state has none."""
    members = LatticeMembers(
        count=eos.members.count or BALANCED_MEMBERS,
        seed=eos.members.seed,
        use_other_gas=eos.members.use_other_gas and eos.members.count > 0,
    )
    other_fit = [replace(lattice.FIT, stage=lattice.OTHER_FIT_STAGE)]
    return Stage(
        name=STAGE,
        version=1,
        spec=CalibrationSpec(
            calibration=settings.calibrated,
            members=members,
            domain=settings.domain,
            dqpm=settings.dqpm,
        ),
        compute=_calibrate,
        seconds=_SECONDS,
        inputs=[lattice.FIT, *(other_fit if members.use_other_gas else [])],
    )


def ensemble_from(results: Results, family: Family) -> Ensemble:
    result = results[STAGE]
    ansatz = SeriesAnsatz(series=_series_of(result), dqpm=result.spec_of("dqpm", Dqpm))
    coefficients = result.data[f"{family}_coefficients"].sel(function=list(Functions._fields))
    return Ensemble(
        partons=partial(ansatz.partons, coefficients.transpose("function", ...).values),
        domain=result.spec_of("domain", Domain),
        pressure_at_t_c_gev4=result.data[f"{family}_pressure_gev4"].values[:, None],
        best=int(result.data[f"{family}_loss"].values.argmin()),
        data_end_gev=result.spec_of("calibration.data_end_gev", float),
    )


def plasmas_from(results: Results) -> list[DensePlasma]:
    """Return the central fit at finite density, and then its members.

    All take the central lines of constant coupling, so that they hold above the same Tc(mu_B).
    """
    seeds = ensemble_from(results, "seed")
    central = seeds.one(seeds.best)
    series = _series_of(results[STAGE])
    lines = CouplingLines.of(central, t_c_gev=seeds.domain.t_c_gev, highest_gev=series.highest_gev)
    members = map(ensemble_from(results, "member").one, range(member_count(results)))
    return [DensePlasma(partons, lines) for partons in (central, *members)]


def plasma_from(results: Results, member: int = 0) -> DensePlasma:
    """Return one member at finite density. Member 0 is the central fit."""
    return plasmas_from(results)[member]


def member_count(results: Results) -> int:
    """Return how many members there are, beside the central fit."""
    return results[STAGE].data.sizes["member"]


def _series_of(result: Result) -> Series:
    return result.spec_of("calibration.series", Series)


def _calibrate(spec: CalibrationSpec, job: Job) -> Result:
    ansatz = SeriesAnsatz(series=spec.calibration.series, dqpm=spec.dqpm)

    def fitted(curves: Curves, prior_member: int, seed: int) -> xr.Dataset:
        fit = calibration.fit(
            spec.calibration, ansatz, curves, prior_member=prior_member, seed=seed
        )
        t_c_gev = np.array(spec.domain.t_c_gev)
        variables = {
            "coefficients": (("function", "order"), fit.coefficients),
            "loss": fit.loss,
            "pressure_gev4": curves(PRESSURE, t_c_gev) * t_c_gev**4,
        }
        return xr.Dataset(variables, {"function": list(Functions._fields)})

    first_seed = spec.calibration.first_seed
    seeds = range(first_seed, first_seed + spec.calibration.seeds)
    central = lattice.curves_from(job.results)
    of_seeds = {seed: fitted(central, prior_member=0, seed=seed) for seed in seeds}

    count = BALANCED_MEMBERS * math.ceil(spec.members.count / BALANCED_MEMBERS)
    of_members = {}
    of_lattice_members = {}
    for member in job.track(range(1, 1 + count)):
        curves = _curves_of(member, spec.members, job.results)
        of_members[member] = fitted(curves, prior_member=member, seed=seeds[-1] + member)
        of_lattice_members[member] = fitted(curves, prior_member=0, seed=first_seed)
    families = [
        _stacked("seed", of_seeds),
        _stacked("member", of_members),
        _stacked("lattice_member", of_lattice_members),
    ]
    return Result(xr.merge(families, join="exact"))


def _curves_of(member: int, members: LatticeMembers, results: Results) -> Curves:
    """If there are more priors than lattice members, those come round again."""
    index = 1 + (member - 1) % members.count
    has_other_gas = members.use_other_gas and lattice.takes_other_gas(index)
    fit = lattice.fit_from(results, lattice.OTHER_FIT_STAGE if has_other_gas else lattice.FIT_STAGE)
    return fit.member(index, count=members.count, seed=members.seed)


def _stacked(family: Family, fits: Mapping[int, xr.Dataset]) -> xr.Dataset:
    data = xr.concat(fits.values(), family).assign_coords({family: list(fits)})
    return data.rename({name: f"{family}_{name}" for name in data})
