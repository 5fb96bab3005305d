"""The model's susceptibilities at zero chemical potential, from its Hessian along the three charge axes."""

import numpy as np
from numpy.polynomial import chebyshev

from qgptables.core.arrays import Array
from qgptables.eos.physics.model import Model
from qgptables.lattice.flavour import FOURTH_ORDER, SECOND_ORDER

NAMES = ("", *SECOND_ORDER, *FOURTH_ORDER, "B" * 6, "B" * 8)
_NODES = chebyshev.chebpts1(17)  # an odd count, so that mu = 0 is one of them
_REACH = np.array(
    [0.5, 0.25, 0.25]
)  # in mu/T: pions limit mu_Q, and rounding in chi_800 limits mu_B
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))


def hessian_route(charges: str) -> tuple[int, int, int]:
    """Return an axis (B, Q, S = 0, 1, 2), and the Hessian's element to differentiate along it."""
    axis = max(
        "QSB", key=charges.count
    )  # on a tie, keep the rarer charge in the element: pions would round it away
    row, column = map("TBQS".index, charges.replace(axis, "", len(charges) - 2))
    return "BQS".index(axis), row, column


def susceptibilities(model: Model, t_gev: Array) -> dict[str, Array]:
    """Return every susceptibility in `NAMES`, by differentiating a polynomial through exact Hessians."""
    points = np.ones((3, len(_NODES), len(t_gev), 4))
    points[..., 1:] = np.diag(_REACH)[:, None, None] * _NODES[:, None, None]
    hessian = model.with_masses(points * t_gev[:, None])[0].hessian
    centre = model(at_zero_density(t_gev))
    results = {"": centre.pressure}
    for charges in NAMES[1:]:
        (axis, row, column), order = hessian_route(charges), len(charges) - 2
        stencil = (
            chebyshev.chebval(0, chebyshev.chebder(_TO_CHEBYSHEV, order)) / _REACH[axis] ** order
        )
        results[charges] = (
            stencil @ hessian[axis, :, :, row, column] if order else centre.hessian[:, row, column]
        )
    return results


def at_zero_density(t_gev: Array) -> Array:
    return np.column_stack([t_gev, np.zeros((len(t_gev), 3))])
