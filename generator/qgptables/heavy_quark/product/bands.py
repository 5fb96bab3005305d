"""Quantiles over the posterior's draws, for the tables, the checks and the plots."""

import math
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.systems import MeasuredSystem, System
from qgptables.heavy_quark.forward.observables import ByNode, Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import (
    PARAMETERS,
    Cornell,
    Potential,
    Ranges,
)
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.schemas import MEASURED_SHARE, MEDIAN, QUANTILES
from qgptables.store.contents.checks import Invariant
from qgptables.store.result import Results

COMPARISON_T_GEV = 0.3  # where the checks and the plots compare potentials
_MOST_DRAWS = 2000  # more would hardly move a quantile of the potential
_PRIOR_DRAWS = 1000
_ONE_SIGMA = (QUANTILES.index(0.16), QUANTILES.index(0.84))


class PotentialBands(NamedTuple):
    """V_R and V_I in GeV, each (QUANTILES, radius) or (QUANTILES, T, radius)."""

    real: Array
    imaginary: Array


class PotentialDraws(NamedTuple):
    parameters: Array  # (draw, parameter)
    vacuum: Cornell

    @classmethod
    def of_fit(cls, stored: Results, fit: str) -> "PotentialDraws":
        vacuum = results.bottomonium_of(stored, fit).vacuum
        return cls(results.pooled_draws_from(stored, fit), vacuum)

    @classmethod
    def of_prior(cls, prior: Ranges, vacuum: Cornell) -> "PotentialDraws":
        """All switch on early. Else the prior's V_I would reach 0, and any band be narrower."""
        unit = np.random.default_rng(0).random((_PRIOR_DRAWS, len(PARAMETERS)))
        unit[:, PARAMETERS.index("t_switch")] = 0
        return cls(prior.from_unit_cube(unit), vacuum)

    @classmethod
    def of_paper_mock(cls, stored: Results) -> "PotentialDraws":
        vacuum = stored[results.CLOSURE_STAGE].spec_of("bottomonium.vacuum", Cornell)
        return cls(results.closure_from(stored).paper_draws, vacuum)

    def evenly(self, most: int) -> list[Potential]:
        return [Potential(*draw).with_vacuum(self.vacuum) for draw in self._some(most)]

    def bands(self, t_gev: Array | float, r_fm: Array) -> PotentialBands:
        potential = Potential(*self._some(_MOST_DRAWS).T).with_vacuum(self.vacuum)
        parts = potential(np.asarray(t_gev)[..., None, None], r_fm[:, None])
        return PotentialBands(*map(_quantiles, parts))

    def _some(self, most: int) -> Array:
        return self.parameters[:: math.ceil(len(self.parameters) / most)]


def _quantiles(draws: Array) -> Array:
    """Return `np.quantile` of the last axis, which this sorts. That is several times as fast."""
    draws.sort()
    places = np.array(QUANTILES) * (draws.shape[-1] - 1)
    below, above = (draws[..., rounded(places).astype(int)] for rounded in (np.floor, np.ceil))
    return np.moveaxis(below + (above - below) * (places % 1), -1, 0)


def median(bands: Array) -> Array:
    """Take (QUANTILES, ...) to the median."""
    return bands[QUANTILES.index(MEDIAN)]


def is_narrower(posterior: Array, prior: Array) -> NDArray[np.bool_]:
    """Return where the data shrink the 68% band of the logarithm to `MEASURED_SHARE`, or less.

    Both are (QUANTILES, ...).
    """
    with np.errstate(divide="ignore", invalid="ignore"):  # below the switch, V_I is zero
        ours, before = (_breadth(np.log(np.abs(bands))) for bands in (posterior, prior))
    return ours < MEASURED_SHARE * before


def breadth_over_prior(posterior: Array, prior: Array) -> Array:
    """Return that ratio of the 68% bands. It is 1 where the prior has no breadth."""
    before = _breadth(prior)
    return np.divide(_breadth(posterior), before, out=np.ones_like(before), where=before > 0)


def _breadth(bands: Array) -> Array:
    low, high = (bands[index] for index in _ONE_SIGMA)
    return np.abs(high - low)


def is_complete(stored: Results, fit: str) -> bool:
    """Return whether a fit has every effect that we know to matter. No other earns status 0."""
    given = results.assumptions_of(stored, fit)
    has_effects = given.variant == "full" and given.absorption and given.most_regeneration
    return bool(has_effects and given.wilson_lines)


def hottest_gev(stored: Results, fit: str) -> float:
    """Return the highest temperature in the media that were fitted, be they a user's own."""
    systems = stored[results.stage_name("fit", fit)].spec["systems"]
    return max(results.hottest_medium_gev(stored, system) for system in systems)


def predicted_system(stored: Results, name: str) -> tuple[MeasuredSystem, Nodes]:
    """Return a system as the posterior's R_AA was computed for it."""
    result = results.predictive_of(stored, name)
    return result.spec_of("systems", dict[str, MeasuredSystem])[name], result.spec_of(
        "nodes", Nodes
    )


def raa_curves(
    raa: ByNode, system: System, nodes: Nodes, n_part: Array, pt_gev: Array
) -> dict[str, Array]:
    """Take R_AA (draw, UPSILONS, node) from the model's nodes to these, by "n_part" and "pt"."""
    raa = raa.map(lambda part: part.astype(float))
    return {
        "n_part": 1 + (raa.impact - 1) @ nodes.impact_weights(glauber.impact_at(system, n_part)).T,
        "pt": raa.pt @ nodes.pt_weights(pt_gev).T,
    }


def quantiles_by_state(draws: Array) -> Array:
    """Take (draw, UPSILONS, node) to (UPSILONS, QUANTILES, node)."""
    return np.quantile(draws, QUANTILES, axis=0).swapaxes(0, 1)


def as_slab(**variables: ArrayLike) -> dict[str, NDArray[Any]]:
    """Give each variable the table's first axis, of length one."""
    return {name: np.asarray(values)[None] for name, values in variables.items()}


def _disordered_quantiles(table: xr.Dataset) -> float:
    bands = (variable for variable in table.data_vars.values() if "quantile" in variable.dims)
    return float(sum((band.diff("quantile") < 0).sum() for band in bands))


ORDERED = Invariant("quantiles out of order", 0, _disordered_quantiles)
