"""Draws a fitted part on the problem's cells. A root has one column for each error of the fit."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.ladders.parts import Part
from qgptables.spectra.methods.grid import Grid

_SHARPEST_IN_CELLS = 0.6  # so that a state's centre does not snap to a cell's
_HARMLESS_BLUR = 0.45  # by this share of its error, a state keeps its correlator nearly as it is


class Fitted(NamedTuple):
    """Numbers, each with its row of the root."""

    value: Array
    root: Array

    def take(self, rows: slice | list[int]) -> Self:
        return type(self)(self.value[rows], self.root[rows])


class Drawn(NamedTuple):
    rho: Array
    root: Array
    blur: Array  # what rho has gained by being widened with its energy's error


def moments_of(energy: Fitted, weight: Fitted) -> Fitted:
    """Return the lines' centre, their total weight, and their standard deviation."""
    total = weight.value.sum()
    shares = weight.value / total
    centre = shares @ energy.value
    offset = energy.value - centre
    variance = shares @ offset**2
    sigma = np.sqrt(variance)

    centre_root = shares @ energy.root + offset @ weight.root / total
    variance_root = 2 * shares * offset @ energy.root + (offset**2 - variance) @ weight.root / total
    roots = [centre_root, weight.root.sum(axis=0), variance_root / (2 * sigma or 1)]
    return Fitted(np.array([centre, total, sigma]), np.array(roots))


def drawn_peak(moments: Fitted, grid: Grid) -> Drawn:
    """Return the Gaussian with these moments, widened by its energy's error."""
    centre, total, sigma = moments.value
    cell = np.abs(grid.omega - centre).argmin()
    own_width = np.hypot(sigma, _SHARPEST_IN_CELLS * grid.widths[cell])
    error = np.linalg.norm(moments.root[0])

    def unit_gaussian(width: float) -> Array:
        squares = ((grid.omega - centre) / width) ** 2
        shape = np.exp((squares[cell] - squares) / 2)
        return shape / (shape @ grid.widths)

    width = np.hypot(own_width, error)
    shape = unit_gaussian(width)
    rho = total * shape
    pull = (grid.omega - centre) / width
    slopes = np.column_stack([rho * pull / width, shape, rho * (pull**2 - 1) * sigma / width**2])
    sharper = total * unit_gaussian(np.hypot(own_width, _HARMLESS_BLUR * error))
    return Drawn(rho, slopes @ moments.root, blur=rho - sharper)


def drawn_continuum(
    part: Part, ends: Fitted, parameters: Fitted, columns: dict[str, int], grid: Grid
) -> Drawn:
    """Return its density, with each end blurred by its error."""
    assert part.density
    threshold, end = ends.value
    above = grid.omega.clip(threshold, end) - threshold
    stretch = (end - threshold) / np.ptp(part.energy())
    log_density, factors = part.density(above / stretch)
    basis = np.column_stack(np.broadcast_arrays(*factors.values()))
    own = parameters.take([columns[name] for name in factors])
    rho = np.exp(part.log_size + log_density + basis @ own.value) / stretch

    errors = np.linalg.norm(ends.root, axis=1, keepdims=True)
    cells = _SHARPEST_IN_CELLS * np.interp(ends.value, grid.omega, grid.widths)[:, None]
    inside = np.array([grid.omega - threshold, end - grid.omega])
    rho *= np.where(errors > 0, ndtr(inside / np.hypot(errors, cells)), inside >= 0).prod(axis=0)

    follows_end = above / (end - threshold)
    by_ends = -np.gradient(rho * [1 - follows_end, follows_end], grid.omega, axis=1)
    root = rho[:, None] * basis @ own.root + by_ends.T @ ends.root
    return Drawn(rho, root, blur=np.zeros_like(rho))
