"""The model and its continuation on the nodes of a grid against the densities."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from qgptables.cells import spline
from qgptables.cells.axes import Axes
from qgptables.cells.state import CONJUGATION, CS2, PRESSURE, T_SQUARED, points_of
from qgptables.core.arrays import Array
from qgptables.eos.physics.continuation.extension import Mask, beside, extended, mirrored
from qgptables.eos.physics.continuation.growth import grow
from qgptables.eos.physics.continuation.rising import make_rising
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import MAX_CS2

# The least shapes, as shares of those that the same e has without charge.
_LEAST_SHARES = {T_SQUARED: 0.06, PRESSURE: 0.1, CS2: 0.1}
_MOST = np.array([np.inf, np.inf, np.inf, np.inf, MAX_CS2, MAX_CS2])


class Nodes(NamedTuple):
    shapes: Array  # (x_e, x_b, x_q, x_s, 6), as in `cells.state`
    solved: Mask  # where they are the model's, in its domain or somewhat past it


def continued_nodes(model: Model, axes: Axes) -> Nodes:
    shapes, solved = grow(model, axes)
    inside = solved.copy()
    points = points_of(shapes, axes.energies[:, None, None, None])
    inside[solved] = model.domain.contains(points[solved])
    least = _least_shapes(shapes, solved, axes)
    shapes, is_far = extended(shapes, solved, least, _MOST)
    shapes = mirrored(shapes, CONJUGATION)

    # A spline lies between its coefficients, so bounds on those hold between the nodes too.
    coefficients = spline.coefficients_of(shapes)
    coefficients[is_far] = shapes[is_far]
    coefficients = coefficients.clip(least, _MOST)
    t_squared, pressure = coefficients[..., T_SQUARED], coefficients[..., PRESSURE]
    # Moving a coefficient near the domain shows inside it, so those move last, and only for p.
    is_remote = ~ndimage.maximum_filter(inside, size=3)
    pressure[...] = make_rising(pressure, 1, axes, [is_remote, ~inside & ~beside(inside), ~inside])
    t_squared[...] = make_rising(t_squared, 1 / 2, axes, [is_remote & ~solved])
    return Nodes(mirrored(spline.values_of(coefficients), CONJUGATION), solved)


def _least_shapes(shapes: Array, solved: Mask, axes: Axes) -> Array:
    """Return them as (x_e, 1, 1, 1, 6). A row that the model does not reach takes its nearest."""
    uncharged = axes.uncharged
    x_e = axes.nodes[0]
    known = solved[uncharged]
    least = np.full((len(x_e), shapes.shape[-1]), -np.inf)
    for column, share in _LEAST_SHARES.items():
        least[:, column] = share * np.interp(x_e, x_e[known], shapes[uncharged][known, column])
    return least[:, None, None, None]
