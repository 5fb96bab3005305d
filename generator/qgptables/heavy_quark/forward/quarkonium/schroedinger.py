"""The radial Schroedinger equation, Eq. (1), along histories of the temperature.

Both solvers return the probabilities (history, final state, initial state) among `STATES`.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator
from scipy.linalg import eigh_tridiagonal, solve_banded

from qgptables.core.arrays import Array
from qgptables.core.spec import Spec
from qgptables.core.units import from_fm
from qgptables.heavy_quark.forward.quarkonium.potential import Potential

State = Literal["1S", "1P", "2S", "2P", "3S"]
STATES: tuple[State, ...] = get_args(State)  # by rising mass

# For each angular momentum, the places in STATES of its levels, from the lowest.
PLACES = {
    wave: np.flatnonzero([state.endswith(letter) for state in STATES])
    for wave, letter in enumerate("SP")
}
LEAST_BASIS = 8
_CHECKED_HISTORIES = 32  # they start at evenly spaced temperatures
_MOST_MISS = 0.01  # of any probability in any of them
_LEAST_CHANGE_GEV = 1e-12  # keeps a step of constant T from dividing by zero


class Schroedinger(Spec):
    """The quark's mass, and how the equation is discretised."""

    quark_mass_gev: float = Field(ge=4, le=5.5)
    """The mass of the bottom quark, which is twice the reduced mass."""
    open_bottom_gev: float = Field(ge=10, le=12)
    """The mass of two B mesons, above which no state is bound."""
    step_fm: float = Field(ge=0.005, le=0.1)
    """The step of the radial grid."""
    nodes: int = Field(ge=30, le=2000)
    """The number of radial nodes. Strong screening needs a box of 6 fm."""
    basis_states: int = Field(ge=LEAST_BASIS, le=200)
    """The fast solver works among this many vacuum states."""
    table_step_gev: float = Field(ge=1e-5, le=0.01)
    """The fast solver tabulates its phases at this step of T."""
    reference_step_fm: float = Field(ge=0.001, le=0.1)
    """The time step of the Crank-Nicolson solver, rounded to divide that of the histories."""

    @model_validator(mode="after")
    def _basis_fits_the_grid(self) -> Self:
        if self.basis_states > self.nodes:
            raise ValueError("basis_states can be at most nodes")
        return self

    @property
    def radii_fm(self) -> Array:
        return self.step_fm * np.arange(1, self.nodes + 1)

    @property
    def threshold_gev(self) -> float:
        """That of two B mesons, without the quarks' rest masses."""
        return self.open_bottom_gev - 2 * self.quark_mass_gev

    @property
    def hopping_gev(self) -> float:
        """1/(2 mu dr^2), where the reduced mass mu is half the quark's."""
        return 1 / (self.quark_mass_gev * from_fm(self.step_fm) ** 2)

    def kinetic_diagonal_gev(self, wave: int) -> Array:
        centrifugal = wave * (wave + 1) * (self.step_fm / self.radii_fm) ** 2
        return self.hopping_gev * (2 + centrifugal)


class Histories(NamedTuple):
    """T at even steps of time, and linear in between."""

    t_gev: Array  # (history, time)
    step_fm: float
    start_fm: float = 0.0  # since the collision


Solver = Callable[[Schroedinger, Potential, Histories], Array]


class Levels(NamedTuple):
    energies_gev: Array
    states: Array  # (radius, level)


def vacuum_levels(spec: Schroedinger, potential: Potential, wave: int) -> Levels:
    """Return the lowest levels of the discretised vacuum Hamiltonian, without rest masses."""
    return _levels(spec, _on_grid(spec, potential), wave)


def vacuum_states(spec: Schroedinger, potential: Potential) -> Levels:
    """Return the levels that are `STATES`."""
    energies_gev = np.empty(len(STATES))
    states = np.empty((spec.nodes, len(STATES)))
    for wave, places in PLACES.items():
        levels = vacuum_levels(spec, potential, wave)
        energies_gev[places] = levels.energies_gev[: len(places)]
        states[:, places] = levels.states[:, : len(places)]
    return Levels(energies_gev, states)


