"""Reads the stored fits of `calibrated` and `collisions`, which are series in 1/T."""

from functools import partial
from typing import Literal

from qgptables.quasiparticles.physics.ensemble import Ensemble
from qgptables.quasiparticles.physics.setups.calibrated import Functions, SeriesAnsatz
from qgptables.quasiparticles.physics.spec import CALIBRATED, COLLISIONS, Domain, Dqpm, Series
from qgptables.quasiparticles.physics.species import VERTICES
from qgptables.store.result import Results

# A seed has the central curves and prior. A member has its own of both. A lattice member of
# `calibrated` has its own curves only, and shows how little of the band is the data's.
Family = Literal["seed", "member", "lattice_member"]


def stage_of(setup: str) -> str:
    return f"quasiparticles_{setup}"


def setups_in(results: Results) -> list[str]:
    return [setup for setup in (CALIBRATED, COLLISIONS) if stage_of(setup) in results]


def series_of(results: Results, setup: str) -> Series:
    return results[stage_of(setup)].spec_of("calibration.series", Series)


def ensemble_from(results: Results, setup: str, family: Family) -> Ensemble:
    result = results[stage_of(setup)]
    data = result.data.sel(function=list(Functions._fields), vertex=list(VERTICES))
    ansatz = SeriesAnsatz(series=series_of(results, setup), dqpm=result.spec_of("dqpm", Dqpm))
    coefficients = data[f"{family}_coefficients"].transpose("function", ...).values
    log_vertices = data[f"{family}_log_vertices"].transpose("vertex", ...).values
    return Ensemble(
        partons=partial(ansatz.partons, coefficients, log_vertices),
        domain=result.spec_of("domain", Domain),
        pressure_at_t_c_gev4=data[f"{family}_pressure_gev4"].values[:, None],
        best=int(data[f"{family}_loss"].values.argmin()),
        data_end_gev=result.spec_of("calibration.data_end_gev", float),
    )
