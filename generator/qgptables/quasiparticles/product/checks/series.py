"""`collisions` and `calibrated` at zero density, against our lattice curves and transport data."""

from collections.abc import Iterator, Mapping

import numpy as np

from qgptables.core.arrays import Array, rms
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.product import Built
from qgptables.quasiparticles.data import comparisons
from qgptables.quasiparticles.physics.ensemble import local_values
from qgptables.quasiparticles.physics.spec import CALIBRATED, COLLISIONS
from qgptables.quasiparticles.product import series
from qgptables.quasiparticles.product.choice import Fits
from qgptables.quasiparticles.training.calibration import FITTED
from qgptables.store.contents.checks import Check, judge

_NODES = 120
_FITTED_LIMIT = 0.03
_CS2_LIMIT = 0.01
_SEED_LIMITS = {
    CALIBRATED: {"eta_over_s": 0.03, "sigma_over_t": 0.03, "zeta_over_s": 0.1},
    COLLISIONS: {"eta_over_s": 0.01, "sigma_over_t": 0.01, "zeta_over_s": 0.01},
}
_ZETA_FALLS_FROM_GEV = 0.2
_INFORMED_UNTIL_GEV = 0.22  # above, JETSCAPE's band is mostly its prior
_MODELS_AGREE_FACTOR = 2.0  # for a model that has no errors
_PULL_LIMIT = 2.5
_ROUNDED = 0.05
_VISCOSITIES = ("eta_over_s", "zeta_over_s")


def checks(built: Built) -> Iterator[Check]:
    for setup in series.setups_in(built.results):
        fits = Fits(built.settings, built.results, setup)
        t_gev = fits.seeds.domain.even_temperatures_gev(_NODES)
        by_seed = fits.seeds(t_gev)
        best = fits.seeds.of_best(by_seed)
        yield from _against_the_lattice(built, setup, t_gev, best)
        for name, limit in _SEED_LIMITS[setup].items():
            change = np.abs(by_seed[name] / best[name] - 1).max()
            title = f"setup {setup}: {name}, largest relative change with the seed"
            yield judge(title, "validation", "identity", change, limit)
        rises = np.diff(best["zeta_over_s"][t_gev >= _ZETA_FALLS_FROM_GEV]) > 0
        title = f"setup {setup}: nodes above {_ZETA_FALLS_FROM_GEV:g} GeV at which zeta/s rises"
        yield judge(title, "validation", "identity", rises.sum(), limit=0)
        if setup == CALIBRATED:
            yield from _predicted_against_jetscape(built, fits, t_gev)
        else:
            worst = np.abs(built.settings.collisions.data.pulls(fits.partons())).max()
            title = f"setup {setup}: largest pull of the transport data in its recipe"
            yield judge(title, "validation", "fitted", worst, _PULL_LIMIT)
            yield from _fitted_against_jetscape(built, t_gev, best)
            yield from _against_what_was_not_fitted(built, fits)


def _against_the_lattice(
    built: Built, setup: str, t_gev: Array, best: Mapping[str, Array]
) -> Iterator[Check]:
    curves = curves_from(built.results)
    for name, quantity in FITTED.items():
        error = np.abs(best[name] / curves(quantity, t_gev) - 1).max()
        title = f"setup {setup}: {name}, largest relative distance from our lattice curve"
        yield judge(title, "validation", "fitted", error, _FITTED_LIMIT)
    error = np.abs(best["cs2"] - curves("cs2", t_gev)).max()
    title = f"setup {setup}: cs2, largest distance from our lattice curve"
    yield judge(title, "validation", "fitted", error, _CS2_LIMIT)


def _predicted_against_jetscape(built: Built, fits: Fits, t_gev: Array) -> Iterator[Check]:
    for name in _VISCOSITIES:
        ends = _jetscape(built, name, t_gev)
        distance = (
            None if ends is None else float(np.nanmax(_sigmas_outside(fits, name, t_gev, *ends)))
        )
        title = (
            f"setup {fits.setup}: {name}, largest distance from JETSCAPE's 90% band, in our sigma"
        )
        yield judge(title, "finding", "independent", distance, limit=1)


def _fitted_against_jetscape(
    built: Built, t_gev: Array, best: Mapping[str, Array]
) -> Iterator[Check]:
    informed = t_gev <= _INFORMED_UNTIL_GEV
    for name in _VISCOSITIES:
        distance = None
        if ends := _jetscape(built, name, t_gev[informed]):
            low, high = ends
            distance = np.abs((2 * best[name][informed] - low - high) / (high - low)).max()
        title = (
            f"setup {COLLISIONS}: {name} up to {_INFORMED_UNTIL_GEV:g} GeV, largest distance from "
            "the middle of JETSCAPE's 90% band, in its half widths"
        )
        if _is_fitted_to_jetscape(built, name):
            yield judge(title, "validation", "fitted", distance, limit=1)
        else:
            yield judge(title, "finding", "independent", distance, limit=1)


def _is_fitted_to_jetscape(built: Built, name: str) -> bool:
    """A recipe may hold another analysis's intervals."""
    intervals = getattr(built.settings.collisions.data, name).intervals
    t_gev, *ends = np.transpose([[each.t_gev, each.low, each.high] for each in intervals])
    theirs = _jetscape(built, name, t_gev)
    return theirs is None or np.allclose(ends, theirs, rtol=_ROUNDED)


def _against_what_was_not_fitted(built: Built, fits: Fits) -> Iterator[Check]:
    t_c_gev = fits.seeds.domain.t_c_gev
    for each in comparisons.NOT_FITTED:
        t_gev = np.array([each.t_over_t_c * t_c_gev])
        (distance,) = _sigmas_outside(fits, each.name, t_gev, each.low, each.high)
        title = (
            f"setup {fits.setup}: {each.name} at {each.t_over_t_c:g} Tc, distance from "
            f"{each.source} ({each.paper}), in our sigma"
        )
        yield judge(title, "finding", "independent", distance, limit=1)
    factor = None
    if holographic := comparisons.holographic_diffusion(built.files):
        t_gev, kappa = holographic
        ours = fits.plasma()(np.outer(t_gev, [1, 0, 0, 0]))["kappa_bb"]
        factor = np.exp(np.abs(np.log(ours / kappa)[t_gev >= t_c_gev]).max())
    title = f"setup {fits.setup}: kappa_bb above Tc, largest factor from a holographic model"
    yield judge(title, "finding", "independent", factor, limit=_MODELS_AGREE_FACTOR)


def _jetscape(built: Built, name: str, t_gev: Array) -> tuple[Array, Array] | None:
    """Return the ends of the band, which are NaN past its temperatures."""
    band = comparisons.jetscape_band(name, built.files)
    if band is None:
        return None
    low, high = (np.interp(t_gev, band.t_gev, end, np.nan, np.nan) for end in band[1:])
    return low, high


def _sigmas_outside(
    fits: Fits, name: str, t_gev: Array, low: Array | float, high: Array | float
) -> Array:
    central = local_values(fits.partons(), t_gev)[name]
    sigma = rms(np.log(local_values(fits.members.partons, t_gev)[name] / central), axis=0)
    return np.abs(np.log(central / central.clip(low, high))) / sigma
