"""The regions of chemical potentials that a domain is made of.

Points are arrays (..., 4) of T, mu_B, mu_Q and mu_S, in GeV. Every region has these methods:

- `widened` makes it larger by a factor.
- `narrowed` scales its chemical potentials only, so that neutral matter stays inside.
- `sample` draws points, from a region that is `reach` times as large.
"""

from abc import abstractmethod
from typing import Self

import numpy as np
import scipy
from pydantic import Field

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Spec
from qgptables.eos.physics.limits import Limits, cross_section, moved_inside, reaches


class _Region(Spec):
    @property
    @abstractmethod
    def limits(self) -> Limits: ...

    def reach_to(self, points: Array) -> Array:
        """Return the factor by which it must be `widened` to hold each of the points."""
        return reaches(np.array([self.limits]), points)

    def nearest(self, points: Array) -> Array:
        """Return the points (n, 4), moved onto it by a short way."""
        return moved_inside(np.array([self.limits]), points)

    def shrunk(self, points: Array) -> Array:
        """Return the points (n, 4), moved onto it by scaling their mu/T."""
        own = self.limits
        t_gev, mu_b, *others = (points * np.maximum(own.from_gev / points[:, :1], 1)).T
        centre, half_width = cross_section(own, mu_b)
        growth = np.outer([own.q_spread, own.s_spread], np.abs(mu_b))
        across = (np.abs(np.subtract(others, centre)) - growth) / (half_width - growth)
        along = np.abs(mu_b) / self.most_mu_b_gev(t_gev)
        in_ball = np.linalg.norm([mu_b, *others], axis=0) / (own.mu_over_t * t_gev)
        excess = np.max([*across, along, in_ball], axis=0, initial=1)
        return np.column_stack([t_gev, *([mu_b, *others] / excess)])

    def most_mu_b_gev(self, t_gev: Array) -> Array:
        return np.maximum(self.limits.mu_b_gev, self.limits.mu_b_over_t * t_gev)


class Box(_Region):
    """The largest |mu| of each charge."""

    mu_b_gev: float = Field(gt=0, le=1)
    """The largest |mu_B|."""
    mu_q_gev: float = Field(gt=0, le=1)
    """The largest |mu_Q|."""
    mu_s_gev: float = Field(gt=0, le=1)
    """The largest |mu_S|."""

    @property
    def corner_gev(self) -> Array:
        return np.array([self.mu_b_gev, self.mu_q_gev, self.mu_s_gev])

    @property
    def description(self) -> str:
        return (
            f"|mu_B| <= {self.mu_b_gev:g}, |mu_Q| <= {self.mu_q_gev:g} "
            f"and |mu_S| <= {self.mu_s_gev:g} GeV"
        )

    @property
    def mu_b_description(self) -> str:
        return f"{self.mu_b_gev:g} GeV"

    @property
    def limits(self) -> Limits:
        return Limits(
            mu_b_gev=self.mu_b_gev, q_margin_gev=self.mu_q_gev, s_margin_gev=self.mu_s_gev
        )

    def widened(self, reach: float) -> Self:
        return self.model_copy(update={name: reach * mu_gev for name, mu_gev in self})

    def narrowed(self, share: float) -> Self:
        return self.widened(share)

    def sample(
        self, count: int, t_range_gev: tuple[float, float], *, seed: int, reach: float = 1.0
    ) -> Array:
        """Return quasi-random points, even in ln T. Those outside go onto the faces and corners."""
        unit = _halton(count, seed)
        mu_gev = _across(unit[:, 1:], reach) * self.corner_gev
        return np.column_stack([_log_uniform(unit[:, 0], t_range_gev), mu_gev])


class Ball(_Region):
    """Hot matter, whose chemical potentials may grow with T."""

    from_gev: Positive
    """The lowest temperature."""
    mu_over_t: float = Field(gt=0, le=10)
    """The radius: the largest length of (mu_B, mu_Q, mu_S)/T."""

    @property
    def description(self) -> str:
        return f"from T = {self.from_gev:g} GeV up also |mu|/T <= {self.mu_over_t:g}"

    @property
    def limits(self) -> Limits:
        return Limits(from_gev=self.from_gev, mu_over_t=self.mu_over_t)

    def widened(self, reach: float) -> Self:
        wider = {"from_gev": self.from_gev / reach, "mu_over_t": self.mu_over_t * reach}
        return self.model_copy(update=wider)

    def narrowed(self, share: float) -> Self:
        return self.model_copy(update={"mu_over_t": self.mu_over_t * share})

    def sample(
        self, count: int, t_range_gev: tuple[float, float], *, seed: int, reach: float = 1.0
    ) -> Array:
        """Return quasi-random points, even in ln T and in a ball of `reach` times the radius."""
        heat, volume, height, turn = _halton(count, seed).T
        cosine = 2 * height - 1
        sine = np.sqrt(1 - cosine**2)
        angle = 2 * np.pi * turn
        direction = np.array([cosine, sine * np.cos(angle), sine * np.sin(angle)])
        mu_over_t = reach * self.mu_over_t * np.cbrt(volume) * direction
        return points_at(_log_uniform(heat, t_range_gev), mu_over_t.T)