def _on_grid(spec: Schroedinger, potential: Potential) -> tuple[float, ...]:
    """Return the vacuum's potential in a form that can key a cache."""
    return tuple(potential.cold(spec.radii_fm).tolist())


@lru_cache
def _levels(spec: Schroedinger, vacuum_gev: tuple[float, ...], wave: int) -> Levels:
    diagonal = spec.kinetic_diagonal_gev(wave) + vacuum_gev
    off_diagonal = np.full(spec.nodes - 1, -spec.hopping_gev)
    wanted = (0, spec.basis_states - 1)
    return Levels(*eigh_tridiagonal(diagonal, off_diagonal, select="i", select_range=wanted))


def crank_nicolson(spec: Schroedinger, potential: Potential, histories: Histories) -> Array:
    """The plain reference. It follows Eq. (1): Eqs. (4) and (5) are off by a factor of two."""
    substeps = max(round(histories.step_fm / spec.reference_step_fm), 1)
    dt_fm = histories.step_fm / substeps
    steps = np.arange(histories.t_gev.shape[1])
    middles = (np.arange(steps[-1] * substeps) + 0.5) / substeps
    refined = (np.interp(middles, steps, t_gev) for t_gev in histories.t_gev)
    return np.array([evolve_on_grid(spec, potential, t_gev, dt_fm) for t_gev in refined])


def evolve_on_grid(spec: Schroedinger, potential: Potential, t_gev: Array, dt_fm: float) -> Array:
    """Return the probabilities (final, initial) after one step at each of these temperatures."""
    hot_steps = np.flatnonzero(t_gev >= potential.t_switch)
    length = hot_steps[-1] + 1 if len(hot_steps) else 0  # later steps change no probability
    real, imaginary = potential(t_gev[:length, None], spec.radii_fm)
    probabilities = np.zeros((len(STATES), len(STATES)))
    for wave, places in PLACES.items():
        states = vacuum_levels(spec, potential, wave).states[:, : len(places)]
        *_, psi = wave_functions(spec, wave, states, real + 1j * imaginary, dt_fm)
        probabilities[np.ix_(places, places)] = np.abs(states.T @ psi) ** 2
    return probabilities


def wave_functions(
    spec: Schroedinger, wave: int, start: Array, potentials_gev: NDArray[Any], dt_fm: float
) -> Iterator[NDArray[Any]]:
    """Yield r psi at the start, and after one Crank-Nicolson step in each of these potentials."""
    half_step = 0.5j * from_fm(dt_fm)
    bands = np.full((3, spec.nodes), -half_step * spec.hopping_gev)  # of 1 + i H dt/2
    psi = start.astype(complex)
    yield psi
    for diagonal in 1 + half_step * (spec.kinetic_diagonal_gev(wave) + potentials_gev):
        bands[1] = diagonal
        # This is (1 + i H dt/2)^-1 (1 - i H dt/2) psi.
        psi = 2 * solve_banded((1, 1), bands, psi, check_finite=False) - psi
        yield psi


class _PointBasis(NamedTuple):
    """The combinations of the vacuum states in which r is diagonal."""

    radii_fm: Array
    states: NDArray[Any]  # (level, radius)
    vacuum_step: NDArray[Any]  # exp(-i H dt), (radius, radius)


class _HotSteps(NamedTuple):
    """The histories, longest first, so that those which still evolve are a slice."""

    order: NDArray[np.intp]
    lengths: NDArray[np.intp]  # up to the last step that is partly hot
    hot_share: Array  # (step, history)
    rows: NDArray[np.intp]  # (step, history): where `table_gev` has the mean T of the hot share
    table_gev: Array


def split_operator(spec: Schroedinger, potential: Potential, histories: Histories) -> Array:
    """The fast solver: vacuum steps alternate with the medium's part of the potential.

    That part is smooth in r, so it is diagonal on the few radii of the point basis. A step for all
    histories is then one small matrix product, and one product with phases tabulated in T.
    """
    steps = _hot_steps(histories.t_gev, potential.t_switch, spec.table_step_gev)
    probabilities = np.zeros((len(histories.t_gev), len(STATES), len(STATES)))
    for wave, places in PLACES.items():
        basis = _point_basis(spec, _on_grid(spec, potential), wave, histories.step_fm)
        real, imaginary = potential.hot(steps.table_gev[:, None], basis.radii_fm)
        medium_part = imaginary - 1j * (real - potential.cold(basis.radii_fm))  # -i (V - V_vac)
        exponents = (medium_part * from_fm(histories.step_fm)).astype(np.complex64)
        # A user's potential need not depend on both T and r.
        exponents = np.broadcast_to(exponents, (len(steps.table_gev), spec.basis_states))
        overlaps = _overlaps(basis.states[: len(places)], basis.vacuum_step, exponents, steps)
        probabilities[np.ix_(steps.order, places, places)] = np.abs(overlaps) ** 2
    return probabilities


