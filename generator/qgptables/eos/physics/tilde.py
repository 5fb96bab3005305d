"""The axes of MUSIC's four-dimensional format: T and mu of a free massless gas, to lowest order.

With e in GeV^4 and n in GeV^3, e = (19 pi^2/12) T~^4 and n = T~^2 chi mu~, where chi holds the
free gas's second-order susceptibilities.
"""

from collections.abc import Sequence

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import grid_points
from qgptables.lattice.flavour import QUARK_MU

_ENERGY_OVER_T4 = 19 * np.pi**2 / 12
_FREE_CHI = QUARK_MU.T @ QUARK_MU


def energy_at(t_tilde: Array) -> Array:
    """Take T~ in GeV to e in GeV^4."""
    return _ENERGY_OVER_T4 * t_tilde**4


def densities_at(tilde: Array) -> Array:
    """Take (T~, mu_B~, mu_Q~, mu_S~) in GeV to (e, n_B, n_Q, n_S) in powers of GeV."""
    t_tilde = tilde[..., :1]
    charges = t_tilde**2 * (tilde[..., 1:] @ _FREE_CHI)
    return np.concatenate([energy_at(t_tilde), charges], axis=-1)


def densities_on_slab(t_tilde: float, mu_tildes: Sequence[Array]) -> Array:
    """Return the densities (n, 4) at all combinations of the three axes of mu~, at one T~."""
    return densities_at(grid_points(np.array([t_tilde]), *mu_tildes).reshape(-1, 4))


def tilde_of(densities: Array) -> Array:
    """The inverse of `densities_at`."""
    t_tilde = (densities[..., :1] / _ENERGY_OVER_T4) ** 0.25
    mu_tilde = densities[..., 1:] @ np.linalg.inv(_FREE_CHI) / t_tilde**2
    return np.concatenate([t_tilde, mu_tilde], axis=-1)
