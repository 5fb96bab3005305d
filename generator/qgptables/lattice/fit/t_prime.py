"""The generalised T' expansion of arXiv:2504.01881, from curves at zero chemical potential alone.

Along a unit direction in mu/T, with X2 and X4 the directional derivatives of p/T^4 and S2, S4 their
Stefan-Boltzmann values:

    d(p/T^4)/dx = (x + S4 x^3 / 6 S2) X2(T'),   T' = T (1 + lambda x^2),
    lambda = (X4 - X2 S4/S2) / (6 T dX2/dT).

Where dX2/dT is small, lambda is a ratio of two noises. So T'/T - 1 saturates smoothly at the two
`shift_bounds`, the first negative and the second positive.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.flavour import PRESSURE, QUARK_MU, STEFAN_BOLTZMANN, weights_along

_QUADRATURE_NODES = 16
_TINY = np.finfo(float).tiny  # at mu = 0 the ratios are 0/0, and do not matter


def radial_slope(
    curves: Curves,
    t_gev: Array,
    mu_over_t: Array,
    *,
    shift_bounds: tuple[float, float],
    next_order: float = 0.0,
) -> Array:
    """Return x d(p/T^4)/dx = Sum mu_X n_X / T^4. `mu_over_t` is (..., 3), in (B, Q, S).

    `next_order` is kappa_4/kappa_2 along mu_B. It scales the shift by 1 + next_order (mu_B/T)^2,
    which saturates at 0 and 2, and along other directions by the same in the quarks' mu. The
    scaled shift keeps its bounds: past them, the expansion's own speed of sound is too high.
    """
    second = weights_along(*[mu_over_t] * 2)
    fourth = weights_along(*[mu_over_t] * 4)
    free_ratio = fourth @ STEFAN_BOLTZMANN / (second @ STEFAN_BOLTZMANN + _TINY)
    excess = curves.combination(fourth, t_gev) - free_ratio * curves.combination(second, t_gev)
    shift = excess / (6 * np.abs(curves.combination(second, t_gev, order=1)) + _TINY)
    bound = np.where(shift < 0, *shift_bounds)
    like_mu_b_squared = 3 * ((mu_over_t @ QUARK_MU.T) ** 2).sum(axis=-1)
    scale = 1 + np.tanh(next_order * like_mu_b_squared)
    t_prime = t_gev * (1 + bound * np.tanh(scale * shift / bound))
    t_prime = t_prime.clip(*curves.basis.t_range_gev)  # the curves are flat at both ends
    return (1 + free_ratio / 6) * curves.combination(second, t_prime)


def pressure_over_t4(
    curves: Curves, t_gev: Array, mu_over_t: Array, *, shift_bounds: tuple[float, float]
) -> Array:
    """Return p/T^4 by integrating the expansion along the ray from mu = 0."""
    nodes, weights = np.polynomial.legendre.leggauss(_QUADRATURE_NODES)
    slopes = [
        radial_slope(curves, t_gev, fraction * mu_over_t, shift_bounds=shift_bounds) / fraction
        for fraction in (nodes + 1) / 2
    ]
    return curves(PRESSURE, t_gev) + weights / 2 @ np.array(slopes)
