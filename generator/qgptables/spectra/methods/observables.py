"""What is read off an estimate: its curves with their bands, and its lowest peak."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.problem import Estimate, Problem
from qgptables.spectra.methods.spec import PeakRule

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
_SIGMAS_FOR_95_PERCENT = 1.96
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
    pointwise = _with_band("rho", estimate.rho[window], estimate.root[window])
    smeared = _with_band("rho_smeared", smearing @ estimate.rho, smearing @ estimate.root)
    return pointwise | smeared


def _with_band(name: str, value: Array, root: Array) -> dict[str, Array]:
    half_width = _SIGMAS_FOR_95_PERCENT * np.linalg.norm(root, axis=1)
    return {name: value, f"{name}_low": value - half_width, f"{name}_high": value + half_width}


def lowest_peak(problem: Problem, estimate: Estimate, rule: PeakRule) -> float:
    """Return the frequency of the first peak that the data need; NaN if the window holds none."""
    size = np.abs(estimate.rho[: problem.grid.nodes])
    rising = np.diff(size) > 0
    minima = np.flatnonzero(~rising[:-1] & rising[1:]) + 1
    least_signal = np.maximum(
        rule.least_signal * np.abs(problem.correlator.value),
        rule.signal_sigmas * problem.correlator.error,
    )
    for cells in np.split(np.arange(len(size)), minima):
        peak = size[cells]
        weight_error = np.linalg.norm(estimate.root[cells].sum(axis=0))
        is_significant = peak.sum() > rule.weight_sigmas * weight_error
        shows_in_data = np.any(problem.response[:, cells] @ peak > least_signal)
        is_tall = peak.max() > rule.least_height * size.max()
        falls_again = peak.argmax() < len(cells) - 1
        if is_significant and shows_in_data and is_tall and falls_again:
            core = cells[peak > peak.max() / rule.core_depth]
            return float(np.average(problem.positions[core], weights=size[core]))
    return np.nan
