"""The curves of an estimate, with their bands."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods.estimate import Estimate
from qgptables.spectra.methods.grid import Grid

CURVES = {
    "rho": "spectral function",
    "rho_low": (
        "lower edge of its pointwise band, which is not a 95% interval: resolution is not in it"
    ),
    "rho_high": "upper edge of its pointwise band",
    "rho_smeared": "rho smeared with a Gaussian of unit area",
    "rho_smeared_low": (
        "lower edge of the 95% band of rho_smeared, calibrated for the default method only"
    ),
    "rho_smeared_high": "upper edge of the 95% band of rho_smeared",
}
SIGMAS_FOR_95_PERCENT = 1.96
_LEAST_SMEARING_IN_CELLS = 2


def smearing_matrix(grid: Grid, width: float) -> Array:
    """Return S, as (window, grid), such that S @ rho = Int_0^inf dw' g(w - w') rho(w').

    g is a Gaussian of unit area, and `width` its standard deviation, in the unit of omega.
    """
    least = _LEAST_SMEARING_IN_CELLS * grid.step
    if width < least:
        raise QgpTablesError(
            f"smearing = {width:g} is finer than the grid. Give at least {least:.3g}."
        )
    distance = (grid.window[:, None] - grid.omega) / width
    return np.exp(-(distance**2) / 2) * grid.widths / (np.sqrt(2 * np.pi) * width)


def curves(estimate: Estimate, smearing: Array) -> dict[str, Array]:
    """Return each of `CURVES` in the window. `smearing` is from `smearing_matrix`."""
    window = slice(len(smearing))
    pointwise = _band(estimate.rho[window], estimate.root[window], estimate.is_positive)
    smeared = _band(smearing @ estimate.rho, smearing @ estimate.root, estimate.is_positive)
    return dict(zip(CURVES, (*pointwise, *smeared), strict=True))


def _band(value: Array, root: Array, is_positive: bool) -> tuple[Array, Array, Array]:
    """Return the value, and its low and high edge.

    A positive value with a large error is skewed. So a band that would pass zero starts there and
    keeps its width, which is close to the quantiles of a gamma distribution.
    """
    half_width = SIGMAS_FOR_95_PERCENT * np.linalg.norm(root, axis=1)
    if is_positive:
        value = np.maximum(value, 0)  # a linear correction may overshoot beside a sharp state
    low = value - half_width
    shift = np.maximum(-low, 0) if is_positive else 0
    return value, low + shift, value + half_width + shift
