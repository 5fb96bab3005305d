"""The three collision systems, their optical Glauber geometry, and how R_AA is averaged over it."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline

from qgptables.core.arrays import Array

IMPACT_FM = 1.2 * np.arange(13)
PT_GEV = np.array([0.0, 2, 4, 6, 9, 12, 16, 22, 30])
UPSILON_MASS_GEV = 9.46
_NO_MEDIUM_FM = 16.0  # from here on no medium reaches the lowest switch, so R_AA = 1
_FINE_IMPACT_FM = np.linspace(0, 20, 201)
_BINARY_SHARE = 0.15


@cache
def thickness(mass_number: int, radius_fm: float, skin_fm: float) -> CubicSpline:
    """Return the Woods-Saxon T_A(s) in fm^-2, normalised to the mass number."""
    s = np.linspace(0, 45, 451)
    column = np.trapezoid(1 / (1 + np.exp((np.hypot(s[:, None], s) - radius_fm) / skin_fm)), s)
    return CubicSpline(
        s, column * mass_number / CubicSpline(s, 2 * np.pi * s * column).integrate(0, s[-1])
    )


@dataclass(frozen=True)
class System:
    sqrt_s_gev: float
    mass_number: int
    radius_fm: float
    skin_fm: float
    cross_section_fm2: float  # inelastic, nucleon-nucleon: arXiv:1710.07098
    central_t_gev: float  # at b = 0 and 0.6 fm: Table 3
    mean_square_pt: float  # GeV^2: Eq. (8)
    pt_max_gev: float  # the acceptance of R_AA against centrality
    centrality_max: float  # in per cent: the acceptance of R_AA against pT
    shadowing_error: float  # of EPS09's gluon ratios squared, averaged, at pT = 0
    # Our fit of ln(N_part - 2) = ln(N) - a c - b c^2 - d c^4 to the Monte Carlo Glauber figures that CMS and PHENIX
    # quote at centrality c. An optical model has up to 16 fewer, which would shift R_AA against their N_part by 20%.
    participant_fit: tuple[float, float, float, float]

    @cached_property
    def _thickness(self) -> CubicSpline:
        return thickness(self.mass_number, self.radius_fm, self.skin_fm)

    def densities(self, b_fm: float, x: Any, y: Any) -> tuple[Array, Array]:
        """Return the densities of participants and of binary collisions. The nuclei are at x = +-b/2."""
        one, other = (self._thickness(np.hypot(x + side * b_fm / 2, y)) for side in (1, -1))
        struck = [
            1 - (1 - self.cross_section_fm2 * t / self.mass_number) ** self.mass_number
            for t in (other, one)
        ]
        return one * struck[0] + other * struck[1], self.cross_section_fm2 * one * other

    def entropy_profile(self, b_fm: float, x: Any, y: Any) -> Array:
        """Return the initial entropy density, over that at the centre of a head-on collision."""
        here, centre = (
            (1 - _BINARY_SHARE) * n[0] / 2 + _BINARY_SHARE * n[1]
            for n in (self.densities(b_fm, x, y), self.densities(0, 0, 0))
        )
        return here / centre

    @cached_property
    def _collisions(self) -> Array:
        """N_coll on the fine impact parameters."""
        axis, coarse = np.arange(0.2, 14, 0.4), _FINE_IMPACT_FM[::5]
        totals = [4 * 0.4**2 * self.densities(b, axis[:, None], axis)[1].sum() for b in coarse]
        return np.exp(CubicSpline(coarse, np.log(totals))(_FINE_IMPACT_FM))

    @cached_property
    def _centrality(self) -> Array:
        """The share of events under each fine impact parameter."""
        events = cumulative_trapezoid(
            _FINE_IMPACT_FM * -np.expm1(-self._collisions), _FINE_IMPACT_FM, initial=0
        )
        return events / events[-1]

    def participants(self, b_fm: Any) -> Array:
        """Return the N_part that experiments quote for the centrality of this impact parameter."""
        c, (most, a, b, d) = (
            np.interp(b_fm, _FINE_IMPACT_FM, self._centrality),
            self.participant_fit,
        )
        return 2 + most * np.exp(-a * c - b * c**2 - d * c**4)

    def impact_at(self, participants: Any) -> Array:
        return np.interp(
            -np.log(participants), -np.log(self.participants(_FINE_IMPACT_FM)), _FINE_IMPACT_FM
        )

    def centrality_bin(self, low: float, high: float) -> tuple[Array, Array]:
        """Return impact parameters that cover a bin in per cent, and the yields there in arbitrary units."""
        first, last = np.interp([low, high], 100 * self._centrality, _FINE_IMPACT_FM)
        edges = np.linspace(first, last, 201)
        b_fm = (edges[1:] + edges[:-1]) / 2
        return b_fm, b_fm * np.diff(edges) * np.interp(b_fm, _FINE_IMPACT_FM, self._collisions)

    def pt_bin(self, low: float, high: float) -> tuple[Array, Array]:
        """Return momenta that cover a bin, and the yields there in pp: Eq. (8), with n = 2.5."""
        edges = np.linspace(low, high, 201)
        pt = (edges[1:] + edges[:-1]) / 2
        return pt, pt * np.diff(edges) * (1 + 2 * pt**2 / self.mean_square_pt) ** -2.5


SYSTEMS = {
    "pbpb_5020": System(
        5020, 208, 6.62, 0.546, 6.76, 0.510, 80, 30, 100, 0.14, (408, 2.99, 0.5, 2.81)
    ),
    "pbpb_2760": System(
        2760, 208, 6.62, 0.546, 6.18, 0.484, 55, 20, 100, 0.13, (408, 2.98, 0.63, 2.64)
    ),
    "auau_200": System(
        200, 197, 6.38, 0.535, 4.16, 0.390, 28, 10, 60, 0.17, (376, 3.06, 0.91, 2.24)
    ),
}


def impact_weights(b_fm: Array) -> Array:
    """Return W such that W @ (R_AA - 1 at `IMPACT_FM`) is R_AA - 1 at these impact parameters."""
    nodes = np.eye(len(IMPACT_FM) + 1, len(IMPACT_FM))
    return CubicSpline(np.r_[IMPACT_FM, _NO_MEDIUM_FM], nodes, bc_type="clamped")(
        np.minimum(b_fm, _NO_MEDIUM_FM)
    )


def pt_weights(pt_gev: Array) -> Array:
    return CubicSpline(PT_GEV, np.eye(len(PT_GEV)))(pt_gev)


def impact_average(b_fm: Array, yields: Array) -> Array:
    return yields @ impact_weights(b_fm) / yields.sum()


def pt_average(pt_gev: Array, yields: Array) -> Array:
    return yields @ pt_weights(pt_gev) / yields.sum()
