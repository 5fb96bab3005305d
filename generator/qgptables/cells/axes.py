"""Coordinates in which heavy-ion matter is smooth, and whose nodes lie one apart."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array

OVERLAP = 2  # nodes of x_b below zero, which keep the spline's slope true at n_B = 0
LEAST_ENERGY = 1e-200  # what is divided by e takes this for less
_HUGE = 1e18  # larger ratios are held at this, which keeps every sum and product finite
_NEUTRAL = 1e-6  # other charges up to this share of n_B are rounding, and count as none
_NEWTON_STEPS = 30


class EnergyAxis(NamedTuple):
    """x_e = weight asinh(ln(e/centre)/width).

    Its nodes are half-integers. That puts a knot of the spline on the centre, where a matched
    model's cs2 changes its curvature at once.
    """

    centre_gev_fm3: float
    width: float
    weight: float

    def at(self, energy: Array) -> Array:
        return self.weight * np.arcsinh(
            (np.log(energy) - math.log(self.centre_gev_fm3)) / self.width
        )

    def energy_at(self, x: Array) -> Array:
        return self.centre_gev_fm3 * np.exp(self.width * np.sinh(x / self.weight))

    def slope_at(self, x: Array) -> Array:
        """Return dx_e / d ln e."""
        return self.weight / (self.width * np.cosh(x / self.weight))


class ChargeAxis(NamedTuple):
    """x = log_weight asinh(y/knee) + (cold_weight + hot_weight e^(1/4)) y, with y = n/e.

    In cold matter mu grows as the logarithm of n, and the rest mass limits n/e. In hot matter all
    depends on n/e^(3/4).
    """

    log_weight: float
    knee_per_gev: float
    cold_weight: float
    hot_weight: float

    def at(self, y: Array, energy: Array) -> Array:
        arcsine = np.arcsinh((y / self.knee_per_gev).clip(-_HUGE, _HUGE))
        return self.log_weight * arcsine + self._weight(energy) * y

    def y_at(self, x: Array, energy: Array) -> Array:
        y = np.zeros(np.broadcast_shapes(x.shape, energy.shape))
        for _ in range(_NEWTON_STEPS):  # x is concave in |y|, so none overshoots
            y += (x - self.at(y, energy)) / self._slope(y, energy)
        return y

    def drift_at(self, y: Array, energy: Array) -> Array:
        """Return dx / d ln e at fixed n."""
        return y * (self.hot_weight * energy**0.25 / 4 - self._slope(y, energy))

    def finer(self, factor: float) -> Self:
        return self._replace(
            log_weight=factor * self.log_weight,
            cold_weight=factor * self.cold_weight,
            hot_weight=factor * self.hot_weight,
        )

    def _weight(self, energy: Array) -> Array:
        return self.cold_weight + self.hot_weight * energy**0.25

    def _slope(self, y: Array, energy: Array) -> Array:
        return self.log_weight / np.hypot(y, self.knee_per_gev) + self._weight(energy)


@dataclass(frozen=True)
class Axes:
    """The charges are n_B, n_Q - charge_per_baryon n_B, and n_S. So the last two measure the way
    from neutral matter. A cell with n_B < 0 is looked up as its antimatter."""

    energy: EnergyAxis
    charges: tuple[ChargeAxis, ...]
    charge_per_baryon: float
    nodes: tuple[Array, ...]  # of x_e, x_b, x_q and x_s

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.nodes))

    @property
    def uncharged(self) -> tuple[slice, int, int, int]:
        """The index of the nodes that have no charge."""
        b, q, s = (round(-x[0]) for x in self.nodes[1:])
        return slice(None), b, q, s

    @cached_property
    def energies(self) -> Array:
        return self.energy.energy_at(self.nodes[0])

    @cached_property
    def node_charges(self) -> list[Array]:
        """The y of each axis of charge: (x_e, its own x)."""
        pairs = zip(self.charges, self.nodes[1:], strict=True)
        return [axis.y_at(x, self.energies[:, None]) for axis, x in pairs]

    def densities_at(self, indices: NDArray[np.intp]) -> Array:
        """Return those of the nodes with these indices (n, 4)."""
        row, *others = indices.T
        b, q, s = (y[row, i] for y, i in zip(self.node_charges, others, strict=True))
        per_energy = np.column_stack([np.ones(len(row)), b, q + self.charge_per_baryon * b, s])
        return self.energies[row, None] * per_energy

    def places_of(self, densities: Array) -> Array:
        """Return the fractional indices (n, 4) of cells with e > 0 and n_B >= 0.

        With too much charge, the three x are scaled down together until they fit. Clipping each
        alone would make p fall with e. x_e is left as it is.
        """
        energy = densities[:, 0]
        y = charges_per_energy(densities).T
        y[1] -= self.charge_per_baryon * y[0]
        y[1:, np.abs(y[1:]).sum(axis=0) <= _NEUTRAL * y[0]] = 0
        pairs = zip(self.charges, y, strict=True)
        x = np.column_stack([axis.at(each, energy) for axis, each in pairs])
        ends = [each[-1] for each in self.nodes[1:]]
        x /= (np.abs(x) / ends).max(axis=1, keepdims=True, initial=1)
        return np.column_stack([self.energy.at(energy), x]) - [each[0] for each in self.nodes]

    def most_baryons(self, energy: Array) -> Array:
        """Return the n_B at which x_b ends."""
        return energy * self.charges[0].y_at(self.nodes[1][-1:], energy)


def charges_per_energy(densities: Array) -> Array:
    """Return n/e (n, 3) of any finite cells with e >= 0."""
    with np.errstate(over="ignore"):
        return (densities[:, 1:] / densities[:, :1].clip(min=LEAST_ENERGY)).clip(-_HUGE, _HUGE)
