"""Where a model is defined, and where data test it.

Points are arrays (..., 4) of T, mu_B, mu_Q and mu_S, in GeV.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator
from scipy.stats import qmc

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Spec

_SLACK = 1 + 1e-9  # grid nodes on a boundary are inside it, however they were rounded
_T_LEVERAGE = 6  # a step in T moves the densities about this many times as much as one in mu
# The checks and the exports rely on these temperatures, and the lattice curves end at the last.
_NEEDED_T_GEV = (0.04, 0.6)
_WIDEST_T_GEV = (0.001, 2.0)


class Box(Spec):
    """The largest |mu| of each charge."""

    mu_b_gev: float = Field(gt=0, le=1)
    mu_q_gev: float = Field(gt=0, le=1)
    mu_s_gev: float = Field(gt=0, le=1)

    @property
    def corner_gev(self) -> Array:
        return np.array([self.mu_b_gev, self.mu_q_gev, self.mu_s_gev])

    def contains(self, points: Array) -> NDArray[np.bool_]:
        return np.all(np.abs(points[..., 1:]) <= self.corner_gev * _SLACK, axis=-1)

    def sample(
        self, count: int, t_range_gev: tuple[float, float], *, seed: int, reach: float = 1.0
    ) -> Array:
        """Return quasi-random points, even in ln T.

        With `reach` above 1 they are drawn from a box that much larger, and those outside are
        moved onto the faces and corners.
        """
        unit = qmc.Halton(4, rng=seed).random(count)
        mu_gev = np.clip(reach * (2 * unit[:, 1:] - 1), -1, 1) * self.corner_gev
        return np.column_stack([_log_uniform(unit[:, 0], t_range_gev), mu_gev])


class Ball(Spec):
    """Hot matter, whose chemical potentials may grow with T."""

    from_gev: Positive
    """The lowest temperature."""
    mu_over_t: float = Field(gt=0, le=10)
    """The radius: the largest length of (mu_B, mu_Q, mu_S)/T."""

    def contains(self, points: Array) -> NDArray[np.bool_]:
        t_gev = points[..., 0]
        is_hot = t_gev * _SLACK >= self.from_gev
        is_near = np.linalg.norm(points[..., 1:], axis=-1) <= self.mu_over_t * _SLACK * t_gev
        return is_hot & is_near

    def sample(
        self, count: int, t_range_gev: tuple[float, float], *, seed: int, reach: float = 1.0
    ) -> Array:
        """Return quasi-random points, even in ln T and in a ball of `reach` times the radius."""
        heat, volume, height, turn = qmc.Halton(4, rng=seed).random(count).T
        cosine = 2 * height - 1
        sine = np.sqrt(1 - cosine**2)
        angle = 2 * np.pi * turn
        direction = np.array([cosine, sine * np.cos(angle), sine * np.sin(angle)])
        mu_over_t = reach * self.mu_over_t * np.cbrt(volume) * direction
        return points_at(_log_uniform(heat, t_range_gev), mu_over_t.T)


class TestedRegion(Spec):
    """Where lattice data test the networks, so that a table's status can be 0."""

    t_range_gev: Interval
    mu_b_over_t: Positive
    mu_q_over_t: Positive
    mu_s_over_t: Positive

    def contains(self, points: Array) -> NDArray[np.bool_]:
        corner = np.array([self.mu_b_over_t, self.mu_q_over_t, self.mu_s_over_t])
        is_dilute = (np.abs(points[..., 1:]) <= corner * _SLACK * points[..., :1]).all(axis=-1)
        return in_range(points[..., 0], self.t_range_gev) & is_dilute

    @property
    def description(self) -> str:
        low, high = self.t_range_gev
        temperatures = f"T from {low:g} to {high:g}" if low > 0 else f"T <= {high:g}"
        return (
            f"{temperatures} GeV, |mu_B|/T <= {self.mu_b_over_t:g}, "
            f"|mu_Q|/T <= {self.mu_q_over_t:g} and |mu_S|/T <= {self.mu_s_over_t:g}"
        )


# What a hydrodynamic simulation of a collision needs most. Tables' errors are measured there.
_COLLISION_T_GEV = (0.14, 0.5)
_COLLISION_BOX = Box(mu_b_gev=0.4, mu_q_gev=0.05, mu_s_gev=0.15)


