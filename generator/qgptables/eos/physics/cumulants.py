"""The baryon susceptibilities at any chemical potential."""

from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State

# In mu_B/T. Five-point differences then err by about 1e-6 of chi_2, most of it in the window.
_STEP = 2e-3


class BaryonCumulants(NamedTuple):
    """The derivatives of p/T^4 in mu_B/T, at fixed T, mu_Q and mu_S."""

    chi_b2: Array
    chi_b3: Array
    chi_b4: Array


def baryon_cumulants(model: Model, state: State) -> BaryonCumulants:
    """Return them at the model's states, from differences of the exact second derivative.

    Only baryons enter that, so it keeps its precision where they are 1e-80 of a cold gas.
    """

    def second(steps: int) -> Array:
        moved = np.array(state.points, dtype=float)
        moved[..., 1] += steps * _STEP * state.t_gev
        return model.unchecked(moved).hessian[..., 1, 1]

    centre = state.hessian[..., 1, 1]
    far_left, left, right, far_right = map(second, (-2, -1, 1, 2))
    slope = (8 * (right - left) - (far_right - far_left)) / (12 * _STEP)
    curvature = (16 * (right + left) - (far_right + far_left) - 30 * centre) / (12 * _STEP**2)
    return BaryonCumulants(centre, slope, curvature)
