"""Thermodynamics from the pressure and its derivatives.

In a kernel, a state is a point and the jet of its pressure, in the units of `State`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper
from qgptables.core.fours import UNIT, Vector, dot, flat_copy, four_at, put_four, solve, with_t
from qgptables.core.jet import Jet
from qgptables.lattice.hadrons.gas import HadronGas

MAX_CS2 = 0.5  # a state with faster sound counts as unphysical
DENSITY_DIMENSIONS = np.array([4, 3, 3, 3])  # the powers of GeV in (e, n_B, n_Q, n_S)
POINT = jet.SIZE  # the column of a state's row in which T, mu_B, mu_Q and mu_S begin
WIDTH = POINT + 4


@dataclass(frozen=True)
class State:
    rows: Array  # (..., WIDTH)

    @classmethod
    def of(cls, points: Array, pressure_over_t4: Array, gradient: Array, hessian: Array) -> Self:
        flat_hessian = hessian.reshape(*hessian.shape[:-2], 16)
        parts = [pressure_over_t4[..., None], gradient, flat_hessian, points]
        return cls(np.concatenate(parts, axis=-1, dtype=float))

    @classmethod
    def blank(cls, count: int) -> Self:
        """Return so many states of NaN, for `put` to fill in."""
        return cls(np.full((count, WIDTH), np.nan))

    def put(self, rows: NDArray[np.intp], states: "State") -> None:
        """Overwrite some states. Properties are cached, so do this before asking for any."""
        self.rows[rows] = states.rows

    def take(self, rows: NDArray[np.intp]) -> "State":
        return State(self.rows[rows])

    @property
    def points(self) -> Array:
        """(..., 4): T, mu_B, mu_Q, mu_S in GeV."""
        return self.rows[..., POINT:]

    @property
    def t_gev(self) -> Array:
        return self.rows[..., POINT]

    @property
    def pressure_over_t4(self) -> Array:
        return self.rows[..., jet.VALUE]

    @property
    def gradient(self) -> Array:
        """(s, n_B, n_Q, n_S)/T^3."""
        return jet.parts_of(self.rows)[1]

    @property
    def hessian(self) -> Array:
        """The second derivatives of p in (T, mu_B, mu_Q, mu_S), over T^2."""
        return jet.parts_of(self.rows)[2]

    @property
    def pressure_gev4(self) -> Array:
        return self.pressure_over_t4 * self.t_gev**4

    @property
    def entropy_over_t3(self) -> Array:
        return self.gradient[..., 0]

    @property
    def baryons_over_t3(self) -> Array:
        return self.gradient[..., 1]

    @property
    def energy_over_t4(self) -> Array:
        return self._derived.energy_over_t4

    @property
    def trace_over_t4(self) -> Array:
        return self.energy_over_t4 - 3 * self.pressure_over_t4

    @cached_property
    def densities(self) -> Array:
        """(e, n_B, n_Q, n_S), in GeV^4 and GeV^3."""
        t_gev = self.points[..., :1]
        energy_over_t3 = self.energy_over_t4[..., None] * t_gev
        return np.concatenate([energy_over_t3, self.gradient[..., 1:]], axis=-1) * t_gev**3

    @property
    def cs2(self) -> Array:
        return self._derived.cs2

    @property
    def heat_capacity_over_t3(self) -> Array:
        return self._derived.heat_capacity_over_t3

    @property
    def c_bs(self) -> Array:
        return self._derived.c_bs

    @property
    def is_physical(self) -> NDArray[np.bool_]:
        return self._derived.is_physical == 1

    def step_to(self, missing: Array) -> Array:
        """Return the change of (T, mu)/T that adds these small `densities`."""
        sides = flat_copy(missing)
        return _steps(self._flat, sides).reshape(missing.shape)

    @property
    def _flat(self) -> Array:
        return np.ascontiguousarray(self.rows).reshape(-1, WIDTH)

    @cached_property
    def _derived(self) -> "Derived":
        shape = self.rows.shape[:-1]
        return Derived._make(row.reshape(shape) for row in _derive_each(self._flat))


class Derived(NamedTuple):
    energy_over_t4: Array
    cs2: Array
    heat_capacity_over_t3: Array
    c_bs: Array
    is_physical: Array  # 1 or 0


_DERIVED = len(Derived._fields)


def gas_state(gas: HadronGas, points: Array) -> State:
    return State.of(points, *gas.derivatives(points))


def is_positive_definite(hessian: Array) -> NDArray[np.bool_]:
    jets = np.zeros((hessian.size // 16, jet.SIZE))
    jets[:, jet.HESSIAN :] = hessian.reshape(-1, 16)
    return _are_convex(jets).reshape(hessian.shape[:-2])


@helper
def state_at(rows: Array, n: int) -> tuple[Vector, Jet]:
    return four_at(rows, n, POINT), jet.jet_at(rows, n)


@helper
def put_state(rows: Array, n: int, point: Vector, pressure: Jet) -> None:
    put_four(rows, n, POINT, point)
    jet.put_jet(rows, n, pressure)


@helper
def energy_over_t4(point: Vector, pressure: Jet) -> float:
    """By Euler's relation, e = T s + mu.n - p: arXiv:2604.22352, Eq. (13)."""
    return dot(point, pressure.gradient) / point.t - pressure.value


