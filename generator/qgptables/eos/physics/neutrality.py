"""Matter with no net strangeness and the charge of a heavy nucleus, and its isentropes."""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.regions import SLACK, Ball, Box, CutBall, Region
from qgptables.eos.physics.state import State

CHARGE_PER_BARYON = 0.4  # Z/A of gold and lead
_ITERATIONS = 400  # each moves mu by about T at most, and in the cold mu can be 160 times T
_CONVERGED = 1e-8  # a step in mu/T; Newton's method then leaves about its square
_STUCK = 1e-12  # a move in mu/T, of a search that the edge of the domain holds back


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
    return _search(model, np.column_stack([t_gev, mu_b_gev]), charge_per_baryon, None)


def solve_isentrope(
    model: Model,
    t_gev: Array,
    entropy_per_baryon: Array,
    *,
    charge_per_baryon: float | None = CHARGE_PER_BARYON,
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the neutral points with these T and s/n_B, in the manner of `solve_neutral`."""
    start = np.column_stack([t_gev, np.zeros(len(t_gev))])
    return _search(model, start, charge_per_baryon, 1 / entropy_per_baryon)


def _search(
    model: Model, start: Array, charge_per_baryon: float | None, baryons_per_entropy: Array | None
) -> tuple[Array, NDArray[np.bool_]]:
    """Newton's method from (T, mu_B). It moves mu_B only if there is an n_B/s to reach."""
    points = _onto_cross_section(model.domain, np.pad(start, [(0, 0), (0, 2)]))
    most_gev = most_mu_b_gev(model.domain, points[:, 0])
    solved = np.zeros(len(points), dtype=bool)
    active = np.arange(len(points))
    hints = None
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        here = points[active]
        t_gev = here[:, 0]
        state, hints = model.near(here, hints)
        step, along_mu_b = _neutral_steps(state, charge_per_baryon)
        size = np.abs(step).max(axis=1)
        step /= np.maximum(size, 1)[:, None]
        if baryons_per_entropy is not None:
            wanted = _mu_b_step(state, step, along_mu_b, baryons_per_entropy[active])
            ends = (np.array([[-1], [1]]) * most_gev[active] - here[:, 1]) / t_gev
            # Far from neutral matter, n_B/s says little about the way to go.
            step += along_mu_b * np.where(size > 1, 0, wanted.clip(*ends).clip(-1, 1))[:, None]
            size = np.maximum(size, np.abs(wanted))
        target = here + np.nan_to_num(step) * t_gev[:, None]
        points[active] = _onto_cross_section(model.domain, target)
        is_off = np.abs(state.t_gev - t_gev) > _STUCK * t_gev  # it was only near
        solved[active] = (size <= _CONVERGED) & ~is_off
        has_moved = np.abs(points[active] - here).max(axis=1) > _STUCK * t_gev
        goes_on = (has_moved | is_off) & ~solved[active]
        active = active[goes_on]
        hints = hints[goes_on]
    if charge_per_baryon is None:
        solved &= points[:, 2] == 0  # a band need not hold mu_Q = 0
    return points, solved


def _neutral_steps(state: State, charge_per_baryon: float | None) -> tuple[Array, Array]:
    """Return the change of (T, mu)/T that makes the states neutral, and one that keeps them so.

    The first leaves mu_B as it is, and the second raises it by T.
    """
    # Each condition is a combination of (s, n_B, n_Q, n_S) that must vanish.
    if charge_per_baryon is None:
        unknowns = slice(3, 4)
        conditions = np.array([[0, 0, 0, 1]])
    else:
        unknowns = slice(2, 4)
        conditions = np.array([[0, -charge_per_baryon, 1, 0], [0, 0, 0, 1]])
    jacobian = conditions @ state.hessian
    misfits = np.stack([state.gradient @ conditions.T, jacobian[:, :, 1]], axis=-1)
    steps = np.zeros((*state.points.shape, 2))
    steps[:, unknowns] = -np.linalg.solve(jacobian[:, :, unknowns], misfits)
    steps[:, 1, 1] = 1
    return steps[..., 0], steps[..., 1]


def _mu_b_step(state: State, step: Array, along_mu_b: Array, baryons_per_entropy: Array) -> Array:
    """Return the multiple of `along_mu_b` that, after `step`, gives this n_B/s."""
    present = state.baryons_over_t3 / state.entropy_over_t3
    slopes = (state.hessian[:, 1] - present[:, None] * state.hessian[:, 0]) / state.gradient[:, :1]
    lack = baryons_per_entropy - present - (slopes * step).sum(axis=1)
    return lack / (slopes * along_mu_b).sum(axis=1)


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
    if isinstance(region, CutBall):
        points = region.cut(points)
    room_gev = np.sqrt(np.maximum((region.mu_over_t * points[:, 0]) ** 2 - points[:, 1] ** 2, 0))
    length_gev = np.linalg.norm(points[:, 2:], axis=1)
    share = np.divide(room_gev, length_gev, out=np.ones(len(points)), where=length_gev > room_gev)
    return points[:, 2:] * share[:, None]
