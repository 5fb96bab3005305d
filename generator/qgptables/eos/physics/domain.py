"""Where a model is defined.

Points are arrays (..., 4) of T, mu_B, mu_Q and mu_S, in GeV.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Spec
from qgptables.eos.physics.limits import SLACK, moved_inside, reaches
from qgptables.eos.physics.regions import Ball, Band, Box, CutBall, Region, points_at

# Edges are sampled by drawing from a region this much larger, and moving the points back.
_EDGE_REACH = 2.0
_EDGE_REACH_IN_T = 1.1


# What a hydrodynamic simulation of a collision needs most. Tables' errors are measured there.
COLLISION_T_GEV = (0.14, 0.5)
COLLISION_BOX = Box(mu_b_gev=0.4, mu_q_gev=0.05, mu_s_gev=0.15)


class Domain(Spec):
    """A range of temperatures, with the chemical potentials in any of its regions."""

    t_range_gev: Interval
    regions: dict[str, Region]
    """By name. There is always a `box`."""

    @property
    def box(self) -> Box:
        box = self.regions["box"]
        assert isinstance(box, Box)
        return box

    @property
    def neutral_region(self) -> Box | Band:
        """The one that is made to hold neutral matter."""
        bands = (region for region in self.regions.values() if isinstance(region, Band))
        return next(bands, self.box)

    @property
    def description(self) -> str:
        low, high = self.t_range_gev
        regions = ", and ".join(region.description for region in self.regions.values())
        return f"T from {low:g} to {high:g} GeV with {regions}"

    def t_range_of(self, region: Region) -> tuple[float, float]:
        low, high = self.t_range_gev
        if isinstance(region, CutBall):
            return region.from_gev, region.whole_from_gev
        return (region.from_gev if isinstance(region, Ball) else low), high

    def neutral_reach_gev(self, t_gev: Array) -> Array:
        """Return the mu_B up to which the domain is made to hold neutral matter, at each T."""
        return self.neutral_region.most_mu_b_gev(t_gev)

    @property
    def limits(self) -> Array:
        """The domain, as kernels take it."""
        low, high = self.t_range_gev
        own = (region.limits for region in self.regions.values())
        return np.array([each._replace(least_t_gev=low, most_t_gev=high) for each in own])

    def contains(self, points: Array) -> NDArray[np.bool_]:
        return self.reach_to(points) <= SLACK

    def reach_to(self, points: Array) -> Array:
        """Return the factor by which the domain must be `widened` to hold the points."""
        return reaches(self.limits, points)

    def widened(self, reach: float) -> Self:
        low, high = self.t_range_gev
        regions = {name: region.widened(reach) for name, region in self.regions.items()}
        return self.model_copy(
            update={"t_range_gev": (low / reach, high * reach), "regions": regions}
        )

    def narrowed(self, share: float) -> Self:
        regions = {name: region.narrowed(share) for name, region in self.regions.items()}
        return self.model_copy(update={"regions": regions})

    def nearest(self, points: Array) -> Array:
        """Return the points (n, 4), with those outside moved onto the domain.

        This is for solvers. A result must never be moved.
        """
        return moved_inside(self.limits, points)

    def sample(self, count: int, *, seed: int) -> Array:
        """Return quasi-random points (count, 4), equally many in each region."""
        parts = [
            region.sample(len(share), self.t_range_of(region), seed=seed)
            for region, share in self._shares(count)
        ]
        return np.vstack(parts)

    def sample_edges(self, count: int, *, seed: int) -> Array:
        """Return quasi-random points (count, 4), most on the regions' faces, edges and corners."""
        parts = []
        for region, share in self._shares(count):
            low, high = self.t_range_of(region)
            wider_gev = (low / _EDGE_REACH_IN_T, high * _EDGE_REACH_IN_T)
            points = region.sample(len(share), wider_gev, seed=seed, reach=_EDGE_REACH)
            points[:, 0] = points[:, 0].clip(low, high)
            parts.append(region.nearest(points))
        return np.vstack(parts)

    def _shares(self, count: int) -> Iterator[tuple[Region, NDArray[np.intp]]]:
        shares = np.array_split(np.arange(count), len(self.regions))
        return zip(self.regions.values(), shares, strict=True)

    def sample_collisions(self, count: int, *, seed: int) -> Array:
        """Return quasi-random points (count, 4) in the part that collisions need most."""
        shared = {name: min(mu_gev, getattr(self.box, name)) for name, mu_gev in COLLISION_BOX}
        return Box(**shared).sample(count, COLLISION_T_GEV, seed=seed)


def at_zero_density(t_gev: Array) -> Array:
    """Return the points (n, 4) with these T and no chemical potential."""
    return points_at(t_gev, np.zeros(3))


def grid_points(*axes: Array) -> Array:
    """Return every combination of the axes' nodes: (*their lengths, their number)."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def in_range(t_gev: Array, bounds_gev: tuple[float, float]) -> NDArray[np.bool_]:
    low, high = bounds_gev
    return (t_gev * SLACK >= low) & (t_gev <= high * SLACK)
