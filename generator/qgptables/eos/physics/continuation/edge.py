"""The most highly charged states of the domain, by energy density and by direction of the charge.

The domain is not convex. Where a line of rising charge just touches one of its corners, the place
at which the line leaves it jumps. So the edge is found on a fixed lattice, and interpolated.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.inverse.solver import Solver, quarks_per_energy
from qgptables.eos.physics.inverse.traits import CONJUGATION, traits_of

_ENERGIES = 130  # those of uncharged matter, evenly spaced in ln T
# The directions lie on a cube's faces. Nuclei have n_Q/n_B from 0.4 to 0.5, and n_S = 0.
_POSITIVE_TICKS = np.array([0.05, 0.2, 0.4, 0.5, 0.7, 1.0])
_TICKS = np.r_[-_POSITIVE_TICKS[::-1], 0, _POSITIVE_TICKS]
_E_FOLDS = 64.0  # of the net densities. So little charge changes no digit of T or p.
_NEAR = 0.1  # from so near, in the same measure, the last state is a good start
_INSIDE_GEV = 1e-9  # a state that the solver misses by no more counts as found
_NODE_CONJUGATION = np.r_[CONJUGATION, 1]  # of a node's traits and its load


class Cells(NamedTuple):
    """Densities in a form that stays finite for any cell."""

    energy_gev4: Array
    direction: Array  # (n, 3): the net densities over the largest of their sizes
    load: Array  # that size over e^(3/4)

    @property
    def densities(self) -> Array:
        size_gev3 = self.load * self.energy_gev4**0.75
        return np.column_stack([self.energy_gev4, size_gev3[:, None] * self.direction])


class Edge:
    """Keep it: a node is solved when it is first needed, and then remembered."""

    def __init__(self, solver: Solver, resolution: float) -> None:
        """`resolution` is that of the edge, in the logarithm of the net densities."""
        self._resolution = resolution
        self._solver = solver
        t_range_gev = solver.model.domain.t_range_gev
        self._uncharged = solver.model(at_zero_density(np.geomspace(*t_range_gev, _ENERGIES)))
        if not self._uncharged.is_physical.all():
            raise OutOfRangeError("An unstable model cannot be continued. Use a validated release.")
        self.energies_gev4 = self._uncharged.densities[:, 0]
        self._log_energies = np.log(self.energies_gev4)
        self._shape = (_ENERGIES, *[len(_TICKS)] * 3)
        self._nodes = np.zeros((np.prod(self._shape), len(_NODE_CONJUGATION)))
        self._is_known = np.zeros(len(self._nodes), dtype=bool)

    def traits(self, cells: Cells) -> Array:
        """Return the traits of cells outside the domain, whose e lies among `energies_gev4`."""
        edge = self._interpolated(cells)
        traits, most_load = edge[:, :-1], edge[:, -1]

        # A cell in a hollow of the domain has less charge than the edge, and so is less cooled.
        unfilled = 1 - (np.minimum(cells.load, most_load) / most_load) ** 2
        uncharged = traits_of(self._uncharged)
        for even in np.flatnonzero(CONJUGATION > 0):
            without = np.interp(np.log(cells.energy_gev4), self._log_energies, uncharged[:, even])
            traits[:, even] += unfilled * (without - traits[:, even])
        return traits

    def most_load(self, cells: Cells) -> Array:
        """Return the load on the edge, at these cells' e and in their directions."""
        return self._interpolated(cells)[:, -1]

    def _interpolated(self, cells: Cells) -> Array:
        places = [
            _place(self._log_energies, np.log(cells.energy_gev4)),
            *(_place(_TICKS, x) for x in cells.direction.T),
        ]
        nodes = np.zeros((len(cells.load), 1), dtype=np.intp)
        weights = np.ones((len(cells.load), 1))
        for size, (indices, shares) in zip(self._shape, places, strict=True):
            corners = (len(nodes), 2 * nodes.shape[1])
            nodes = (size * nodes[:, :, None] + indices[:, None]).reshape(corners)
            weights = (weights[:, :, None] * shares[:, None]).reshape(corners)
        self._learn(nodes[weights > 0])
        return (weights[:, None] @ self._nodes[nodes])[:, 0]

    def _learn(self, nodes: NDArray[np.intp]) -> None:
        """Solve the nodes that are new. Threads that do so at once write the same numbers."""
        new = np.unique(nodes[~self._is_known[nodes]])
        if not self._solver.model.mirrors_antimatter:
            self._nodes[new] = self._solve(new)
        else:
            rows, directions = np.divmod(new, len(_TICKS) ** 3)
            opposite = (rows + 1) * len(_TICKS) ** 3 - 1 - directions
            solved, first = np.unique(np.maximum(new, opposite), return_index=True)
            mirrored = np.minimum(new, opposite)[first]
            self._nodes[solved] = self._solve(solved)
            self._nodes[mirrored] = self._nodes[solved] * _NODE_CONJUGATION
            new = np.r_[solved, mirrored]
        self._is_known[new] = True

    def _solve(self, nodes: NDArray[np.intp]) -> Array:
        """Bisect each node's line of rising charge, and return the last state's traits and load."""
        rows, *ticks = np.unravel_index(nodes, self._shape)
        direction = _TICKS[np.transpose(ticks)]
        edge = self._uncharged.take(rows)
        unit = np.column_stack([np.ones(len(nodes)), direction])
        outside = np.log(self._solver.most_quarks / quarks_per_energy(unit))
        inside = outside - _E_FOLDS
        while len(active := np.flatnonzero(outside - inside > self._resolution)):
            gap = (outside - inside)[active]
            # Except in the cold, the edge lies within a few e-folds of the greatest load.
            trial = outside[active] - np.minimum(gap / 2, 1 + _E_FOLDS - gap)
            cells = Cells(self.energies_gev4[rows[active]], direction[active], np.exp(trial))
            start = np.where(gap[:, None] < _NEAR, edge.points[active], np.nan)
            found = self._solver.solve(cells.densities, start, within_gev=_INSIDE_GEV)
            is_inside = found.is_solved(_INSIDE_GEV)
            edge.put(active[is_inside], found.state.take(np.flatnonzero(is_inside)))
            inside[active[is_inside]] = trial[is_inside]
            outside[active[~is_inside]] = trial[~is_inside]
        return np.column_stack([traits_of(edge), np.exp(inside)])


def _place(axis: Array, x: Array) -> tuple[NDArray[np.intp], Array]:
    """Return the indices (n, 2) of the nodes around each x, and their weights."""
    position = np.interp(x, axis, np.arange(len(axis)))[:, None]
    indices = position.astype(np.intp).clip(max=len(axis) - 2) + np.arange(2)
    return indices, 1 - np.abs(position - indices)
