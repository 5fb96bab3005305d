"""The axes of MUSIC's four-dimensional format: T and mu of a free massless gas, to lowest order in mu.

With e in GeV^4 and n in GeV^3, e = (19 pi^2/12) T~^4 and n = T~^2 chi mu~, where chi is the free gas's.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.lattice.flavour import QUARK_MU

_ENERGY_OVER_T4 = 19 * np.pi**2 / 12
_FREE_CHI = QUARK_MU.T @ QUARK_MU


def densities_at(tilde: Array) -> Array:
    """Take (T~, mu_B~, mu_Q~, mu_S~) in GeV to (e, n_B, n_Q, n_S) in powers of GeV."""
    t = tilde[..., :1]
    return np.concatenate([_ENERGY_OVER_T4 * t**4, t**2 * (tilde[..., 1:] @ _FREE_CHI)], axis=-1)


def tilde_of(densities: Array) -> Array:
    t = (densities[..., :1] / _ENERGY_OVER_T4) ** 0.25
    return np.concatenate([t, densities[..., 1:] @ np.linalg.inv(_FREE_CHI) / t**2], axis=-1)
