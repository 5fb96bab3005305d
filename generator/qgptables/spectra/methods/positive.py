"""The best fit among all spectra that are nowhere negative. It is a sum of a few sharp states."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from qgptables.core.arrays import Array
from qgptables.spectra.methods.grid import Grid

_ITERATIONS_PER_UNKNOWN = 50
_ROUNDS = 8
# Each round also tries frequencies at 1/2, 1/4, ... of a cell on either side of each state.
_OFFSETS_IN_CELLS = np.outer([-1, 1], 0.5 ** np.arange(1, 13)).ravel()


def best_weights(design: Array, data: Array) -> Array:
    """Return the weights, none negative, that minimise |design @ weights - data|."""
    norms = np.linalg.norm(design, axis=0)
    seen = norms > 0
    most_iterations = _ITERATIONS_PER_UNKNOWN * len(norms)
    scaled, _ = nnls(design[:, seen] / norms[seen], data, maxiter=most_iterations)
    weights = np.zeros(len(norms))
    weights[seen] = scaled / norms[seen]
    return weights


def least_chi2(design: Array, data: Array) -> float:
    """Return |design @ weights - data|^2 at the best weights."""
    misfit = design @ best_weights(design, data) - data
    return float(misfit @ misfit)


def state_positions(design_at: Callable[[Array], Array], data: Array, grid: Grid) -> Array:
    """Return one frequency per cell: that of the best fit's state in it, or else its node."""
    omega = grid.omega
    inner_edges = (omega + grid.widths / 2)[:-1]
    trials = omega
    for _ in range(_ROUNDS):
        weights = best_weights(design_at(trials), data)
        states = trials[weights > 0]
        weights = weights[weights > 0]
        cells = np.searchsorted(inner_edges, states)
        nearby = (states[:, None] + grid.widths[cells, None] * _OFFSETS_IN_CELLS).ravel()
        on_grid = (nearby > 0) & (nearby < omega[-1])
        trials = np.unique(np.r_[omega, states, nearby[on_grid]])
    total = np.bincount(cells, weights, minlength=len(omega))
    moment = np.bincount(cells, weights * states, minlength=len(omega))
    return np.divide(moment, total, out=omega.copy(), where=total > 0)
