"""The mu_Q and mu_S at which matter has no net strangeness and the charge of a heavy nucleus."""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.model import Model

CHARGE_PER_BARYON = 0.4  # Z/A of gold and lead
_ITERATIONS = 40
_CONVERGED = 1e-8  # a step in mu/T; Newton's method then leaves about its square


def solve_neutral(
    model: Model,
    t_gev: Array,
    mu_b_gev: Array,
    *,
    charge_per_baryon: float | None = CHARGE_PER_BARYON,
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the points (n, 4) in GeV with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None.

    The second result says where a solution was found. Elsewhere the point is just some point of
    the domain.
    """
    # Each condition is a combination of (s, n_B, n_Q, n_S) that must vanish.
    if charge_per_baryon is None:
        unknowns = slice(3, 4)
        conditions = np.array([[0, 0, 0, 1]])
    else:
        unknowns = slice(2, 4)
        conditions = np.array([[0, -charge_per_baryon, 1, 0], [0, 0, 0, 1]])

    points = np.column_stack([t_gev, mu_b_gev, np.zeros((len(t_gev), 2))])
    reach_gev = _reach(model.domain, t_gev, mu_b_gev, len(conditions))
    active = np.arange(len(points))
    for _ in range(_ITERATIONS):
        state = model(points[active])
        misfit = state.gradient @ conditions.T
        jacobian = (conditions @ state.hessian)[:, :, unknowns]
        step = -np.linalg.solve(jacobian, misfit[..., None])[..., 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        points[active, unknowns] += t_gev[active, None] * step / np.maximum(size, 1)
        points[:, 2:] = points[:, 2:].clip(-reach_gev, reach_gev)
        active = active[size[:, 0] > _CONVERGED]
        if not len(active):
            break
    return points, ~np.isin(np.arange(len(points)), active)


def _reach(domain: Domain, t_gev: Array, mu_b_gev: Array, unknowns: int) -> Array:
    """Return the largest |mu_Q| and |mu_S| (n, 2) that keep the search inside the domain.

    They are the box's. Where mu_B is past it, they span the cube in what is left of the ball.
    """
    room = np.maximum((domain.ball.mu_over_t * t_gev) ** 2 - mu_b_gev**2, 0)
    in_ball = np.sqrt(room / unknowns)[:, None]
    is_past_the_box = np.abs(mu_b_gev[:, None]) > domain.box.mu_b_gev
    return np.where(is_past_the_box, in_ball, [domain.box.mu_q_gev, domain.box.mu_s_gev])
