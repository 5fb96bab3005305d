"""The mu_Q and mu_S at which matter has no net strangeness and the charge of a heavy nucleus."""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import BALL_RADIUS, BOX_GEV
from qgptables.eos.physics.model import Model

CHARGE_PER_BARYON = 0.4
_ITERATIONS = 40
_CONVERGED = 1e-8  # a step in mu/T; Newton's method then leaves about its square


def solve_neutral(
    model: Model,
    t_gev: Array,
    mu_b_gev: Array,
    *,
    charge_per_baryon: float | None = CHARGE_PER_BARYON,
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the points (n, 4) with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None.

    The second result says where a solution was found. Elsewhere the point is just some point of the domain.
    """
    points = np.column_stack([t_gev, mu_b_gev, np.zeros((len(t_gev), 2))])
    unknowns = slice(3 if charge_per_baryon is None else 2, 4)
    conditions = np.array(
        [[0, 0, 0, 0], [0, 0, 0, 0], [0, -(charge_per_baryon or 0), 1, 0], [0, 0, 0, 1]]
    )[unknowns]
    # Stay in the box; or, where mu_B is past it, in the cube that fits into what is left of the ball.
    in_ball = np.sqrt(
        np.maximum((BALL_RADIUS * t_gev) ** 2 - mu_b_gev**2, 0) / (4 - unknowns.start)
    )
    reach = np.where(np.abs(mu_b_gev[:, None]) > BOX_GEV[0], in_ball[:, None], BOX_GEV[1:])
    active = np.arange(len(points))
    for _ in range(_ITERATIONS):
        state = model(points[active])
        jacobian = (conditions @ state.hessian)[:, :, unknowns]
        step = -np.linalg.solve(jacobian, (state.gradient @ conditions.T)[..., None])[..., 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        points[active, unknowns] += t_gev[active, None] * step / np.maximum(size, 1)
        points[:, 2:] = points[:, 2:].clip(-reach, reach)
        active = active[size[:, 0] > _CONVERGED]
        if not len(active):
            break
    return points, ~np.isin(np.arange(len(points)), active)
