"""The best fit among all spectra that are nowhere negative. It is a sum of a few sharp states."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from qgptables.core.arrays import Array

_ROUNDS = 8
_OFFSETS = np.outer([-1, 1], 0.5 ** np.arange(1, 13)).ravel()  # in cells


def best_weights(design: Array, data: Array) -> Array:
    norms = np.linalg.norm(design, axis=0)
    seen, weights = norms > 0, np.zeros(len(norms))
    weights[seen] = (
        nnls(design[:, seen] / norms[seen], data, maxiter=50 * len(norms))[0] / norms[seen]
    )
    return weights


def state_positions(
    design_at: Callable[[Array], Array], data: Array, omega: Array, widths: Array
) -> Array:
    """Return one frequency per cell: that of the best fit's state in it, or else its node."""
    edges, trials = (omega + widths / 2)[:-1], omega
    for _ in range(_ROUNDS):
        weights = best_weights(design_at(trials), data)
        states, weights = trials[weights > 0], weights[weights > 0]
        cells = np.searchsorted(edges, states)
        nearby = (states[:, None] + widths[cells, None] * _OFFSETS).ravel()
        trials = np.unique(np.r_[omega, states, nearby[(nearby > 0) & (nearby < omega[-1])]])
    total, moment = (
        np.bincount(cells, values, len(omega)) for values in (weights, weights * states)
    )
    return np.divide(moment, total, out=omega.copy(), where=total > 0)
