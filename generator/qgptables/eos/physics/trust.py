"""Where a model has status 0: where lattice data agree with it, and where it is a dilute gas."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.spec import NonNegative, Positive, Spec
from qgptables.core.units import to_per_fm3
from qgptables.lattice.hadrons.gas import HadronGas

# Of the thermodynamics; of the charges' second-order susceptibilities; of chi3_B and chi4_B; and
# of all other fourth and higher orders.
Flag = Literal["status", "status_second_order", "status_cumulants", "status_higher_orders"]
NODE_DECIMALS = 9  # a node on a boundary is inside it, however it was rounded


class TestedRegion(NamedTuple):
    """The largest |mu|/T at each of some temperatures. It is NaN where nothing is tested."""

    t_gev: Array
    mu_b_over_t: Array
    mu_q_over_t: Array
    mu_s_over_t: Array  # counted from the nearest mu_S between 0 and that of neutral matter
    neutral_mu_s_over_mu_b: Array

    def contains(self, points: Array) -> NDArray[np.bool_]:
        t_gev = points[:, 0].round(NODE_DECIMALS)
        *most, ratio = (np.interp(t_gev, self.t_gev, each, np.nan, np.nan) for each in self[1:])
        mu_b, mu_q, mu_s = points[:, 1:].T / points[:, 0]
        neutral = ratio * mu_b
        off_the_wedge = mu_s - mu_s.clip(np.minimum(neutral, 0), np.maximum(neutral, 0))
        distances = np.abs([mu_b, mu_q, off_the_wedge]).round(NODE_DECIMALS)
        return np.asarray((distances <= most).all(axis=0))


class DiluteGas(Spec):
    """Where an ideal gas can stand for QCD. It has no nuclear forces, so baryons must be few."""

    until_gev: NonNegative
    """The highest shifted temperature. Above it, the lattice must speak."""
    most_baryons_per_fm3: Positive
    """Baryons and antibaryons together."""
    most_baryon_share: Positive
    """Their share of the pressure."""

    def holds(self, gas: HadronGas, points: Array) -> NDArray[np.bool_]:
        """In a Boltzmann gas, chi2_B is both the baryons' n/T^3 and their p/T^4."""
        pressure, _, hessian = gas.derivatives(points)
        baryons = hessian[:, 1, 1]
        is_thin = to_per_fm3(baryons * points[:, 0] ** 3) <= self.most_baryons_per_fm3
        return is_thin & (baryons <= self.most_baryon_share * pressure)


class Trust(NamedTuple):
    tested: Mapping[Flag, TestedRegion]
    gas: DiluteGas
