"""The radial Schroedinger equation, Eq. (1), along temperature histories.

A history is T in GeV at times `START_FM` + k `STEP_FM`, and linear in between. Both solvers return the
probabilities (histories, final state, initial state) among `STATES`.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import eigh_tridiagonal, solve_banded

from qgptables.core.arrays import Array
from qgptables.core.units import HBARC_GEV_FM
from qgptables.heavy_quark.potential import Potential, cornell

STATES = ("1S", "1P", "2S", "2P", "3S")
BOTTOM_MASS_GEV = 4.62
START_FM, STEP_FM = 0.6, 0.1
_WAVES = (
    (0, np.array([0, 2, 4])),
    (1, np.array([1, 3])),
)  # angular momentum, and its states' places in STATES
_DR_FM, _DT_FM = 0.03, 0.02
_RADII_FM = _DR_FM * np.arange(1, 201)  # strong screening needs a box of 6 fm
_HOP_GEV = HBARC_GEV_FM**2 / (BOTTOM_MASS_GEV * _DR_FM**2)  # the reduced mass is m_b/2
_BASIS = 32
_TABLE_STEP_GEV = 5e-4


def _free_diagonal(wave: int) -> Array:
    return _HOP_GEV * (2 + wave * (wave + 1) * (_DR_FM / _RADII_FM) ** 2)


@cache
def vacuum(wave: int) -> tuple[Array, Array]:
    """Return the lowest energies in GeV, and the states as columns, of the discretised vacuum Hamiltonian."""
    diagonal, hops = (
        _free_diagonal(wave) + cornell(_RADII_FM),
        np.full(len(_RADII_FM) - 1, -_HOP_GEV),
    )
    return eigh_tridiagonal(diagonal, hops, select="i", select_range=(0, _BASIS - 1))


def crank_nicolson(potential: Potential, histories: Array) -> Array:
    """The plain reference. Its scheme comes from Eq. (1): the paper's Eqs. (4) and (5) are off by a factor of two."""
    substeps = round(STEP_FM / _DT_FM)
    middles = (np.arange((histories.shape[1] - 1) * substeps) + 0.5) / substeps
    return np.array(
        [evolve_on_grid(potential, np.interp(middles, np.arange(len(t)), t)) for t in histories]
    )


def evolve_on_grid(potential: Potential, t_gev: Array) -> Array:
    """Return the probabilities (final, initial) after steps of 0.02 fm with these temperatures."""
    hot = np.flatnonzero(t_gev >= potential.t_switch)
    real, imaginary = potential(
        t_gev[: hot[-1] + 1 if len(hot) else 0, None], _RADII_FM
    )  # then nothing changes
    half = 0.5j * _DT_FM / HBARC_GEV_FM
    bands = np.full((3, len(_RADII_FM)), -half * _HOP_GEV)
    probabilities = np.zeros((len(STATES), len(STATES)))
    for wave, places in _WAVES:
        states = vacuum(wave)[1][:, : len(places)]
        psi = states.astype(complex)
        for diagonal in 1 + half * (_free_diagonal(wave) + real + 1j * imaginary):
            bands[1] = diagonal
            psi = (
                2 * solve_banded((1, 1), bands, psi, check_finite=False) - psi
            )  # (1 + iH dt/2)^-1 (1 - iH dt/2)
        probabilities[np.ix_(places, places)] = np.abs(states.T @ psi) ** 2
    return probabilities


@cache
def _point_basis(wave: int) -> tuple[Array, Any, Any]:
    """Diagonalise r among the vacuum states. Return those radii, the vacuum states there, and one vacuum step."""
    energies, states = vacuum(wave)
    radii, rotation = np.linalg.eigh(states.T * _RADII_FM @ states)
    step = rotation.T * np.exp(-1j * energies * STEP_FM / HBARC_GEV_FM) @ rotation
    return radii, rotation.astype(np.complex64), step.astype(np.complex64)


def split_operator(potential: Potential, histories: Array) -> Array:
    """The fast path: vacuum steps alternate with the medium's part of the potential.

    That part is smooth in r, so it is diagonal on the few radii of `_point_basis`. A step for all histories
    is then one small matrix product and one product with phases that are tabulated in T.
    """
    switch = potential.t_switch
    low, high = (
        np.minimum(histories[:, :-1], histories[:, 1:]),
        np.maximum(histories[:, :-1], histories[:, 1:]),
    )
    hot_part = ((high - switch) / (high - low + 1e-12)).clip(0, 1)  # of each step
    lengths = ((hot_part > 0) * np.arange(1, low.shape[1] + 1)).max(axis=1)
    order = np.argsort(
        -lengths, kind="stable"
    )  # longest first, so that those still evolving are a slice
    hot_part = hot_part[order].T
    rows = (
        ((high + np.maximum(low, switch)) / 2 - switch).clip(min=0)[order].T / _TABLE_STEP_GEV
    ).astype(np.intp)
    table_gev = switch + _TABLE_STEP_GEV * (np.arange(rows.max() + 1) + 0.5)

    probabilities = np.zeros((len(histories), len(STATES), len(STATES)))
    for wave, places in _WAVES:
        radii, states, vacuum_step = _point_basis(wave)
        real, imaginary, _ = np.broadcast_arrays(
            *potential.hot(table_gev[:, None], radii), table_gev[:, None]
        )
        exponents = ((imaginary - 1j * (real - cornell(radii))) * STEP_FM / HBARC_GEV_FM).astype(
            np.complex64
        )
        phases = np.exp(exponents)
        psi = np.tile(states[: len(places)], (len(histories), 1, 1))
        for step in range(lengths.max()):
            count = np.count_nonzero(lengths > step)
            factors = phases[rows[step, :count]]
            partly = np.flatnonzero(hot_part[step, :count] < 1)
            factors[partly] = np.exp(exponents[rows[step, partly]] * hot_part[step, partly, None])
            psi[:count] = (
                (psi[:count] * factors[:, None]).reshape(-1, _BASIS) @ vacuum_step
            ).reshape(count, -1, _BASIS)
        overlaps = (psi.reshape(-1, _BASIS) @ states[: len(places)].T).reshape(
            len(psi), len(places), -1
        )
        probabilities[np.ix_(order, places, places)] = np.abs(overlaps.transpose(0, 2, 1)) ** 2
    return probabilities
