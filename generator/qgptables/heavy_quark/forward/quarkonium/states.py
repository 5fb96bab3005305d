"""The bottomonium states in a static medium: the least damped eigenstates of the Hamiltonian."""

from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.forward.quarkonium.schroedinger import (
    PLACES,
    STATES,
    Schroedinger,
    vacuum_levels,
)

_TIE_BREAK = 1e-9  # with no V_I, states go by their energy
_FAR_FM = 1e6  # where a screened potential has long been flat


class Properties(NamedTuple):
    """Each is (T, STATES)."""

    binding_gev: Array  # negative for a state that has dissolved
    width_gev: Array
    radius_fm: Array  # the root of <r^2>


def properties(spec: Schroedinger, potential: Potential, t_gev: Array) -> Properties:
    """The binding energy counts from V_R at infinity, or from two B mesons if that is lower."""
    real, imaginary = potential(t_gev[:, None], spec.radii_fm)
    medium_part = real + 1j * imaginary - potential.cold(spec.radii_fm)
    energies_gev = np.empty((len(t_gev), len(STATES)), complex)
    radius_fm = np.empty(energies_gev.shape)
    for wave, places in PLACES.items():
        levels_gev, basis = vacuum_levels(spec, potential, wave)
        hamiltonians = np.diag(levels_gev) + basis.T * medium_part[:, None] @ basis
        values, vectors = np.linalg.eig(hamiltonians)
        # States at the box's wall may lie lower, but are damped far more. The basis's highest
        # states are artefacts of its end.
        is_low = values.real <= np.median(values.real, axis=1, keepdims=True)
        damping_gev = np.where(is_low, -values.imag + _TIE_BREAK * values.real, np.inf)
        lowest = damping_gev.argsort(axis=1)[:, : len(places)]
        energies_gev[:, places] = np.take_along_axis(values, lowest, axis=1)
        density = np.abs(basis @ np.take_along_axis(vectors, lowest[:, None], axis=2)) ** 2
        radius_fm[:, places] = np.sqrt(spec.radii_fm**2 @ density)

    far_gev, _ = potential(t_gev[:, None], _FAR_FM)
    threshold_gev = np.minimum(far_gev, spec.threshold_gev)
    return Properties(threshold_gev - energies_gev.real, 2 * np.abs(energies_gev.imag), radius_fm)
