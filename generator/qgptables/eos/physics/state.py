"""Thermodynamics from the pressure and its derivatives."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.linear import have_positive_pivots, solve_each
from qgptables.lattice.hadrons.gas import HadronGas

MAX_CS2 = 0.5  # a state with faster sound counts as unphysical
DENSITY_DIMENSIONS = np.array([4, 3, 3, 3])  # the powers of GeV in (e, n_B, n_Q, n_S)


@dataclass(frozen=True)
class State:
    points: Array  # (..., 4): T, mu_B, mu_Q, mu_S in GeV
    pressure_over_t4: Array
    gradient: Array  # (s, n_B, n_Q, n_S)/T^3
    hessian: Array  # second derivatives of p in (T, mu_B, mu_Q, mu_S), over T^2

    @classmethod
    def blank(cls, count: int) -> Self:
        """Return so many states of NaN, for `put` to fill in."""
        return cls(*(np.full((count, *shape), np.nan) for shape in [(4,), (), (4,), (4, 4)]))

    def put(self, rows: NDArray[np.intp] | slice, states: "State") -> None:
        """Overwrite some states. Properties are cached, so do this before asking for any."""
        for field in fields(self):
            getattr(self, field.name)[rows] = getattr(states, field.name)

    def take(self, rows: NDArray[np.intp]) -> "State":
        return State(*(getattr(self, field.name)[rows] for field in fields(self)))

    def reshaped(self, shape: tuple[int, ...]) -> "State":
        """Return a flat array of states in another shape."""
        arrays = (getattr(self, field.name) for field in fields(self))
        return State(*(array.reshape((*shape, *array.shape[1:])) for array in arrays))

    @property
    def t_gev(self) -> Array:
        return self.points[..., 0]

    @property
    def pressure_gev4(self) -> Array:
        return self.pressure_over_t4 * self.t_gev**4

    @property
    def entropy_over_t3(self) -> Array:
        return self.gradient[..., 0]

    @property
    def baryons_over_t3(self) -> Array:
        return self.gradient[..., 1]

    @cached_property
    def energy_over_t4(self) -> Array:
        """By Euler's relation, e = T s + mu.n - p: arXiv:2604.22352, Eq. (13)."""
        return (self.points * self.gradient).sum(axis=-1) / self.t_gev - self.pressure_over_t4

    @property
    def trace_over_t4(self) -> Array:
        return self.energy_over_t4 - 3 * self.pressure_over_t4

    @cached_property
    def densities(self) -> Array:
        """(e, n_B, n_Q, n_S), in GeV^4 and GeV^3."""
        t_gev = self.points[..., :1]
        energy_over_t3 = self.energy_over_t4[..., None] * t_gev
        return np.concatenate([energy_over_t3, self.gradient[..., 1:]], axis=-1) * t_gev**3

    @cached_property
    def cs2(self) -> Array:
        """The squared speed of sound at fixed n_X/s: g H^-1 g / (e + p)."""
        enthalpy_over_t4 = self.energy_over_t4 + self.pressure_over_t4
        return (self._response_to(self.gradient) * self.gradient).sum(axis=-1) / enthalpy_over_t4

    @property
    def heat_capacity_over_t3(self) -> Array:
        """C_V/T^3 at fixed densities: 1 / (H^-1)_TT."""
        return 1 / self._response_to(np.array([1, 0, 0, 0]))[..., 0]

    @property
    def c_bs(self) -> Array:
        """-3 chi_BS / chi_SS: arXiv:2604.22352, Eq. (1)."""
        return -3 * self.hessian[..., 1, 3] / self.hessian[..., 3, 3]

    @cached_property
    def is_physical(self) -> NDArray[np.bool_]:
        """Whether the state is finite and stable, with p, s, e > 0 and 0 < cs2 < `MAX_CS2`."""
        is_positive = (
            (self.pressure_over_t4 > 0) & (self.entropy_over_t3 > 0) & (self.energy_over_t4 > 0)
        )
        has_sound = (self.cs2 > 0) & (self.cs2 < MAX_CS2)
        return is_positive & has_sound & is_positive_definite(self.hessian)

    def step_to(self, missing: Array) -> Array:
        """Return the change of (T, mu)/T that adds these small `densities`."""
        return self._response_to(self.gradient_change(missing))

    def gradient_change(self, missing: Array) -> Array:
        """Return the change of the gradient that these small `densities` make."""
        t_gev = self.points[..., :1]
        mu_over_t = self.points[..., 1:] / t_gev
        change = missing / t_gev**DENSITY_DIMENSIONS
        change[..., 0] -= (mu_over_t * change[..., 1:]).sum(axis=-1)  # T ds = de - mu.dn
        return change

    def _response_to(self, change: Array) -> Array:
        """Return the change of (T, mu)/T that makes this small change of the gradient."""
        matrices = np.ascontiguousarray(self.hessian).reshape(-1, 4, 4)
        sides = np.broadcast_to(change, self.gradient.shape).reshape(-1, 4).astype(float)
        return solve_each(matrices, sides).reshape(self.gradient.shape)


def gas_state(gas: HadronGas, points: Array) -> State:
    return State(points, *gas.derivatives(points))


def is_positive_definite(hessian: Array) -> NDArray[np.bool_]:
    matrices = np.ascontiguousarray(hessian, dtype=float).reshape(-1, 4, 4)
    return have_positive_pivots(matrices).reshape(hessian.shape[:-2])
