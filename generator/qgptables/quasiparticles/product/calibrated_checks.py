"""The setup `calibrated` against our lattice curves, our equation of state and JETSCAPE."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array, rms
from qgptables.core.units import from_per_fm3
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.product import Built
from qgptables.quasiparticles.data.comparisons import jetscape_band
from qgptables.quasiparticles.product import calibrated, dense_table
from qgptables.quasiparticles.product.invariants import zero_density_error
from qgptables.quasiparticles.product.settings import CALIBRATED
from qgptables.quasiparticles.training.calibration import FITTED
from qgptables.store.contents.checks import Check, judge

_NODES = 120
_FITTED_LIMIT = 0.03
_CS2_LIMIT = 0.01
_SEED_LIMITS = {"eta_over_s": 0.03, "sigma_over_t": 0.03, "zeta_over_s": 0.1}
_ZETA_FALLS_FROM_GEV = 0.2
_DENSE_LIMIT = 0.1
# The model is held to that limit up to this mu_B/T, and to a smaller one just above Tc(0).
_DENSE_MU_B_OVER_T = 3.0
_NEAR_CROSSOVER_OVER_T_C = 1.1
_NEAR_CROSSOVER_MU_B_OVER_T = 1.8
_SLACK = 1e-9  # so that rounding does not put a node on a limit beyond it
_ZERO_DENSITY_LIMIT = 1e-6
_DENSE = dense_table.SCHEMA.name
# The variable of `eos` that each of ours is over T^3.
_OF_EOS = {"entropy_over_t3": "entropy_density", "baryon_density_over_t3": "baryon_density"}


def checks(built: Built) -> Iterator[Check]:
    ensemble = calibrated.ensemble_from(built.results, "seed")
    t_gev = ensemble.domain.even_temperatures_gev(_NODES)
    by_seed = ensemble(t_gev)
    best = ensemble.of_best(by_seed)

    curves = curves_from(built.results)
    for name, quantity in FITTED.items():
        error = np.abs(best[name] / curves(quantity, t_gev) - 1).max()
        title = f"setup {CALIBRATED}: {name}, largest relative distance from our lattice curve"
        yield judge(title, "validation", "fitted", error, _FITTED_LIMIT)
    error = np.abs(best["cs2"] - curves("cs2", t_gev)).max()
    title = f"setup {CALIBRATED}: cs2, largest distance from our lattice curve"
    yield judge(title, "validation", "fitted", error, _CS2_LIMIT)

    for name, limit in _SEED_LIMITS.items():
        title = f"setup {CALIBRATED}: {name}, largest relative change with the seed"
        yield judge(
            title, "validation", "identity", np.abs(by_seed[name] / best[name] - 1).max(), limit
        )
    rises = np.diff(best["zeta_over_s"][t_gev >= _ZETA_FALLS_FROM_GEV]) > 0
    title = f"setup {CALIBRATED}: nodes above {_ZETA_FALLS_FROM_GEV:g} GeV at which zeta/s rises"
    yield judge(title, "validation", "identity", rises.sum(), limit=0)

    yield from _against_jetscape(built, t_gev, best)
    if _DENSE in built.tables:
        yield from _of_the_dense_table(built)


def _against_jetscape(built: Built, t_gev: Array, best: dict[str, Array]) -> Iterator[Check]:
    by_member = calibrated.ensemble_from(built.results, "member")(t_gev)
    for name in ("eta_over_s", "zeta_over_s"):
        distance = None
        if band := jetscape_band(name, built.files):
            low, high = (np.interp(t_gev, band.t_gev, end, np.nan, np.nan) for end in band[1:])
            outside = np.log(best[name] / best[name].clip(low, high))
            sigma = rms(np.log(by_member[name] / best[name]), axis=0)
            distance = np.nanmax(np.abs(outside) / sigma)
        title = (
            f"setup {CALIBRATED}: {name}, largest distance from JETSCAPE's 90% band, in our sigma"
        )
        yield judge(title, "finding", "independent", distance, limit=1)


def _of_the_dense_table(built: Built) -> Iterator[Check]:
    tables = built.tables
    for name in ("quasiparticles", "transport"):
        if name in tables:
            error = zero_density_error(tables[_DENSE], tables[name].sel(setup=CALIBRATED))
            if error is not None:
                title = f"{_DENSE} at mu_B = 0 against {name}"
                yield judge(
                    title, "invariant", "identity", error, _ZERO_DENSITY_LIMIT, tables=(_DENSE,)
                )
    if "eos" in tables:
        yield from _against_the_equation_of_state(built, tables["eos"])


def _against_the_equation_of_state(built: Built, eos: xr.Dataset) -> Iterator[Check]:
    if 0 not in eos["mu_q"] or 0 not in eos["mu_s"]:
        return
    grid = built.settings.dense
    plane = eos[list(_OF_EOS.values())].sel(
        temperature=slice(grid.temperature.start, grid.temperature.stop),
        mu_b=slice(grid.mu_b.start, grid.mu_b.stop),
        mu_q=0,
        mu_s=0,
    )
    t_gev, mu_b_gev = np.meshgrid(plane["temperature"], plane["mu_b"], indexing="ij")
    plasma = calibrated.plasma_from(built.results)
    is_near = t_gev < _NEAR_CROSSOVER_OVER_T_C * built.settings.domain.t_c_gev
    reach = np.where(is_near, _NEAR_CROSSOVER_MU_B_OVER_T, _DENSE_MU_B_OVER_T)
    compared = (mu_b_gev / t_gev <= reach + _SLACK) & (
        t_gev <= built.settings.calibrated.data_end_gev
    )
    compared &= (mu_b_gev > 0) & (t_gev >= plasma.lines.crossover_gev(mu_b_gev))
    if not compared.any():
        return
    ours = plasma(t_gev[compared], mu_b_gev[compared])
    for name, density in _OF_EOS.items():
        theirs = from_per_fm3(plane[density].values) / t_gev**3
        error = np.abs(ours[name] / theirs[compared] - 1).max()
        span = f"to muB/T = {_DENSE_MU_B_OVER_T:g}, and {_NEAR_CROSSOVER_MU_B_OVER_T:g} near Tc"
        title = f"{_DENSE}: {name} {span}, largest relative distance from eos"
        yield judge(title, "validation", "fitted", error, _DENSE_LIMIT, tables=(_DENSE,))
