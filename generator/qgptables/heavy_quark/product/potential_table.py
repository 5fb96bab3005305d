"""The table `hq_potential`: each fit's bands, and one whole draw for another code to evolve."""

import math
from functools import lru_cache

import numpy as np
import xarray as xr
from scipy.special import ndtri

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.heavy_quark.forward.cold_matter import Ingredients
from qgptables.heavy_quark.forward.quarkonium.potential import (
    PARAMETERS,
    Cornell,
    Potential,
    Ranges,
)
from qgptables.heavy_quark.product import schemas
from qgptables.heavy_quark.product.bands import (
    ORDERED,
    PotentialDraws,
    as_slab,
    breadth_over_prior,
    hottest_gev,
    is_complete,
    is_narrower,
)
from qgptables.heavy_quark.product.results import bottomonium_of, extras_from, prior_of
from qgptables.heavy_quark.product.settings import HeavyQuarkSettings
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.contents.checks import Invariant
from qgptables.store.result import Results

_TEMPERATURES_AT_ONCE = 4
_PROBES_GEV = np.array([0.25, 0.35, 0.45])
_PROBES_FM = np.array([0.2, 0.4, 0.7, 1.0])
_NODE_STEP_GEV = 0.01
_NEAR_A_NODE_GEV = 2e-4
_MOST_COST_OF_SWITCH = 4


def central_draw(results: Results, fit: str) -> dict[str, float]:
    """Return the draw that is nearest to the medians of its parameters and of V_I.

    Of the typical draws, it prefers one whose switch lies just below a node of the default grid.
    Then all that is hot lies between hot nodes.
    """
    parameters = PotentialDraws.of_fit(results, fit).parameters
    extras = extras_from(results, fit)
    draws = dict(zip(PARAMETERS, parameters.T, strict=True))
    draws |= {name: extras[name].ravel() for name in Ingredients._fields}

    _, imaginary = Potential(*parameters.T).hot(_PROBES_GEV[:, None, None], _PROBES_FM[:, None])
    features = np.vstack([*draws.values(), *np.log(-imaginary)])
    features = features[np.ptp(features, axis=1) > 0]
    ranks = features.argsort(axis=1).argsort(axis=1) + 0.5
    pulls = ndtri(ranks / len(parameters)).T  # by rank, since some pile up at a limit
    below_a_node = -draws["t_switch"] % _NODE_STEP_GEV / _NEAR_A_NODE_GEV
    cost_of_switch = np.minimum(below_a_node**2, _MOST_COST_OF_SWITCH)
    nearest = np.argmin((pulls**2).sum(axis=1) + cost_of_switch)
    return {name: float(values[nearest]) for name, values in draws.items()}


def _coordinates(settings: HeavyQuarkSettings) -> Arrays:
    return {
        "fit": np.array(settings.fits),
        "quantile": np.array(schemas.QUANTILES),
        "temperature": settings.grid.temperature.nodes(),
        "radius": settings.grid.radius.nodes(),
    }


def _evaluate(_settings: HeavyQuarkSettings, results: Results, coordinates: Arrays) -> Arrays:
    (fit,) = coordinates["fit"]
    grid = (coordinates["temperature"], coordinates["radius"])
    return as_slab(**_bands(results, fit, *grid), **_for_another_code(results, fit, *grid))


def _bands(results: Results, fit: str, t_gev: Array, r_fm: Array) -> Arrays:
    draws = PotentialDraws.of_fit(results, fit)
    real, imaginary = _on_grid(draws, t_gev, r_fm)
    prior_real, prior_imaginary = _prior_on_grid(
        prior_of(results, fit), draws.vacuum, tuple(t_gev), tuple(r_fm)
    )
    is_probed = (t_gev[:, None] <= hottest_gev(results, fit)) & (r_fm <= schemas.PROBED_UP_TO_FM)
    is_measured = is_probed & is_narrower(imaginary, prior_imaginary) & is_complete(results, fit)
    return {
        "v_real": real,
        "v_imag": imaginary,
        "v_real_over_prior": breadth_over_prior(real, prior_real),
        "status": np.where(is_measured, Status.CONSTRAINED, Status.EXTRAPOLATED),
        "status_real": np.full(is_measured.shape, Status.EXTRAPOLATED),
    }


def _on_grid(draws: PotentialDraws, t_gev: Array, r_fm: Array) -> Array:
    """A few temperatures at a time share the powers of r, and still fit the processor's cache."""
    parts = np.array_split(t_gev, math.ceil(len(t_gev) / _TEMPERATURES_AT_ONCE))
    return np.concatenate([draws.bands(part, r_fm) for part in parts], axis=2)


@lru_cache(maxsize=2)  # all fits but the paper's have one prior
def _prior_on_grid(
    prior: Ranges, vacuum: Cornell, t_gev: tuple[float, ...], r_fm: tuple[float, ...]
) -> Array:
    return _on_grid(PotentialDraws.of_prior(prior, vacuum), np.array(t_gev), np.array(r_fm))


def _for_another_code(
    results: Results, fit: str, t_gev: Array, r_fm: Array
) -> dict[str, Array | float]:
    model = bottomonium_of(results, fit)
    central = central_draw(results, fit)
    potential = Potential(*(central[name] for name in PARAMETERS)).with_vacuum(model.vacuum)
    real, imaginary = potential(t_gev[:, None], r_fm)
    return {
        "v_real_central": real,
        "v_imag_central": imaginary,
        **{f"{name}_central": central[name] for name in PARAMETERS},
        "sigma_abs_rhic_central": central["sigma_abs"],
        "regeneration_central": central["regeneration"],
        "v_vacuum": model.vacuum(r_fm),
        "alpha": model.vacuum.alpha,
        "string_tension": model.vacuum.sigma_gev2,
        "quark_mass": model.schroedinger.quark_mass_gev,
    }


def _amplifying_nodes(table: xr.Dataset) -> float:
    curves = ("v_imag", "v_imag_central", "v_imag_map")  # the last is that of formats 1 and 2
    return float(sum((table[name] > 0).sum() for name in curves if name in table))


POTENTIAL_TABLE = Table(
    schema=schemas.POTENTIAL,
    coordinates=_coordinates,
    evaluate=_evaluate,
    invariants=[ORDERED, Invariant("positive V_I", 0, _amplifying_nodes)],
    slab_nodes=1,
    facts=schemas.facts,
)
