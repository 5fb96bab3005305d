"""What is added to the base's ln Phi above the switch.

Let D_p(y) be the derivative of order p in z of ln Phi_gas - ln Phi_base, at the switch and at
mu/T = y. With the profiles f_p and g_p of two `Fade`s, the correction is

    Sum_p  f_p(z) D_p(0) + g_p(z) (D_p(y) - D_p(0)).

One fade cannot serve both parts. In dense matter cs2 must leave the gas's quickly, and at mu = 0
that would cut a notch into it.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.special import expit

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import helper, inlined
from qgptables.core.fours import ZERO, Four, Vector, dot, four_at, largest, with_t
from qgptables.core.jet import Jet
from qgptables.eos.physics.matching import spline
from qgptables.eos.physics.matching.potential import along_z, at_energy, mu_over_t
from qgptables.eos.physics.matching.spec import Decay, Splines
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import gas_state
from qgptables.lattice.hadrons.gas import HadronGas

SEARCHED_GEV = (0.03, 0.19)  # for the temperature of a switch
_STEP = 1e-3  # in z, to either side of the switch. The third derivative is a difference across it.
# The splines' axes are mu_B + mu_Q/2, mu_Q and mu_S + mu_Q/2, over T. Swapping u and d quarks only
# reverses the second, so each may close at its own rate without breaking isospin.
_SHARE_OF_MU_Q = 0.5


class Distance(NamedTuple):
    """From one base to the gas. It takes a second or two to find, and is all that is costly."""

    at_zero_density: Array  # D_p(0)
    coefficients: Array  # of the splines of D_p(y) - D_p(0)


class Correction(NamedTuple):
    decay: Decay
    scales: tuple[float, ...]  # of the splines
    distance: Distance

    @property
    def terms(self) -> "Terms":
        return Terms(
            zero_density=self.decay.zero_density.terms,
            finite_density=self.decay.finite_density.terms,
            at_zero_density=Four(*self.distance.at_zero_density.tolist()),
            coefficients=np.array(self.distance.coefficients, order="C"),
            closing=Four(0.0, *self.decay.closing),
            scales=Four(0.0, *self.scales),
        )


class Terms(NamedTuple):
    """A `Correction`, as kernels take it."""

    zero_density: Array
    finite_density: Array
    at_zero_density: Vector
    coefficients: Array
    closing: Vector
    scales: Vector


@inlined
def correction_at(terms: Terms, z: float, alpha: Vector, basis: Array) -> Jet:
    """Return its jet in (z, alpha). `basis` is room for the splines to work in."""
    depth, b, q, s = jet.variables(with_t(z, alpha))
    b = _in_the_cube(b + q * _SHARE_OF_MU_Q, depth, terms.closing.b, terms.scales.b)
    s = _in_the_cube(s + q * _SHARE_OF_MU_Q, depth, terms.closing.s, terms.scales.s)
    q = _in_the_cube(q, depth, terms.closing.q, terms.scales.q)
    place = Four(z, b.value, q.value, s.value)
    total = spline.weighted_sum(terms.coefficients, profiles(terms.finite_density, z), place, basis)
    if largest(alpha) == 0:  # else rounding would leave a trace of charge
        tt, bb, qq, ss = total.hessian
        even = Four(with_t(tt.t, ZERO), with_t(0.0, bb), with_t(0.0, qq), with_t(0.0, ss))
        total = Jet(total.value, with_t(total.gradient.t, ZERO), even)
    f, slope, curvature = profiles(terms.zero_density, z)
    own = terms.at_zero_density
    uncharged = jet.chain(depth, dot(f, own), dot(slope, own), dot(curvature, own))
    return jet.compose(total, (depth, b, q, s)) + uncharged


@helper
def profiles(fade: Array, z: float) -> tuple[Vector, Vector, Vector]:
    """Return the four sums of `Fade.terms`, their slopes and their curvatures.

    Below z = 0, where only searches go, sum number p is just z^p/p!.
    """
    if z < 0:
        values = Four(1.0, z, z * z / 2, z * z * z / 6)
        return values, Four(0.0, 1.0, z, z * z / 2), Four(0.0, 0.0, 1.0, z)
    slow, fast, middle, frequency = four_at(fade, 0, 0)
    damping = math.exp(-middle * z)
    angle = frequency * z
    terms = Four(
        math.exp(-slow * z),
        math.exp(-fast * z),
        damping * math.cos(angle),
        damping * math.sin(angle),
    )
    return _sums(fade, 1, terms), _sums(fade, 5, terms), _sums(fade, 9, terms)


@helper
def _sums(fade: Array, row: int, terms: Vector) -> Vector:
    return Four(
        dot(four_at(fade, row, 0), terms),
        dot(four_at(fade, row + 1, 0), terms),
        dot(four_at(fade, row + 2, 0), terms),
        dot(four_at(fade, row + 3, 0), terms),
    )


@helper
def _in_the_cube(alpha: Jet, depth: Jet, closing: float, scale: float) -> Jet:
    """Return the place along one of the splines' axes."""
    z = depth.value
    factor = 2 / scale * math.exp(-closing * z * z * z * z)
    rate = -4 * closing * z * z * z
    bend = rate * rate - 12 * closing * z * z
    return jet.sigmoid(jet.multiply(alpha, jet.chain(depth, factor, rate * factor, bend * factor)))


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
            distances.append(along_z(gas.rows)[0] - along_z(state.rows)[0])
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
