"""A cell's thermodynamics, from a spline through the nodes of some axes.

What is interpolated is free of the main growth with e: T^2/e^(1/2), the three mu over e^(1/4), p/e
and cs2. These are the *shapes*. T^2 falls to zero in a straight line as the charge rises, and T
would do so with an infinite slope.
"""

from typing import NamedTuple

import numpy as np

from qgptables.cells.axes import LEAST_ENERGY, Axes, charges_per_energy
from qgptables.cells.spline import Spline
from qgptables.core.arrays import Array

T_SQUARED, MU, PRESSURE, CS2 = 0, slice(1, 4), 4, 5  # the columns of the shapes
POSITIVE = [T_SQUARED, PRESSURE, CS2]
CONJUGATION = np.array([1, -1, -1, -1, 1, 1])  # takes those of matter to those of antimatter
LEAST_HEAT = 0.05  # T s / (e + p). The default domain's coldest, densest states have more.
_LEAST_SHAPE = 1e-6  # no table comes near these bounds, but they make the promises certain
_MOST_RATIO = 1.0


class CellState(NamedTuple):
    points: Array  # (n, 4): T, mu_B, mu_Q, mu_S in GeV
    pressure: Array  # GeV fm^-3
    entropy: Array  # fm^-3
    cs2: Array


class StateSpline:
    def __init__(self, axes: Axes, shapes: Array) -> None:
        self.axes = axes
        self._spline = Spline(shapes)

    def __call__(self, densities: Array) -> CellState:
        """Return the state of any finite cells with e >= 0."""
        return state_of(self.shapes_at(densities), densities)

    def shapes_at(self, densities: Array) -> Array:
        matter, sign = as_matter(densities)
        shapes = self._spline(self.axes.places_of(matter))
        shapes[:, MU] *= sign * densities[:, 1:].any(axis=1, keepdims=True)
        shapes[:, POSITIVE] = shapes[:, POSITIVE].clip(_LEAST_SHAPE, [np.inf, *2 * [_MOST_RATIO]])
        return shapes


def as_matter(densities: Array) -> tuple[Array, Array]:
    """Return cells with e > 0 and n_B >= 0 to look up, and the signs (n, 1) that give the own."""
    sign = np.where(densities[:, [1]] < 0, -1, 1)
    energy = densities[:, :1].clip(min=LEAST_ENERGY)
    return np.hstack([energy, sign * densities[:, 1:]]), sign


def shapes_of(points: Array, pressure: Array, cs2: Array, energy: Array) -> Array:
    scaled = points / energy[..., None] ** 0.25
    others = np.stack([pressure / energy, cs2], axis=-1)
    return np.concatenate([scaled[..., :1] ** 2, scaled[..., 1:], others], axis=-1)


def points_of(shapes: Array, energy: Array) -> Array:
    scaled = np.concatenate([np.sqrt(shapes[..., [T_SQUARED]]), shapes[..., MU]], axis=-1)
    return scaled * energy[..., None] ** 0.25


def state_of(shapes: Array, densities: Array) -> CellState:
    """s follows from Euler's relation. Where too little of it would be left, mu is scaled down."""
    energy = densities[:, 0]
    root = energy**0.25
    t_scaled = np.sqrt(shapes[:, T_SQUARED])
    enthalpy = 1 + shapes[:, PRESSURE]  # this and the next are over e
    mu_times_n = root * (shapes[:, MU] * charges_per_energy(densities)).sum(axis=1)
    share = share_of_mu(enthalpy, mu_times_n)
    return CellState(
        points=root[:, None] * np.column_stack([t_scaled, share[:, None] * shapes[:, MU]]),
        pressure=shapes[:, PRESSURE] * energy,
        entropy=(enthalpy - share * mu_times_n) * root**3 / t_scaled,
        cs2=shapes[:, CS2],
    )


def share_of_mu(enthalpy: Array, mu_times_n: Array) -> Array:
    """Return the factor on mu that leaves a cell some entropy. The arguments are e + p and mu.n."""
    most = (1 - LEAST_HEAT) * enthalpy
    return most / np.maximum(np.abs(mu_times_n), most)
