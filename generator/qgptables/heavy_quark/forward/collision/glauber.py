"""The optical Glauber model: where nucleons collide, and what centrality an impact parameter has.

The nuclei are centred at x = -b/2 and x = b/2.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.collision.systems import Collision, Nucleus, System

FEWEST_PARTICIPANTS = 2

# Grids of the integrals. They are wide enough for any nucleus that `Nucleus` accepts.
_THICKNESS_GRID_FM = np.linspace(0, 45, 451)
_FINE_IMPACT_FM = np.linspace(0, 20, 201)
_SPLINE_IMPACT_FM = _FINE_IMPACT_FM[::5]
_CELL_FM = 0.4
_QUADRANT_AXIS_FM = np.arange(_CELL_FM / 2, 14, _CELL_FM)
_POINTS_PER_BIN = 200


class Densities(NamedTuple):
    """Per fm^2 of the transverse plane."""

    participants: Array
    binary_collisions: Array

    def entropy(self, binary_share: float) -> Array:
        """Return the initial entropy density, in arbitrary units."""
        return (1 - binary_share) * self.participants / 2 + binary_share * self.binary_collisions


class Bin(NamedTuple):
    """Points that cover a bin, and the Upsilon yield that each stands for, in arbitrary units."""

    points: Array
    yields: Array


def midpoints(low: float, high: float) -> tuple[Array, Array]:
    """Return the middles and the widths of the small intervals that a bin is integrated by."""
    edges = np.linspace(low, high, _POINTS_PER_BIN + 1)
    return (edges[1:] + edges[:-1]) / 2, np.diff(edges)


def thicknesses(nucleus: Nucleus, b_fm: float, x_fm: Any, y_fm: Any) -> tuple[Array, Array]:
    """Return T_A of each of the two nuclei, in fm^-2."""
    thickness = _thickness(nucleus)
    left = thickness(np.hypot(x_fm + b_fm / 2, y_fm))
    right = thickness(np.hypot(x_fm - b_fm / 2, y_fm))
    return left.clip(min=0), right.clip(min=0)  # the spline rings where a density ends


def densities(collision: Collision, b_fm: float, x_fm: Any, y_fm: Any) -> Densities:
    """Return n_part = T_A [1 - (1 - sigma T_B/A)^A] + (A <-> B), and n_coll = sigma T_A T_B."""
    sigma = collision.cross_section_fm2
    mass_number = collision.nucleus.mass_number

    def chance_of_a_hit(thickness: Array) -> Array:
        return 1 - (1 - sigma * thickness / mass_number) ** mass_number

    left, right = thicknesses(collision.nucleus, b_fm, x_fm, y_fm)
    return Densities(
        participants=left * chance_of_a_hit(right) + right * chance_of_a_hit(left),
        binary_collisions=sigma * left * right,
    )


def participants(system: System, b_fm: Any) -> Array:
    """Return the N_part that experiments quote for the centrality of this impact parameter."""
    centrality = np.interp(b_fm, _FINE_IMPACT_FM, _centralities(system))
    fit = system.participants
    decline = fit.linear * centrality + fit.quadratic * centrality**2 + fit.quartic * centrality**4
    return FEWEST_PARTICIPANTS + fit.scale * np.exp(-decline)


def impact_at(system: System, n_part: Any) -> Array:
    """Return the impact parameter in fm that has this N_part, or 0 if none has so many."""
    rising = -np.log(participants(system, _FINE_IMPACT_FM))
    return np.interp(-np.log(n_part), rising, _FINE_IMPACT_FM)


def centrality_bin(collision: Collision, low_percent: float, high_percent: float) -> Bin:
    """Return impact parameters in fm. The yield follows the number of binary collisions."""
    percent = 100 * _centralities(collision)
    first_fm, last_fm = np.interp([low_percent, high_percent], percent, _FINE_IMPACT_FM)
    b_fm, widths = midpoints(first_fm, last_fm)
    n_coll = np.interp(b_fm, _FINE_IMPACT_FM, _binary_collisions(collision))
    return Bin(b_fm, b_fm * widths * n_coll)


@lru_cache
def _thickness(nucleus: Nucleus) -> CubicSpline:
    """Return T_A in fm^-2 against the distance from the axis, normalised to the mass number."""
    s_fm = _THICKNESS_GRID_FM
    r_fm = np.hypot(s_fm[:, None], s_fm)
    bulge = np.maximum(1 + nucleus.w * (r_fm / nucleus.radius_fm) ** 2, 0)
    density = bulge / (1 + np.exp((r_fm - nucleus.radius_fm) / nucleus.skin_fm))
    column = np.trapezoid(density, s_fm)
    total = CubicSpline(s_fm, 2 * np.pi * s_fm * column).integrate(0, s_fm[-1])
    return CubicSpline(s_fm, column * nucleus.mass_number / total)


@lru_cache
def _binary_collisions(collision: Collision) -> Array:
    """Return N_coll at each of the fine impact parameters."""
    axis = _QUADRANT_AXIS_FM
    totals = [
        4 * _CELL_FM**2 * densities(collision, b_fm, axis[:, None], axis).binary_collisions.sum()
        for b_fm in _SPLINE_IMPACT_FM
    ]
    return np.exp(CubicSpline(_SPLINE_IMPACT_FM, np.log(totals))(_FINE_IMPACT_FM))


@lru_cache
def _centralities(collision: Collision) -> Array:
    """Return the share of events that lie under each of the fine impact parameters."""
    chance_of_an_event = -np.expm1(-_binary_collisions(collision))
    events = cumulative_trapezoid(_FINE_IMPACT_FM * chance_of_an_event, _FINE_IMPACT_FM, initial=0)
    return events / events[-1]
