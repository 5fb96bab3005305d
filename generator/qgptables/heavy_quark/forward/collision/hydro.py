"""Boost-invariant ideal hydrodynamics at zero density, on one quadrant of the transverse plane.

The scheme is that of Kurganov and Tadmor, with Heun's time step. A state is the array of
(ln e, u_x, u_y) on the grid, with e in GeV fm^-3.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array

_VACUUM_GEV_FM3 = 1e-8  # a floor, so that ln e exists
_LEAST_ENTROPY_PER_FM3 = 1e-30
_LEAST_MOMENTUM = 1e-300  # gives matter at rest a direction
_MAX_SPEED = 0.999
_MAX_SOUND_SPEED = 3**-0.5
_RECOVERY_ITERATIONS = 3


@dataclass(frozen=True)
class Fluid:
    """An equation of state, as rows of rising e. Past them p/e and T^4/e are constant."""

    energy_gev_fm3: Array
    pressure_gev_fm3: Array
    t_gev: Array

    def stiffness(self, log_energy: Array) -> Array:
        """Return p/e."""
        ratios = self.pressure_gev_fm3 / self.energy_gev_fm3
        return np.interp(log_energy, np.log(self.energy_gev_fm3), ratios)

    def temperature(self, log_energy: Array) -> Array:
        """Return T in GeV."""
        ratios = self.t_gev / self.energy_gev_fm3**0.25
        return np.exp(log_energy / 4) * np.interp(log_energy, np.log(self.energy_gev_fm3), ratios)

    def entropy_at(self, t_gev: float) -> float:
        """Return s in fm^-3."""
        log_entropy = np.interp(np.log(t_gev), np.log(self.t_gev), np.log(self._entropy_per_fm3))
        return float(np.exp(log_entropy))

    def energy_at(self, entropy_per_fm3: Array) -> Array:
        """Return e in GeV fm^-3."""
        ratios = self.energy_gev_fm3 / self._entropy_per_fm3 ** (4 / 3)
        log_entropy = np.log(entropy_per_fm3 + _LEAST_ENTROPY_PER_FM3)
        ratio = np.interp(log_entropy, np.log(self._entropy_per_fm3), ratios)
        return entropy_per_fm3 ** (4 / 3) * ratio

    @property
    def _entropy_per_fm3(self) -> Array:
        return (self.energy_gev_fm3 + self.pressure_gev_fm3) / self.t_gev


class Scheme(NamedTuple):
    dx_fm: float
    dt_fm: float
    limiter: float  # of the slopes: 1 is minmod, and 2 the least diffusive


class _Currents(NamedTuple):
    density: Array  # T^(tau nu)
    flux: Array  # along one axis
    signal_speed: Array  # a bound, along that axis


def evolve(
    fluid: Fluid,
    energy_gev_fm3: Array,
    scheme: Scheme,
    *,
    tau_fm: float,
    flow: Array | None = None,
) -> Iterator[Array]:
    """Yield T in GeV at tau, tau + dt, and so on.

    Cells are centred at (i + 1/2) dx. `flow` is the initial (u_x, u_y), and zero if left out.
    """
    if flow is None:
        flow = np.zeros((2, *energy_gev_fm3.shape))
    state = np.stack([np.log(energy_gev_fm3 + _VACUUM_GEV_FM3), *flow])
    conserved = tau_fm * _currents(fluid, state, axis=0).density
    while True:
        yield fluid.temperature(state[0])
        trial = conserved + scheme.dt_fm * _rate(fluid, state, tau_fm, scheme)
        tau_fm += scheme.dt_fm
        state = _recover(fluid, trial / tau_fm, guess=state)
        conserved = (conserved + trial + scheme.dt_fm * _rate(fluid, state, tau_fm, scheme)) / 2
        state = _recover(fluid, conserved / tau_fm, guess=state)


def _currents(fluid: Fluid, state: Array, axis: int) -> _Currents:
    log_energy, u_x, u_y = state
    energy = np.exp(log_energy)
    pressure = energy * fluid.stiffness(log_energy)
    u_tau = np.sqrt(1 + u_x**2 + u_y**2)
    u = np.stack([u_tau, u_x, u_y])
    along = 1 + axis

    density = (energy + pressure) * u_tau * u
    density[0] -= pressure
    flux = (energy + pressure) * u[along] * u
    flux[along] += pressure
    speed = np.abs(u[along] / u_tau)
    return _Currents(density, flux, (speed + _MAX_SOUND_SPEED) / (1 + speed * _MAX_SOUND_SPEED))


def _rate(fluid: Fluid, state: Array, tau_fm: float, scheme: Scheme) -> Array:
    """Return the derivative in tau of tau T^(tau nu)."""
    rate = np.zeros_like(state)
    rate[0] = -np.exp(state[0]) * fluid.stiffness(state[0])  # the work of longitudinal expansion
    for axis in range(2):
        cells = _with_ghost_cells(state.swapaxes(1, 1 + axis), axis)
        centres = cells[:, 1:-1]
        half_step = _limited_slopes(cells, scheme.limiter) / 2
        left = _currents(fluid, (centres + half_step)[:, :-1], axis)
        right = _currents(fluid, (centres - half_step)[:, 1:], axis)
        signal_speed = np.maximum(left.signal_speed, right.signal_speed)
        flux = (left.flux + right.flux - signal_speed * (right.density - left.density)) / 2
        rate -= tau_fm / scheme.dx_fm * np.diff(flux, axis=1).swapaxes(1, 1 + axis)
    return rate


def _with_ghost_cells(cells: Array, axis: int) -> Array:
    """Add two cells at each end: a mirror at the plane of symmetry, and outflow at the edge."""
    mirror = cells[:, 1::-1].copy()
    mirror[1 + axis] *= -1
    edge = cells[:, -1:]
    return np.concatenate([mirror, cells, edge, edge], axis=1)


def _limited_slopes(cells: Array, limiter: float) -> Array:
    """Return the generalised minmod of the changes from cell to cell."""
    steps = np.diff(cells, axis=1)
    back = steps[:, :-1]
    ahead = steps[:, 1:]
    one_sided = limiter * np.minimum(np.abs(back), np.abs(ahead))
    size = np.minimum(one_sided, np.abs(back + ahead) / 2)
    is_monotonic = back * ahead > 0
    return np.where(is_monotonic, np.copysign(size, ahead), 0)


def _recover(fluid: Fluid, density: Array, guess: Array) -> Array:
    """Return the state of this T^(tau nu). At a given p/e, which varies slowly, it is closed."""
    total_energy = np.maximum(density[0], _VACUUM_GEV_FM3)
    momentum = np.hypot(density[1], density[2]) + _LEAST_MOMENTUM
    ratio = np.minimum(momentum / total_energy, _MAX_SPEED)
    log_energy = guess[0]
    for _ in range(_RECOVERY_ITERATIONS):
        stiffness = fluid.stiffness(log_energy)
        root = np.sqrt((1 + stiffness) ** 2 - 4 * stiffness * ratio**2)
        speed = 2 * ratio / (1 + stiffness + root)
        log_energy = np.log(total_energy * (1 - ratio * speed))
    flow = density[1:] / momentum * speed / np.sqrt(1 - speed**2)
    return np.stack([log_energy, *flow])
