"""The model and its continuation on a large, even grid of tilde axes, one T~ at a time."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_interp_spline

from qgptables.core.arrays import Array
from qgptables.eos.physics import tilde
from qgptables.eos.physics.continuation.by_densities import Continuation
from qgptables.eos.physics.inverse import Solver
from qgptables.eos.physics.inverse.traits import CONJUGATION, traits_of, with_mirror_images
from qgptables.eos.physics.model import Model

# The grid is coarse, so a state near the domain's edge is interpolated from nodes well past it.
_MARGIN = 1.2  # up to this factor on the domain, those are the model's own if it is physical
_COARSE_EVERY = 4  # a row that lies wholly inside the domain is splined from such nodes
_WORTH_A_SEARCH = 1.2  # up to this overload, since the edge is only interpolated
_LEAST_COOLING = 0.9999  # from one row to the next, so that rounding cannot undo it
_EDGE_RESOLUTION = 0.003  # relative, in the net densities; the margin is itself a rough choice
_SOLVED_GEV = 1e-6


class TildeGrid:
    """The axes of mu~ are in GeV, and symmetric about zero."""

    def __init__(self, model: Model, mu_tildes: Sequence[Array]) -> None:
        self.mu_tildes = mu_tildes
        self.shape = tuple(len(axis) for axis in mu_tildes)
        self._solver = Solver(model.widened(_MARGIN))
        self._continuation = Continuation(self._solver, _EDGE_RESOLUTION)
        self._coarse = [axis[::_COARSE_EVERY] for axis in mu_tildes]
        self._refinements = [
            _weights(coarse, fine, degree=3)
            for coarse, fine in zip(self._coarse, mu_tildes, strict=True)
        ]

    def row(self, t_tilde: float) -> Array:
        """Return T and the three mu in GeV, p/e and cs2: (6, mu_B~, mu_Q~, mu_S~)."""
        rough = self._solver.solve(tilde.densities_on_slab(t_tilde, self._coarse))
        if rough.is_solved().all():
            traits = traits_of(rough.state).T.reshape(-1, *map(len, self._coarse))
            return _on_each_axis(self._refinements, traits)

        densities = tilde.densities_on_slab(t_tilde, self.mu_tildes)
        mirrored = len(densities) // 2 if self._solver.model.mirrors_antimatter else 0
        traits = with_mirror_images(self._at_each(densities[mirrored:]), mirrored)
        return traits.T.reshape(-1, *self.shape)

    def _at_each(self, densities: Array) -> Array:
        near = np.flatnonzero(self._continuation.overload(densities) < _WORTH_A_SEARCH)
        found = self._solver.solve(densities[near], within_gev=_SOLVED_GEV)
        solved = np.flatnonzero(found.is_solved(_SOLVED_GEV))
        traits = np.full((len(densities), len(CONJUGATION)), np.nan)
        traits[near[solved]] = traits_of(found.state.take(solved))
        unsolved = np.isnan(traits[:, 0])
        past = self._continuation.past_the_edge(densities[unsolved])
        traits[unsolved] = np.column_stack([past.points, past.pressure / past.energy, past.cs2])
        return traits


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
    weights = [_weights(axis, axis * t_tilde_ratio**2, degree=1) for axis in mu_tildes]
    return _on_each_axis(weights, row)


def _weights(nodes: Array, wanted: Array, *, degree: int) -> Array:
    return make_interp_spline(nodes, np.eye(len(nodes)), k=degree)(wanted)


def _on_each_axis(weights: Sequence[Array], values: Array) -> Array:
    return np.einsum("ai,bj,ck,...ijk->...abc", *weights, values, optimize=True)
