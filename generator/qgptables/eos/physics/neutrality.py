"""Matter with no net strangeness and the charge of a heavy nucleus, and its isentropes."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize.elementwise import find_root

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.regions import SLACK, Ball, Box, Region

CHARGE_PER_BARYON = 0.4  # Z/A of gold and lead
_ITERATIONS = 150  # each moves mu by T at most, and in the cold mu_S can be a hundred times T
_CONVERGED = 1e-8  # a step in mu/T; Newton's method then leaves about its square
_STUCK = 1e-12  # a move in mu/T, of a search that the edge of the domain holds back
_ISENTROPE_TOLERANCE = 1e-11  # relative, in s/n_B


def solve_neutral(
    model: Model,
    t_gev: Array,
    mu_b_gev: Array,
    *,
    charge_per_baryon: float | None = CHARGE_PER_BARYON,
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the points (n, 4) in GeV with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None.

    The second result says where a solution was found. Elsewhere the point is just some point of
    the domain, with this T and mu_B.
    """
    # Each condition is a combination of (s, n_B, n_Q, n_S) that must vanish.
    if charge_per_baryon is None:
        unknowns = slice(3, 4)
        conditions = np.array([[0, 0, 0, 1]])
    else:
        unknowns = slice(2, 4)
        conditions = np.array([[0, -charge_per_baryon, 1, 0], [0, 0, 0, 1]])

    start = np.column_stack([t_gev, mu_b_gev, np.zeros((len(t_gev), 2))])
    points = _onto_cross_section(model.domain, start)
    solved = np.zeros(len(points), dtype=bool)
    active = np.arange(len(points))
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        state = model(points[active])
        misfit = state.gradient @ conditions.T
        jacobian = (conditions @ state.hessian)[:, :, unknowns]
        step = -np.linalg.solve(jacobian, misfit[..., None])[..., 0]
        size = np.abs(step).max(axis=1)
        target = state.points.copy()
        target[:, unknowns] += step * (state.t_gev / np.maximum(size, 1))[:, None]
        points[active] = _onto_cross_section(model.domain, target)
        solved[active] = size <= _CONVERGED
        has_moved = np.abs(points[active] - state.points).max(axis=1) > _STUCK * state.t_gev
        active = active[has_moved & ~solved[active]]
    if charge_per_baryon is None:
        solved &= points[:, 2] == 0  # a band need not hold mu_Q = 0
    return points, solved


def solve_isentrope(
    model: Model,
    t_gev: Array,
    entropy_per_baryon: Array,
    *,
    charge_per_baryon: float | None = CHARGE_PER_BARYON,
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the neutral points with these T and s/n_B, in the manner of `solve_neutral`."""

    def excess(mu_b_gev: Array, t_gev: Array, wanted: Array) -> Array:
        points, _ = solve_neutral(model, t_gev, mu_b_gev, charge_per_baryon=charge_per_baryon)
        state = model(points)
        return state.baryons_over_t3 / state.entropy_over_t3 * wanted - 1

    mu_b_gev = np.zeros(len(t_gev))
    is_found = np.isinf(entropy_per_baryon)
    dense = ~is_found
    if dense.any():
        wanted = entropy_per_baryon[dense]
        last_gev = np.sign(wanted) * most_mu_b_gev(model.domain, t_gev[dense])
        root = find_root(
            excess,
            (np.minimum(last_gev, 0), np.maximum(last_gev, 0)),
            args=(t_gev[dense], wanted),
            tolerances={"fatol": _ISENTROPE_TOLERANCE},
        )
        is_found[dense] = root.success
        mu_b_gev[dense] = np.where(root.success, root.x, last_gev)
    points, solved = solve_neutral(model, t_gev, mu_b_gev, charge_per_baryon=charge_per_baryon)
    return points, solved & is_found


def most_mu_b_gev(domain: Domain, t_gev: Array) -> Array:
    """Return the largest |mu_B| that the domain holds at each of its temperatures."""
    return np.max([_reach_gev(region, t_gev) for region in domain.regions.values()], axis=0)


def _reach_gev(region: Region, t_gev: Array) -> Array:
    """Return a region's largest |mu_B|, which is negative where it holds nothing."""
    if isinstance(region, Box):
        return np.full(len(t_gev), region.mu_b_gev)
    if isinstance(region, Ball):
        return np.where(t_gev * SLACK >= region.from_gev, region.mu_over_t * t_gev, -1.0)
    return region.most_mu_b_gev(t_gev)


def _onto_cross_section(domain: Domain, points: Array) -> Array:
    """Return the nearest points of the domain that have the same T and mu_B, if there are any."""
    nearest = points.copy()
    least_gev = np.full(len(points), np.inf)
    for region in domain.regions.values():
        others_gev = _clipped(region, points)
        distance_gev = np.linalg.norm(others_gev - points[:, 2:], axis=1)
        holds_mu_b = np.abs(points[:, 1]) <= _reach_gev(region, points[:, 0]) * SLACK
        is_nearer = holds_mu_b & (distance_gev < least_gev)
        nearest[is_nearer, 2:] = others_gev[is_nearer]
        least_gev[is_nearer] = distance_gev[is_nearer]
    return nearest


def _clipped(region: Region, points: Array) -> Array:
    """Return mu_Q and mu_S (n, 2), moved into the region at fixed T and mu_B."""
    if not isinstance(region, Ball):
        return region.nearest(points)[:, 2:]
    room_gev = np.sqrt(np.maximum((region.mu_over_t * points[:, 0]) ** 2 - points[:, 1] ** 2, 0))
    length_gev = np.linalg.norm(points[:, 2:], axis=1)
    share = np.divide(room_gev, length_gev, out=np.ones(len(points)), where=length_gev > room_gev)
    return points[:, 2:] * share[:, None]