def checked_split_operator(spec: Schroedinger, potential: Potential, histories: Histories) -> Array:
    """The fast solver if it agrees with Crank-Nicolson on a few histories, and else that one."""
    fast = split_operator(spec, potential, histories)
    hottest_gev = histories.t_gev.max(axis=1)
    wanted_gev = np.linspace(potential.t_switch, hottest_gev.max(), _CHECKED_HISTORIES)
    few = np.unique(np.abs(hottest_gev - wanted_gev[:, None]).argmin(axis=1))
    slow = crank_nicolson(spec, potential, histories._replace(t_gev=histories.t_gev[few]))
    if np.abs(fast[few] - slow).max() < _MOST_MISS:
        return fast
    return crank_nicolson(spec, potential, histories)


def hot_parts(t_gev: Array, switch_gev: float) -> tuple[Array, Array]:
    """Return the share of each step that is spent above the switch, and that share's mean T."""
    low = np.minimum(t_gev[:, :-1], t_gev[:, 1:])
    high = np.maximum(t_gev[:, :-1], t_gev[:, 1:])
    hot_share = ((high - switch_gev) / (high - low + _LEAST_CHANGE_GEV)).clip(0, 1)
    return hot_share, (high + np.maximum(low, switch_gev)) / 2


def _hot_steps(t_gev: Array, switch_gev: float, table_step_gev: float) -> _HotSteps:
    hot_share, mean_gev = hot_parts(t_gev, switch_gev)
    lengths = ((hot_share > 0) * np.arange(1, hot_share.shape[1] + 1)).max(axis=1)
    order = np.argsort(-lengths, kind="stable")
    above_switch_gev = (mean_gev - switch_gev).clip(min=0)
    rows = (above_switch_gev[order].T / table_step_gev).astype(np.intp)
    table_gev = switch_gev + table_step_gev * (np.arange(rows.max() + 1) + 0.5)
    return _HotSteps(order, lengths[order], hot_share[order].T, rows, table_gev)


@lru_cache
def _point_basis(
    spec: Schroedinger, vacuum_gev: tuple[float, ...], wave: int, dt_fm: float
) -> _PointBasis:
    energies_gev, states = _levels(spec, vacuum_gev, wave)
    radii_fm, rotation = np.linalg.eigh(states.T * spec.radii_fm @ states)
    vacuum_step = rotation.T * np.exp(-1j * energies_gev * from_fm(dt_fm)) @ rotation
    return _PointBasis(radii_fm, rotation.astype(np.complex64), vacuum_step.astype(np.complex64))


def _overlaps(
    states: NDArray[Any], vacuum_step: NDArray[Any], exponents: NDArray[Any], steps: _HotSteps
) -> NDArray[Any]:
    """Return the amplitudes (history, final, initial) among these states of one wave."""
    levels, size = states.shape
    phases = np.exp(exponents)
    psi = np.tile(states, (len(steps.order), 1, 1))
    for step in range(steps.lengths.max()):
        live = np.count_nonzero(steps.lengths > step)
        rows = steps.rows[step, :live]
        hot_share = steps.hot_share[step, :live]
        factors = phases[rows]
        partly = np.flatnonzero(hot_share < 1)
        factors[partly] = np.exp(exponents[rows[partly]] * hot_share[partly, None])
        kicked = psi[:live] * factors[:, None]
        psi[:live] = (kicked.reshape(-1, size) @ vacuum_step).reshape(kicked.shape)
    amplitudes = (psi.reshape(-1, size) @ states.T).reshape(len(psi), levels, levels)
    return amplitudes.transpose(0, 2, 1)