class CutBall(Ball):
    """A ball without the parts in which a hadron gas's pions or kaons would condense."""

    mu_q_gev: Positive
    """The largest |mu_Q|."""
    mu_s_gev: Positive
    whole_from_gev: Positive
    """From this temperature on another region holds all of it, so it is not sampled there."""

    @property
    def description(self) -> str:
        return (
            f"{super().description} if |mu_Q| <= {self.mu_q_gev:g} "
            f"and |mu_S| <= {self.mu_s_gev:g} GeV"
        )

    @property
    def limits(self) -> Limits:
        return super().limits._replace(q_margin_gev=self.mu_q_gev, s_margin_gev=self.mu_s_gev)

    def widened(self, reach: float) -> Self:
        cuts = {"mu_q_gev": self.mu_q_gev * reach, "mu_s_gev": self.mu_s_gev * reach}
        return super().widened(reach).model_copy(update=cuts)

    def sample(
        self, count: int, t_range_gev: tuple[float, float], *, seed: int, reach: float = 1.0
    ) -> Array:
        """Return those of the whole ball, with mu_Q shrunk into the cut."""
        points = super().sample(count, t_range_gev, seed=seed, reach=reach)
        points[:, 2] *= np.minimum(self.mu_q_gev / (self.mu_over_t * points[:, 0]), 1)
        most_gev = np.array([np.inf, np.inf, self.mu_q_gev, self.mu_s_gev])
        return points.clip(-most_gev, most_gev)


class Band(_Region):
    """A wedge around heavy-ion matter, which has n_S = 0 and n_Q/n_B from 0.4 to 0.5.

    Where that matter lies depends on the model, so a check confirms that the wedge holds it.
    """

    mu_b_gev: float = Field(gt=0, le=0.85)
    """The largest |mu_B| in cold matter."""
    mu_b_over_t: float = Field(gt=0, le=10)
    """|mu_B| goes up to the larger of mu_b_gev and this times T."""
    mu_q_over_mu_b: Interval
    """The range of mu_Q/mu_B, before the margin is added."""
    mu_s_over_mu_b: Interval
    """The range of mu_S/mu_B, before the margin is added."""
    mu_q_margin_gev: Positive
    """What is added on both sides of the range of mu_Q."""
    mu_s_margin_gev: Positive
    """What is added on both sides of the range of mu_S."""

    @property
    def description(self) -> str:
        q_low, q_high = self.mu_q_over_mu_b
        s_low, s_high = self.mu_s_over_mu_b
        return (
            f"for |mu_B| <= {self.mu_b_description} also mu_Q within "
            f"{self.mu_q_margin_gev:g} GeV of {q_low:g} to {q_high:g} mu_B, with mu_S within "
            f"{self.mu_s_margin_gev:g} GeV of {s_low:g} to {s_high:g} mu_B"
        )

    @property
    def mu_b_description(self) -> str:
        return f"max({self.mu_b_gev:g} GeV, {self.mu_b_over_t:g} T)"

    @property
    def limits(self) -> Limits:
        q_low, q_high = self.mu_q_over_mu_b
        s_low, s_high = self.mu_s_over_mu_b
        return Limits(
            mu_b_gev=self.mu_b_gev,
            mu_b_over_t=self.mu_b_over_t,
            q_slope=(q_low + q_high) / 2,
            q_spread=(q_high - q_low) / 2,
            q_margin_gev=self.mu_q_margin_gev,
            s_slope=(s_low + s_high) / 2,
            s_spread=(s_high - s_low) / 2,
            s_margin_gev=self.mu_s_margin_gev,
        )

    def cross_section(self, mu_b_gev: Array) -> tuple[Array, Array]:
        """Return the centre and the half width (..., 2) of mu_Q and mu_S at these mu_B, in GeV."""
        centre, half_width = cross_section(self.limits, mu_b_gev)
        return np.stack(centre, axis=-1), np.stack(half_width, axis=-1)

    def widened(self, reach: float) -> Self:
        def wider(size: float | tuple[float, float]) -> float | tuple[float, ...]:
            if not isinstance(size, tuple):
                return reach * size
            middle = sum(size) / 2
            return tuple(middle + reach * (end - middle) for end in size)

        return self.model_copy(update={name: wider(size) for name, size in self})

    def narrowed(self, share: float) -> Self:
        sizes = {name: share * size for name, size in self if not isinstance(size, tuple)}
        return self.model_copy(update=sizes)

    def sample(
        self, count: int, t_range_gev: tuple[float, float], *, seed: int, reach: float = 1.0
    ) -> Array:
        """Return quasi-random points, even in ln T. Those outside go onto the faces and corners."""
        unit = _halton(count, seed)
        t_gev = _log_uniform(unit[:, 0], t_range_gev)
        mu_b_gev = _across(unit[:, 1], reach) * self.most_mu_b_gev(t_gev)
        centre, half_width = self.cross_section(mu_b_gev)
        return np.column_stack([t_gev, mu_b_gev, centre + _across(unit[:, 2:], reach) * half_width])


Region = Box | Ball | Band


def points_at(t_gev: Array, mu_over_t: Array) -> Array:
    """Return the points (n, 4) with these T (n,) and these mu/T, which are (3,) or (n, 3)."""
    return np.column_stack([t_gev, t_gev[:, None] * mu_over_t])


def _halton(count: int, seed: int) -> Array:
    # SciPy loads `stats` only now. That takes half a second, which many commands can save.
    return scipy.stats.qmc.Halton(4, rng=seed).random(count)


def _across(unit: Array, reach: float) -> Array:
    return np.clip(reach * (2 * unit - 1), -1, 1)


def _log_uniform(unit: Array, bounds: tuple[float, float]) -> Array:
    low, high = bounds
    return low * (high / low) ** unit
