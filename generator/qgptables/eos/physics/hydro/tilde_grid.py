"""The model and its continuation on a large, even grid of tilde axes, one T~ at a time."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_interp_spline

from qgptables.cells.state import CONJUGATION
from qgptables.core.arrays import Array
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics import tilde
from qgptables.eos.physics.continuation.by_densities import Continuation
from qgptables.eos.physics.model import Model

_LEAST_COOLING = 0.9999  # from one row to the next, so that rounding cannot undo it


class TildeGrid:
    """The axes of mu~ are in GeV, and symmetric about zero.

    All nodes come from the continuation's spline, which is far closer to the model than a line
    between them is. It also goes smoothly past the domain's edge, as so coarse a grid needs.
    """

    def __init__(self, model: Model, mu_tildes: Sequence[Array]) -> None:
        self.mu_tildes = mu_tildes
        self.shape = tuple(len(axis) for axis in mu_tildes)
        self._spline = Continuation(model).spline

    def row(self, t_tilde: float) -> Array:
        """Return T and the three mu in GeV, p/e and cs2: (6, mu_B~, mu_Q~, mu_S~)."""
        densities = to_per_fm3(tilde.densities_on_slab(t_tilde, self.mu_tildes))
        mirrored = len(densities) // 2
        state = self._spline(densities[mirrored:])
        half = np.column_stack([state.points, state.pressure / densities[0, 0], state.cs2])
        return np.vstack([half[::-1][:mirrored] * CONJUGATION, half]).T.reshape(-1, *self.shape)


def keep_temperature_rising(t_gev: Array, t_tildes: Array, mu_tildes: Sequence[Array]) -> None:
    """Cool each node that is hotter than its charges are in the next row, in place.

    That happens only at and past the edge, whose T does not always rise with e.
    """
    for index in reversed(range(len(t_tildes) - 1)):
        ratio = t_tildes[index] / t_tildes[index + 1]
        hotter = along_equal_charges(t_gev[index + 1], ratio, mu_tildes)
        t_gev[index] = np.minimum(t_gev[index], _LEAST_COOLING * hotter)


def along_equal_charges(row: Array, t_tilde_ratio: float, mu_tildes: Sequence[Array]) -> Array:
    """Interpolate a row linearly, at the net densities of the nodes of one with a smaller T~."""
    weights = [
        make_interp_spline(axis, np.eye(len(axis)), k=1)(axis * t_tilde_ratio**2)
        for axis in mu_tildes
    ]
    return np.einsum("ai,bj,ck,ijk->abc", *weights, row, optimize=True)
