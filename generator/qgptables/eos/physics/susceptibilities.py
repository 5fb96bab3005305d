"""The susceptibilities at zero chemical potential, from the Hessian along the charge axes."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.regions import points_at
from qgptables.lattice.flavour import CHARGES, FOURTH_ORDER, PRESSURE, SECOND_ORDER

HIGHER_ORDER = ("B" * 6, "B" * 8)
NAMES = (PRESSURE, *SECOND_ORDER, *FOURTH_ORDER, *HIGHER_ORDER)

_NODES = chebyshev.chebpts1(17)
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
_REACH = (0.5, 0.25, 0.25)  # in mu/T: rounding in chi_800 limits mu_B, and pions limit mu_Q


class Route(NamedTuple):
    """A susceptibility is one element of the Hessian, differentiated along one charge axis."""

    axis: int  # in (B, Q, S)
    row: int  # in (T, B, Q, S)
    column: int


def hessian_route(name: str) -> Route:
    # On a tie the rarer charge stays in the element, since pions would round it away.
    charge = max("QSB", key=name.count)
    row, column = map(("T", *CHARGES).index, name.replace(charge, "", len(name) - 2))
    return Route(CHARGES.index(charge), row, column)


def susceptibilities(model: Model, t_gev: Array) -> dict[str, Array]:
    """Return each of `NAMES`, dimensionless, by differentiating a polynomial through Hessians."""
    centre = model(at_zero_density(t_gev))
    rays = [[points_at(t_gev, node * end) for node in _NODES] for end in np.diag(_REACH)]
    hessians = model.unchecked(np.array(rays)).hessian  # (axes, nodes, temperatures, 4, 4)

    results = {PRESSURE: centre.pressure_over_t4}
    for name in SECOND_ORDER:
        _, row, column = hessian_route(name)
        results[name] = centre.hessian[:, row, column]
    for name in (*FOURTH_ORDER, *HIGHER_ORDER):
        axis, row, column = hessian_route(name)
        order = len(name) - 2
        stencil = chebyshev.chebval(0, chebyshev.chebder(_TO_CHEBYSHEV, order))
        results[name] = stencil / _REACH[axis] ** order @ hessians[axis, :, :, row, column]
    return results
