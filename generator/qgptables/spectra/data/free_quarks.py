"""The pairs that a current makes of free lattice quarks, as in arXiv:hep-lat/0507004."""

from typing import Literal

import numpy as np

from qgptables.core.arrays import Array

Action = Literal["wilson", "staggered"]

_MOMENTA = 64  # along each axis, from 0 to the zone's edge
_BIN = 0.004  # pairs this close in energy count as one state


def pairs(action: Action, mass: float, *, is_vector: bool) -> tuple[Array, Array, Array | None]:
    """Return their energies, weights, and the weights of any oscillating partners.

    All is in lattice units, and the weights are those at zero temperature, up to a factor.
    """
    edge = np.pi if action == "wilson" else np.pi / 2
    axis = edge * (np.arange(_MOMENTA) + 0.5) / _MOMENTA
    momenta = np.reshape(np.meshgrid(axis, axis, axis), (3, -1))
    kinetic = (np.sin(momenta) ** 2).sum(axis=0)
    if action == "wilson":
        heavier = mass + (1 - np.cos(momenta)).sum(axis=0)
        energy = np.arccosh(1 + (kinetic + heavier**2) / (2 + 2 * heavier))
        weight = (1 + heavier) ** -2
    else:
        energy = np.arcsinh(np.sqrt(kinetic + mass**2))
        weight = np.cosh(energy) ** -2
    longitudinal = is_vector * kinetic / (3 * np.sinh(energy) ** 2)

    _, state = np.unique((2 * energy / _BIN).astype(int), return_inverse=True)
    energies = np.bincount(state, 2 * energy) / np.bincount(state)
    weights = np.bincount(state, weight * (1 - longitudinal)) / len(energy)
    if action == "wilson":
        return energies, weights, None
    return energies, weights, -np.bincount(state, weight * longitudinal) / len(energy)
