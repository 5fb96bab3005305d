"""Boost-invariant ideal hydrodynamics at zero density, on one quadrant of the transverse plane.

The scheme is that of Kurganov and Tadmor, with limited slopes of (ln e, u_x, u_y) and Heun's time step.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qgptables.core.arrays import Array

_VACUUM_GEV_FM3 = 1e-8
_MAX_SPEED = 0.999
_SOUND_BOUND = 3**-0.5
_LIMITER = 1.8


@dataclass(frozen=True)
class Fluid:
    """An equation of state, as rows of rising e. Past them p/e is constant and T goes as e^(1/4)."""

    energy: Array  # GeV fm^-3
    pressure: Array
    t_gev: Array

    def stiffness(self, log_energy: Array) -> Array:
        return np.interp(log_energy, np.log(self.energy), self.pressure / self.energy)

    def temperature(self, log_energy: Array) -> Array:
        return np.exp(log_energy / 4) * np.interp(
            log_energy, np.log(self.energy), self.t_gev / self.energy**0.25
        )

    def entropy_at(self, t_gev: float) -> float:
        return float(np.exp(np.interp(np.log(t_gev), np.log(self.t_gev), np.log(self._entropy))))

    def energy_at(self, entropy: Array) -> Array:
        return entropy ** (4 / 3) * np.interp(
            np.log(entropy + 1e-30), np.log(self._entropy), self.energy / self._entropy ** (4 / 3)
        )

    @property
    def _entropy(self) -> Array:
        return (self.energy + self.pressure) / self.t_gev


def evolve(
    fluid: Fluid,
    energy: Array,
    *,
    tau_fm: float,
    dx_fm: float,
    dt_fm: float,
    flow: Array | None = None,
) -> Iterator[Array]:
    """Yield T at tau, tau + dt, and so on. Cells are centred at (i + 1/2) dx, and `flow` is (u_x, u_y)."""
    state = np.stack(
        [
            np.log(energy + _VACUUM_GEV_FM3),
            *(np.zeros((2, *energy.shape)) if flow is None else flow),
        ]
    )
    conserved = tau_fm * _tensor(fluid, state, 0)[0]
    while True:
        yield fluid.temperature(state[0])
        trial = conserved + dt_fm * _rate(fluid, state, tau_fm, dx_fm)
        tau_fm += dt_fm
        state = _recover(fluid, trial / tau_fm, state)
        conserved = (conserved + trial + dt_fm * _rate(fluid, state, tau_fm, dx_fm)) / 2
        state = _recover(fluid, conserved / tau_fm, state)


def _tensor(fluid: Fluid, state: Array, axis: int) -> tuple[Array, Array, Array]:
    """Return T^(tau nu), its flux along an axis, and a bound on the speed of signals along it."""
    energy = np.exp(state[0])
    pressure = energy * fluid.stiffness(state[0])
    u = np.stack([np.sqrt(1 + state[1] ** 2 + state[2] ** 2), state[1], state[2]])
    density, flux = (energy + pressure) * u[0] * u, (energy + pressure) * u[1 + axis] * u
    density[0] -= pressure
    flux[1 + axis] += pressure
    speed = np.abs(u[1 + axis] / u[0])
    return density, flux, (speed + _SOUND_BOUND) / (1 + speed * _SOUND_BOUND)


def _rate(fluid: Fluid, state: Array, tau_fm: float, dx_fm: float) -> Array:
    rate = np.zeros_like(state)
    rate[0] = -np.exp(state[0]) * fluid.stiffness(
        state[0]
    )  # the work of the longitudinal expansion
    for axis in range(2):
        cells = state.swapaxes(1, 1 + axis)
        mirror = cells[:, 1::-1].copy()
        mirror[1 + axis] *= -1
        cells = np.concatenate([mirror, cells, cells[:, -1:], cells[:, -1:]], axis=1)
        steps = np.diff(cells, axis=1)
        back, ahead = steps[:, :-1], steps[:, 1:]
        size = np.minimum(
            _LIMITER * np.minimum(np.abs(back), np.abs(ahead)), np.abs(back + ahead) / 2
        )
        half_slope = (back * ahead > 0) * np.copysign(size, ahead) / 2
        left = _tensor(fluid, (cells[:, 1:-1] + half_slope)[:, :-1], axis)
        right = _tensor(fluid, (cells[:, 1:-1] - half_slope)[:, 1:], axis)
        flux = (left[1] + right[1] - np.maximum(left[2], right[2]) * (right[0] - left[0])) / 2
        rate -= tau_fm / dx_fm * np.diff(flux, axis=1).swapaxes(1, 1 + axis)
    return rate


def _recover(fluid: Fluid, density: Array, guess: Array) -> Array:
    """Return (ln e, u_x, u_y). At a given p/e the speed has a closed form, and p/e varies slowly."""
    total = np.maximum(density[0], _VACUUM_GEV_FM3)
    momentum = np.hypot(density[1], density[2]) + 1e-300
    ratio, log_energy = np.minimum(momentum / total, _MAX_SPEED), guess[0]
    for _ in range(3):
        stiffness = fluid.stiffness(log_energy)
        speed = (
            2 * ratio / (1 + stiffness + np.sqrt((1 + stiffness) ** 2 - 4 * stiffness * ratio**2))
        )
        log_energy = np.log(total * (1 - ratio * speed))
    return np.stack([log_energy, *(density[1:] / momentum * speed / np.sqrt(1 - speed**2))])
