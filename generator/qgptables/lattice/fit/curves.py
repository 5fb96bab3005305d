"""The pressure and the susceptibilities at zero chemical potential, as functions of T."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.flavour import PRESSURE, weights


class Ratio(NamedTuple):
    factor: float
    numerator: str
    denominator: str


RATIOS = {
    "cs2": Ratio(1.0, "entropy", "heat_capacity"),
    "c_bs": Ratio(-3.0, "BS", "SS"),
}
# Thermodynamics over powers of T, as combinations of P = p/T^4, dP/dlnT and d2P/dlnT2.
_FROM_PRESSURE = {
    PRESSURE: (1, 0, 0),
    "trace": (0, 1, 0),
    "entropy": (4, 1, 0),
    "energy": (3, 1, 0),
    "heat_capacity": (12, 7, 1),
}


def design(basis: Basis, quantity: str, t_gev: Array) -> Array:
    """Return the matrix that takes the flattened coefficients to a quantity that is no ratio."""
    if quantity in _FROM_PRESSURE:
        return np.kron(weights(PRESSURE), _thermodynamic_design(basis, quantity, t_gev))
    return np.kron(weights(quantity), basis.at(t_gev))


def _thermodynamic_design(basis: Basis, quantity: str, t_gev: Array) -> Array:
    factors = _FROM_PRESSURE[quantity]
    derivatives = np.array([basis.at(t_gev, order) for order in range(len(factors))])
    return np.tensordot(factors, derivatives, 1)


@dataclass(frozen=True)
class PressureCurve:
    """p/T^4 alone, for those who need no susceptibility."""

    basis: Basis
    coefficients: Array

    def __call__(self, quantity: str, t_gev: Array) -> Array:
        """Return the pressure, trace, entropy, energy or heat capacity, over its power of T."""
        return _thermodynamic_design(self.basis, quantity, t_gev) @ self.coefficients


@dataclass(frozen=True)
class Curves:
    """One smooth, isospin-symmetric set of curves."""

    basis: Basis
    coefficients: Array  # (independent functions, basis functions)

    def __call__(self, quantity: str, t_gev: Array) -> Array:
        """Return a dimensionless quantity, named as in `Measurement`."""
        if quantity in RATIOS:
            factor, numerator, denominator = RATIOS[quantity]
            return factor * self(numerator, t_gev) / self(denominator, t_gev)
        return design(self.basis, quantity, t_gev) @ self.coefficients.ravel()

    def combination(self, flavour_weights: Array, t_gev: Array, order: int = 0) -> Array:
        """Return a weighted sum of the independent functions, or its derivative in ln T."""
        functions = self.basis.at(t_gev, order) @ self.coefficients.T
        return (functions * flavour_weights).sum(axis=-1)

    def shifted(self, shift: Array) -> "Curves":
        return Curves(self.basis, self.coefficients + shift)


@dataclass(frozen=True)
class LatticeFit:
    """The central curves, and independent pairs of smooth one-sigma shifts."""

    central: Curves
    groups: tuple[str, ...]  # of data; each has one pair of shifts
    shifts: Array  # (groups, 2, independent functions, basis functions)

    def error(self, quantity: str, t_gev: Array) -> Array:
        """Return one standard deviation of a quantity."""
        shifted = [self.central.shifted(shift) for pair in self.shifts for shift in pair]
        changes = [curves(quantity, t_gev) - self.central(quantity, t_gev) for curves in shifted]
        return np.linalg.norm(changes, axis=0)

    def member(self, index: int, *, count: int, seed: int) -> Curves:
        """Return the central curves (index 0), or one of `count` sets that span the errors.

        The members sit at even angles on the circle of each pair of shifts. From three members on,
        their mean is the central curve, and their rms distance from it is that pair's error.
        """
        if index == 0:
            return self.central
        rng = np.random.default_rng(seed)
        places = np.array([rng.permutation(count)[index - 1] + rng.random() for _ in self.groups])
        angles = 2 * np.pi * places / count
        amplitudes = np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)])
        return self.central.shifted(np.tensordot(amplitudes, self.shifts, 2))
