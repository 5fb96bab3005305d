"""The pressure and the susceptibilities at zero chemical potential, as splines in 1/T.

In 1/T a Boltzmann factor is a plain exponential, and even steps crowd at the crossover.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

from qgptables.core.constants import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.lattice.flavour import INDEPENDENT, weights

T_MIN_GEV, T_MAX_GEV = 1 / 21, 2.0
_DEGREE, _STEP = 5, 0.5
_KNOTS = np.arange(1 / T_MAX_GEV - _DEGREE * _STEP, 1 / T_MIN_GEV + (_DEGREE + 0.5) * _STEP, _STEP)
SHAPE = (len(INDEPENDENT), len(_KNOTS) - _DEGREE - 1)
CENTRES_PER_GEV = _KNOTS[3:-3]  # the 1/T at which each basis function peaks
_BASIS = BSpline(_KNOTS, np.eye(SHAPE[1]), _DEGREE)

# Thermodynamics at zero density, as combinations of P = p/T^4, dP/dlnT and d2P/dlnT2.
_FROM_PRESSURE = {
    "trace": (0, 1, 0),
    "entropy": (4, 1, 0),
    "energy": (3, 1, 0),
    "heat_capacity": (12, 7, 1),
}
RATIOS = {"cs2": (1.0, "entropy", "heat_capacity"), "c_bs": (-3.0, "BS", "SS")}


def basis(t_gev: Array, order: int = 0) -> Array:
    """Return the basis functions, or their first or second derivative in ln T: (..., coefficients)."""
    if np.any(t_gev < T_MIN_GEV * (1 - 1e-12)) or np.any(t_gev > T_MAX_GEV * (1 + 1e-12)):
        raise OutOfRangeError(f"The lattice fit covers T from {T_MIN_GEV:.3f} to {T_MAX_GEV} GeV.")
    u = 1 / t_gev
    if order == 0:
        return _BASIS(u)
    first = u[..., None] * _BASIS(u, 1)
    return -first if order == 1 else first + u[..., None] ** 2 * _BASIS(u, 2)


def design(quantity: str, t_gev: Array) -> Array:
    """Return the matrix that takes the flattened coefficients to a quantity that is linear in them."""
    if quantity in _FROM_PRESSURE:
        orders = np.array([basis(t_gev, order) for order in range(3)])
        return np.kron(weights(""), np.tensordot(_FROM_PRESSURE[quantity], orders, 1))
    return np.kron(weights(quantity), basis(t_gev))


@dataclass(frozen=True)
class Curves:
    """One smooth, isospin-symmetric set of curves."""

    coefficients: Array  # SHAPE

    def __call__(self, quantity: str, t_gev: Array) -> Array:
        """Return a dimensionless quantity, named as in `Measurement`."""
        if quantity in RATIOS:
            factor, numerator, denominator = RATIOS[quantity]
            return factor * self(numerator, t_gev) / self(denominator, t_gev)
        return design(quantity, t_gev) @ self.coefficients.ravel()

    def combination(self, flavour_weights: Array, t_gev: Array, order: int = 0) -> Array:
        """Return a weighted sum of the independent functions, or its derivative in ln T."""
        return (basis(t_gev, order) @ self.coefficients.T * flavour_weights).sum(axis=-1)


@dataclass(frozen=True)
class LatticeFit:
    """The central curves, and pairs of smooth one-sigma shifts that are independent of each other."""

    coefficients: Array  # SHAPE
    shifts: Array  # (groups of data, 2, *SHAPE)

    @property
    def central(self) -> Curves:
        return Curves(self.coefficients)

    def error(self, quantity: str, t_gev: Array) -> Array:
        central = self.central(quantity, t_gev)
        shifted = [
            Curves(self.coefficients + s)(quantity, t_gev) for s in self.shifts.reshape(-1, *SHAPE)
        ]
        return np.linalg.norm(np.array(shifted) - central, axis=0)

    def member(self, index: int, *, count: int, seed: int) -> Curves:
        """Return the central curves (index 0), or one of `count` sets that span the errors.

        The members sit at even angles on the circle of each pair of shifts. From three members on, their
        mean is the central curve and their rms distance from it is that pair's error, at every T.
        """
        if index == 0:
            return self.central
        rng = np.random.default_rng(seed)
        places = np.array([rng.permutation(count)[index - 1] + rng.random() for _ in self.shifts])
        angles = 2 * np.pi * places / count
        amplitudes = np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)])
        return Curves(self.coefficients + np.tensordot(amplitudes, self.shifts, 2))