class Domain(Spec):
    """A range of temperatures, with the chemical potentials in the box or in the ball."""

    t_range_gev: Interval
    box: Box
    ball: Ball
    tested: TestedRegion

    @model_validator(mode="after")
    def _has_usable_temperatures(self) -> Self:
        low, high = self.t_range_gev
        lows = (_WIDEST_T_GEV[0], _NEEDED_T_GEV[0])
        highs = (_NEEDED_T_GEV[1], _WIDEST_T_GEV[1])
        if not (lows[0] <= low <= lows[1] and highs[0] <= high <= highs[1]):
            raise ValueError(
                f"t_range_gev must start between {lows[0]:g} and {lows[1]:g} GeV, "
                f"and end between {highs[0]:g} and {highs[1]:g} GeV"
            )
        if not low <= self.ball.from_gev < high:
            raise ValueError("ball.from_gev must lie within t_range_gev")
        return self

    @property
    def description(self) -> str:
        low, high = self.t_range_gev
        return (
            f"T from {low:g} to {high:g} GeV with |mu_B| <= {self.box.mu_b_gev:g}, "
            f"|mu_Q| <= {self.box.mu_q_gev:g} and |mu_S| <= {self.box.mu_s_gev:g} GeV, "
            f"and from T = {self.ball.from_gev:g} GeV up also |mu|/T <= {self.ball.mu_over_t:g}"
        )

    def contains(self, points: Array) -> NDArray[np.bool_]:
        has_mu_inside = self.box.contains(points) | self.ball.contains(points)
        return in_range(points[..., 0], self.t_range_gev) & has_mu_inside

    def nearest(self, points: Array) -> Array:
        """Return the points (n, 4), with those outside moved onto the domain.

        This is for solvers. A result must never be moved.
        """
        t_gev = points[:, :1].clip(*self.t_range_gev)
        mu_gev = points[:, 1:]
        in_box = mu_gev.clip(-self.box.corner_gev, self.box.corner_gev)
        in_ball = mu_gev / np.maximum(_lengths(mu_gev) / (self.ball.mu_over_t * t_gev), 1)
        # From just below the ball, the shorter way may be up in T.
        lift_gev = np.maximum(self.ball.from_gev - t_gev, 0)
        to_ball = _lengths(in_ball - mu_gev) + _T_LEVERAGE * lift_gev
        to_box = _lengths(in_box - mu_gev)
        return np.where(
            to_ball < to_box, np.hstack([t_gev + lift_gev, in_ball]), np.hstack([t_gev, in_box])
        )

    def sample(self, count: int, *, seed: int) -> Array:
        """Return quasi-random points (count, 4): half in the box, and half in the ball."""
        in_box = self.box.sample(count // 2, self.t_range_gev, seed=seed)
        hot_gev = (self.ball.from_gev, self.t_range_gev[1])
        return np.vstack([in_box, self.ball.sample(count - len(in_box), hot_gev, seed=seed)])

    def sample_collisions(self, count: int, *, seed: int) -> Array:
        """Return quasi-random points (count, 4) in the part that collisions need most."""
        shared = {name: min(mu_gev, getattr(self.box, name)) for name, mu_gev in _COLLISION_BOX}
        return Box(**shared).sample(count, _COLLISION_T_GEV, seed=seed)


def points_at(t_gev: Array, mu_over_t: Array) -> Array:
    """Return the points (n, 4) with these T (n,) and these mu/T, which are (3,) or (n, 3)."""
    return np.column_stack([t_gev, t_gev[:, None] * mu_over_t])


def at_zero_density(t_gev: Array) -> Array:
    """Return the points (n, 4) with these T and no chemical potential."""
    return points_at(t_gev, np.zeros(3))


def grid_points(*axes: Array) -> Array:
    """Return every combination of the axes' nodes: (*their lengths, their number)."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def in_range(t_gev: Array, bounds_gev: tuple[float, float]) -> NDArray[np.bool_]:
    low, high = bounds_gev
    return (t_gev * _SLACK >= low) & (t_gev <= high * _SLACK)


def _lengths(mu_gev: Array) -> Array:
    return np.linalg.norm(mu_gev, axis=1, keepdims=True)


def _log_uniform(unit: Array, bounds: tuple[float, float]) -> Array:
    low, high = bounds
    return low * (high / low) ** unit
