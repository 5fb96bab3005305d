"""Quantiles over the posterior's draws, for the tables, the checks and the plots."""

import math
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward import glauber
from qgptables.heavy_quark.forward.observables import Nodes
from qgptables.heavy_quark.forward.potential import Cornell, Potential
from qgptables.heavy_quark.forward.systems import System
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.schemas import MEDIAN, QUANTILES
from qgptables.store.result import Results

COMPARISON_T_GEV = 0.3  # where the checks and the plots compare potentials
_MOST_DRAWS = 4000  # more would not move a quantile of the potential


class PotentialBands(NamedTuple):
    """V_R and V_I in GeV, each (QUANTILES, radius)."""

    real: Array
    imaginary: Array


class PotentialDraws(NamedTuple):
    parameters: Array  # (draw, parameter)
    vacuum: Cornell

    @classmethod
    def of_fit(cls, stored: Results, fit: str) -> "PotentialDraws":
        vacuum = results.vacuum_of(stored[results.stage_name("fit", fit)])
        return cls(np.concatenate(results.draws_from(stored, fit)), vacuum)

    @classmethod
    def of_paper_mock(cls, stored: Results) -> "PotentialDraws":
        vacuum = results.vacuum_of(stored[results.CLOSURE_STAGE])
        return cls(results.closure_from(stored).paper_draws, vacuum)

    def bands(self, t_gev: float, r_fm: Array) -> PotentialBands:
        some = self.parameters[:: math.ceil(len(self.parameters) / _MOST_DRAWS)]
        parts = Potential(*some.T).with_vacuum(self.vacuum)(t_gev, r_fm[:, None])
        return PotentialBands(*(np.quantile(part, QUANTILES, axis=-1) for part in parts))


def median(bands: Array) -> Array:
    """Take (QUANTILES, ...) to the median."""
    return bands[QUANTILES.index(MEDIAN)]


def predicted_systems(stored: Results) -> dict[str, System]:
    """Return the systems as the posterior's R_AA was computed for them."""
    return stored[results.PREDICTIVE_STAGE].spec_of("systems", dict[str, System])


def raa_bands(stored: Results, system: str, n_part: Array, pt_gev: Array) -> dict[str, Array]:
    """Return the joint posterior's R_AA (UPSILONS, QUANTILES, node) against "n_part" and "pt"."""
    nodes = stored[results.PREDICTIVE_STAGE].spec_of("nodes", Nodes)
    raa = results.predictive_from(stored, system).map(lambda part: part.astype(float))
    b_fm = glauber.impact_at(predicted_systems(stored)[system], n_part)
    curves = {
        "n_part": 1 + (raa.impact - 1) @ nodes.impact_weights(b_fm).T,
        "pt": raa.pt @ nodes.pt_weights(pt_gev).T,
    }
    return {
        axis: np.quantile(draws, QUANTILES, axis=0).swapaxes(0, 1) for axis, draws in curves.items()
    }
