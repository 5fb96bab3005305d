"""Where the model is defined, and where data test it. Points are (..., 4): T, mu_B, mu_Q, mu_S in GeV."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import qmc

from qgptables.core.arrays import Array

T_RANGE_GEV = (0.03, 0.8)
BOX_GEV = np.array([0.6, 0.1, 0.25])
BALL_FROM_GEV, BALL_RADIUS = 0.17, 4.0
DESCRIPTION = (
    f"T from {T_RANGE_GEV[0]} to {T_RANGE_GEV[1]} GeV with |mu_B| <= {BOX_GEV[0]}, |mu_Q| <= {BOX_GEV[1]} "
    f"and |mu_S| <= {BOX_GEV[2]} GeV, and from T = {BALL_FROM_GEV} GeV up also |mu|/T <= {BALL_RADIUS:g}"
)

# The gas hands over to the quasi-partons in this window of T + WINDOW_CURVATURE mu_B^2.
WINDOW_GEV = (0.10, 0.14)
WINDOW_CURVATURE_PER_GEV = 0.11

COLLISION_T_GEV, COLLISION_MU_GEV = (0.14, 0.5), np.array([0.4, 0.05, 0.15])
TESTED_MU_OVER_T = np.array([3.5, 0.5, 1.2])
_SLACK = 1 + 1e-9  # grid nodes on a boundary are inside it, however they were rounded


def contains(points: Array) -> NDArray[np.bool_]:
    t_gev, mu_gev = points[..., 0], points[..., 1:]
    in_box = (np.abs(mu_gev) <= BOX_GEV * _SLACK).all(axis=-1)
    in_ball = (t_gev * _SLACK >= BALL_FROM_GEV) & (
        np.linalg.norm(mu_gev, axis=-1) <= BALL_RADIUS * _SLACK * t_gev
    )
    return in_range(t_gev, T_RANGE_GEV) & (in_box | in_ball)


def nearest(points: Array) -> Array:
    """Return the points (n, 4), with those outside moved onto the domain. For solvers, never for results."""
    t_gev, mu_gev = points[:, :1].clip(*T_RANGE_GEV), points[:, 1:]
    in_box = mu_gev.clip(-BOX_GEV, BOX_GEV)
    in_ball = mu_gev / np.maximum(
        np.linalg.norm(mu_gev, axis=1, keepdims=True) / (BALL_RADIUS * t_gev), 1
    )
    to_ball, to_box = (
        np.linalg.norm(moved - mu_gev, axis=1, keepdims=True) for moved in (in_ball, in_box)
    )
    # From just below the ball, the shorter way may be up in T, which moves the densities about six times as much.
    lift = np.maximum(BALL_FROM_GEV - t_gev, 0)
    return np.where(
        to_ball + 6 * lift < to_box, np.hstack([t_gev + lift, in_ball]), np.hstack([t_gev, in_box])
    )


def in_range(t_gev: Array, bounds: tuple[float, float]) -> NDArray[np.bool_]:
    return (t_gev * _SLACK >= bounds[0]) & (t_gev <= bounds[1] * _SLACK)


def within_tested_densities(points: Array) -> NDArray[np.bool_]:
    return (np.abs(points[..., 1:]) <= TESTED_MU_OVER_T * _SLACK * points[..., :1]).all(axis=-1)


def shifted_temperature(points: Array) -> Array:
    """Return the temperature at zero density that is as far from the crossover as the point is."""
    return points[..., 0] + WINDOW_CURVATURE_PER_GEV * points[..., 1] ** 2


def needs_gas(points: Array) -> NDArray[np.intp]:
    """Return the indices of the points (n, 4) at which the hadron gas has a share."""
    return np.flatnonzero(shifted_temperature(points) < WINDOW_GEV[1])


def sample_box(count: int, t_gev: tuple[float, float], *, seed: int, reach: float = 1.0) -> Array:
    """Return quasi-random points, even in ln T. With reach > 1 the surplus lies on faces and corners."""
    unit = qmc.Halton(4, rng=seed).random(count)
    return np.column_stack(
        [_log_uniform(unit[:, 0], t_gev), np.clip(reach * (2 * unit[:, 1:] - 1), -1, 1) * BOX_GEV]
    )


def sample_ball(
    count: int, t_gev: tuple[float, float], *, seed: int, radius: float = BALL_RADIUS
) -> Array:
    """Return quasi-random points, even in ln T and in the volume of the ball |mu|/T <= radius."""
    t, r, height, turn = qmc.Halton(4, rng=seed).random(count).T
    cosine, angle = 2 * height - 1, 2 * np.pi * turn
    sine = np.sqrt(1 - cosine**2)
    mu_over_t = radius * np.cbrt(r) * np.array([cosine, sine * np.cos(angle), sine * np.sin(angle)])
    return (_log_uniform(t, t_gev) * np.vstack([np.ones(count), mu_over_t])).T


def sample(count: int, *, seed: int) -> Array:
    """Return points of the whole domain: half in the box, half in the ball."""
    box = sample_box(count // 2, T_RANGE_GEV, seed=seed)
    return np.vstack(
        [box, sample_ball(count - len(box), (BALL_FROM_GEV, T_RANGE_GEV[1]), seed=seed)]
    )


def sample_collisions(count: int, *, seed: int) -> Array:
    """Return points in the range that a hydrodynamic simulation of a collision needs most."""
    return sample_box(count, COLLISION_T_GEV, seed=seed) * np.r_[1, COLLISION_MU_GEV / BOX_GEV]


def _log_uniform(unit: Array, bounds: tuple[float, float]) -> Array:
    return bounds[0] * (bounds[1] / bounds[0]) ** unit
