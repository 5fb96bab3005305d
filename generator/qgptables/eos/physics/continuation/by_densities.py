"""Values for cells that the model has no state for, down to the vacuum.

They are those of the spline in the table `fluid`, but for two refinements. Without charge they
follow `by_points` at any e. And in a thin collar around the domain the model is still solved, and
fades into them, so that the spline's small errors leave no jump.

All are continuous, with T >= 0, s >= 0 and 0 <= p <= e. The first law holds only roughly.
"""

from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline

from qgptables.cells.state import (
    CONJUGATION,
    MU,
    POSITIVE,
    T_SQUARED,
    CellState,
    StateSpline,
    as_matter,
    state_of,
)
from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.units import from_per_fm3, to_per_fm3
from qgptables.eos.physics.continuation.by_points import at_points
from qgptables.eos.physics.continuation.growth import UNSTABLE, shapes_of_states
from qgptables.eos.physics.continuation.layout import axes_for
from qgptables.eos.physics.continuation.nodes import continued_nodes
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.inverse.solver import Solver
from qgptables.eos.physics.model import Model

COLLAR = 1.02  # the model has a share in a domain that is widened by this factor
_HOTTEST_GEV = 1e3  # of the line without charge. Hotter matter is conformal.
_TEMPERATURES = 4000


class Continuation:
    """Continues to any finite densities (n, 4) with e >= 0, in GeV and fm.

    Keep it: the first charged cell makes the spline, which takes seconds.
    """

    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def spline(self) -> StateSpline:
        axes = axes_for(self._model.switch_gev_fm3)
        return StateSpline(axes, continued_nodes(self._model, axes).shapes)

    def __call__(self, densities: Array) -> CellState:
        """Return values that join the model's."""
        shapes = self._uncharged(as_matter(densities)[0][:, 0])
        charged = np.flatnonzero(densities[:, 1:].any(axis=1))
        if len(charged):
            with_charge = self._with_charge(shapes[charged], densities[charged])
            shapes[charged] = self._faded(with_charge, densities[charged])
        return state_of(shapes, densities)

    def _uncharged(self, energy: Array) -> Array:
        shapes = np.zeros((len(energy), len(CONJUGATION)))
        shapes[:, POSITIVE] = np.exp(self._line(np.log(energy).clip(*self._line.x[[0, -1]])))
        return shapes

    def _with_charge(self, uncharged: Array, densities: Array) -> Array:
        """Return the spline's shapes, scaled to meet these at zero density."""
        shapes = self.spline.shapes_at(densities)
        without = self.spline.shapes_at(densities * [1, 0, 0, 0])
        factors = uncharged[:, POSITIVE] / without[:, POSITIVE]
        shapes[:, POSITIVE] *= factors
        shapes[:, MU] *= np.sqrt(factors[:, [POSITIVE.index(T_SQUARED)]])
        return shapes

    def _faded(self, shapes: Array, densities: Array) -> Array:
        """Give the model its share in the cells that it solves within the collar."""
        found = self._collar.solve(from_per_fm3(densities))
        near = np.flatnonzero(found.is_solved())
        state = found.state.take(near)
        depth = (self._model.domain.reach_to(state.points) - 1) / (COLLAR - 1)
        share = (1 - depth.clip(0, 1)[:, None]) ** 2
        faded = shapes.copy()
        faded[near] += share * (shapes_of_states(state) - shapes[near])
        return faded

    @cached_property
    def _collar(self) -> Solver:
        return Solver(self._model.widened(COLLAR))

    @cached_property
    def _line(self) -> CubicSpline:
        """From ln e to the logarithms of the shapes without charge."""
        t_gev = np.geomspace(self._model.domain.t_range_gev[0], _HOTTEST_GEV, _TEMPERATURES)
        state = at_points(self._model, at_zero_density(t_gev))
        energy = to_per_fm3(state.energy_over_t4 * t_gev**4)
        if not np.all(np.diff(energy) > 0):
            raise OutOfRangeError(UNSTABLE)
        return CubicSpline(np.log(energy), np.log(shapes_of_states(state)[:, POSITIVE]))
