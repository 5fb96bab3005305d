"""Thermodynamics from the pressure and its derivatives. All is in units of T, unless said otherwise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array

MAX_CS2 = 0.5


@dataclass(frozen=True)
class State:
    points: Array  # (..., 4): T, mu_B, mu_Q, mu_S in GeV
    pressure: Array  # p/T^4
    gradient: Array  # (s, n_B, n_Q, n_S)/T^3
    hessian: Array  # second derivatives of p in (T, mu_B, mu_Q, mu_S), over T^2

    @cached_property
    def energy(self) -> Array:
        """e/T^4, by Euler's relation: arXiv:2604.22352, Eq. (13)."""
        return (self.points * self.gradient).sum(axis=-1) / self.points[..., 0] - self.pressure

    @cached_property
    def densities(self) -> Array:
        """(e, n_B, n_Q, n_S) in powers of GeV."""
        t_gev = self.points[..., :1]
        return (
            np.concatenate([self.energy[..., None] * t_gev, self.gradient[..., 1:]], axis=-1)
            * t_gev**3
        )

    @property
    def trace(self) -> Array:
        return self.energy - 3 * self.pressure

    @property
    def cs2(self) -> Array:
        """The squared speed of sound at fixed n_X/s: g H^-1 g / (e + p)."""
        return (self._response_to(self.gradient) * self.gradient).sum(axis=-1) / (
            self.energy + self.pressure
        )

    @property
    def heat_capacity(self) -> Array:
        """C_V/T^3 at fixed densities: 1 / (H^-1)_TT."""
        return 1 / self._inverse_hessian[..., 0, 0]

    @property
    def c_bs(self) -> Array:
        """arXiv:2604.22352, Eq. (1)."""
        return -3 * self.hessian[..., 1, 3] / self.hessian[..., 3, 3]

    @cached_property
    def physical(self) -> NDArray[np.bool_]:
        """Whether the state is finite, stable, and has 0 < cs2 < 0.5."""
        positive = (self.pressure > 0) & (self.gradient[..., 0] > 0) & (self.energy > 0)
        return positive & positive_definite(self.hessian) & (self.cs2 > 0) & (self.cs2 < MAX_CS2)

    @cached_property
    def _inverse_hessian(self) -> Array:
        unit, scale = _unit_diagonal(self.hessian)
        return np.linalg.inv(unit) / scale

    def step_to(self, missing: Array) -> Array:
        """Return the change of (T, mu)/T that adds these small `densities`."""
        t_gev = self.points[..., :1]
        change = missing / t_gev ** np.array([4, 3, 3, 3])
        change[..., 0] -= (self.points[..., 1:] / t_gev * change[..., 1:]).sum(
            axis=-1
        )  # T ds = de - mu.dn
        return self._response_to(change)

    def _response_to(self, change: Array) -> Array:
        """Return the change of (T, mu)/T that makes this small change of the gradient."""
        return (self._inverse_hessian * change[..., None, :]).sum(axis=-1)


def positive_definite(hessian: Array) -> NDArray[np.bool_]:
    return np.linalg.eigvalsh(_unit_diagonal(hessian)[0])[..., 0] > 0


def _unit_diagonal(hessian: Array) -> tuple[Array, Array]:
    """Rescale, since at low T the diagonal spans twelve decades. A matrix that is not finite becomes -1."""
    root = np.sqrt(np.abs(np.diagonal(hessian, axis1=-2, axis2=-1)))
    scale = root[..., :, None] * root[..., None, :]
    usable = (np.isfinite(hessian) & (scale > 0)).all(axis=(-2, -1), keepdims=True)
    scale = np.where(usable, scale, 1.0)
    return np.where(usable, hessian / scale, -np.eye(4)), scale