@helper
def derive(point: Vector, pressure: Jet) -> tuple[float, float, float, float, float]:
    """Return the fields of `Derived`.

    The squared speed of sound at fixed n_X/s is g H^-1 g / (e + p), and C_V/T^3 at fixed densities
    is 1 / (H^-1)_TT. C_BS is -3 chi_BS / chi_SS: arXiv:2604.22352, Eq. (1). A state is physical if
    it is finite and stable, with p, s, e > 0 and 0 < cs2 < `MAX_CS2`.
    """
    p, gradient, hessian = pressure
    energy = energy_over_t4(point, pressure)
    response, is_stable = solve(hessian, gradient)
    cs2 = dot(response, gradient) / (energy + p)
    heat_capacity = 1 / solve(hessian, UNIT.t)[0].t
    is_positive = (p > 0) & (gradient.t > 0) & (energy > 0)
    is_physical = is_stable & is_positive & (cs2 > 0) & (cs2 < MAX_CS2)
    return energy, cs2, heat_capacity, -3 * hessian.b.s / hessian.s.s, 1.0 * is_physical


@helper
def densities_of(point: Vector, pressure: Jet) -> Vector:
    """Return (e, n_B, n_Q, n_S), in GeV^4 and GeV^3."""
    t = point.t
    return with_t(energy_over_t4(point, pressure) * t, pressure.gradient) * (t * t * t)


@helper
def step_to(point: Vector, pressure: Jet, missing: Vector) -> Vector:
    """Return the change of (T, mu)/T that adds these small densities."""
    t = point.t
    heat = missing.t - dot(with_t(0.0, point), missing)  # T ds = de - mu.dn
    return solve(pressure.hessian, with_t(heat / t, missing) / (t * t * t))[0]


@compiled
def _derive_each(rows: Array) -> Array:
    columns = np.empty((_DERIVED, len(rows)))
    for n in range(len(rows)):
        values = derive(*state_at(rows, n))
        for i in range(_DERIVED):
            columns[i, n] = values[i]
    return columns


@compiled
def _steps(rows: Array, missing: Array) -> Array:
    for n in range(len(rows)):
        point, pressure = state_at(rows, n)
        put_four(missing, n, 0, step_to(point, pressure, four_at(missing, n, 0)))
    return missing


@compiled
def _are_convex(jets: Array) -> NDArray[np.bool_]:
    found = np.empty(len(jets), dtype=np.bool_)
    for n in range(len(jets)):
        found[n] = solve(jet.jet_at(jets, n).hessian, UNIT.t)[1]
    return found
