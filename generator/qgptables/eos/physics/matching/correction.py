"""What is added to the base's ln Phi above the switch.

Let D_p(y) be the derivative of order p in z of ln Phi_gas - ln Phi_base, at the switch and at
mu/T = y. With the profiles f_p and g_p of two `Fade`s, the correction is

    Sum_p  f_p(z) D_p(0) + g_p(z) (D_p(y) - D_p(0)).

One fade cannot serve both parts. In dense matter cs2 must leave the gas's quickly, and at mu = 0
that would cut a notch into it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.special import expit

from qgptables.core.arrays import Array
from qgptables.eos.physics.evaluator import jet
from qgptables.eos.physics.matching import spline
from qgptables.eos.physics.matching.potential import at_energy, log_potential, mu_over_t
from qgptables.eos.physics.matching.spec import Decay, Splines
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import gas_state
from qgptables.lattice.hadrons.gas import HadronGas

SEARCHED_GEV = (0.03, 0.19)  # for the temperature of a switch
_STEP = 1e-3  # in z, to either side of the switch. The third derivative is a difference across it.
# The splines' axes are mu_B + mu_Q/2, mu_Q and mu_S + mu_Q/2, over T. Swapping u and d quarks only
# reverses the second, so each may close at its own rate without breaking isospin.
_SHARE_OF_MU_Q = 0.5
_PARITIES = np.array([[1, -1, -1, -1]])  # of (z, alpha) under charge conjugation
_IS_EVEN = jet.pack(np.ones(1), _PARITIES, _PARITIES[:, :, None] * _PARITIES) > 0


class Distance(NamedTuple):
    """From one base to the gas. It takes a second or two to find, and is all that is costly."""

    at_zero_density: Array  # D_p(0)
    coefficients: Array  # of the splines of D_p(y) - D_p(0)


class Correction(NamedTuple):
    decay: Decay
    scales: tuple[float, ...]  # of the splines
    distance: Distance

    def at(self, z: Array, alpha: Array) -> Array:
        """Return its jet in (z, alpha)."""
        at_zero_density, coefficients = self.distance
        coordinates = self._coordinates(z, alpha)
        profiles = self.decay.finite_density.profiles(z)
        total = spline.weighted_sum(coefficients, profiles, coordinates[1:, 0].T)
        total[:, ~alpha.any(axis=1)] *= _IS_EVEN  # else rounding would leave a trace of charge
        total[jet.ALONG_FIRST] += (self.decay.zero_density.profiles(z) @ at_zero_density).T
        return jet.compose(total, coordinates)

    def _coordinates(self, z: Array, alpha: Array) -> Array:
        """Return the jets (4, 15, n) of z, and of the places in the splines' cube."""
        jets = jet.variables(np.column_stack([z, alpha]))
        jets[1::2] += _SHARE_OF_MU_Q * jets[2]
        square = z * z
        for axis, closing, scale in zip((1, 2, 3), self.decay.closing, self.scales, strict=True):
            factor = 2 / scale * np.exp(-closing * square * square)
            rate = -4 * closing * square * z
            bend = rate * rate - 12 * closing * square
            stretch = jet.chain(jets[0], factor, rate * factor, bend * factor)
            jets[axis] = jet.sigmoid(jet.multiply(jets[axis], stretch))
        return jets


class Surface:
    """The gas's states at the switch. They serve for any base, so keep them."""

    def __init__(self, spec: Splines, gas: HadronGas, energy_gev4: float, points: Array) -> None:
        """`points` lie on the switch, and the first has mu = 0."""
        self._sides = [
            at_energy(partial(gas_state, gas), points, np.full(len(points), energy_gev4 * factor))
            for factor in np.exp([-_STEP, _STEP])
        ]
        y = mu_over_t(points)
        y[:, ::2] += _SHARE_OF_MU_Q * y[:, [1]]
        places = expit(2 * y / spec.scales)
        self._smoother = spline.Smoother(places, spec.cells, [spec.tight, spec.loose])

    def distance_from(self, base: Model) -> Distance:
        distances = []
        start = self._sides[0].points
        for gas in self._sides:
            state = at_energy(base.unchecked, start, gas.densities[:, 0])
            distances.append((log_potential(gas) - log_potential(state))[jet.ALONG_FIRST].T)
            start = np.where(np.isnan(state.points), start, state.points)
        below, above = distances
        derivatives = np.column_stack([(below + above) / 2, (above - below)[:, 2] / (2 * _STEP)])
        # Only an unstable base lacks such states, and the scans for stability then find it out.
        derivatives = np.nan_to_num(derivatives)
        coefficients = self._smoother.coefficients(derivatives - derivatives[0])
        return Distance(derivatives[0], coefficients)


def on_the_switch(gas: HadronGas, energy_gev4: float, mu_gev: Array) -> Array:
    """Return the points at which the gas has this e and these mu (n, 3), or else a T of NaN."""

    def excess(t_gev: Array, *mu_gev: Array) -> Array:
        state = gas_state(gas, np.column_stack([t_gev, *mu_gev]))
        return np.log(state.densities[:, 0] / energy_gev4)

    root = find_root(excess, SEARCHED_GEV, args=tuple(mu_gev.T), tolerances={"xrtol": 1e-6})
    return np.column_stack([np.where(root.success, root.x, np.nan), mu_gev])
