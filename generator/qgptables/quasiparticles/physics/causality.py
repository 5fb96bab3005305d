"""The squared speeds of the fastest signals in second-order hydrodynamics, near equilibrium.

They follow from the variables of `transport_dense`, and from an equation of state.
"""

from collections.abc import Mapping

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import from_fm
from qgptables.quasiparticles.physics.coefficients import DIFFUSION


def sound_front(values: Mapping[str, Array], t_gev: Array, cs2: Array) -> Array:
    """Return cs2 + (4/3) eta/(tau_shear (e + p)) + zeta/(tau_bulk (e + p))."""
    shear = values["eta_t_over_enthalpy"] / from_fm(values["tau_shear"])
    bulk = values["zeta_t_over_enthalpy"] / from_fm(values["tau_bulk"])
    return cs2 + (4 / 3 * shear + bulk) / t_gev


def diffusion_front(kappa: Array, tau_times_t: Array | float, susceptibility: Array) -> Array:
    """Return the largest eigenvalue of kappa chi^-1/(T tau). Both matrices are over T^2."""
    sizes = np.sqrt(np.diagonal(susceptibility, axis1=-2, axis2=-1))
    scale = sizes[..., None] * sizes[..., None, :]  # a cold gas's differ by 60 orders of magnitude
    whitening = np.linalg.inv(np.linalg.cholesky(susceptibility / scale))
    eigenvalues = np.linalg.eigvalsh(whitening @ (kappa / scale) @ whitening.swapaxes(-1, -2))
    return eigenvalues[..., -1] / tau_times_t


def charge_matrix(values: Mapping[str, Array], symbol: str = "kappa") -> Array:
    """Gather `kappa_bb` to `kappa_ss`, or the like, as (..., 3, 3) in the order B, Q, S."""
    elements = {pair: values[name.replace("kappa", symbol)] for name, pair in DIFFUSION.items()}
    rows = [[elements[min(a, b), max(a, b)] for b in range(3)] for a in range(3)]
    return np.moveaxis(np.array(rows, dtype=float), (0, 1), (-2, -1))
