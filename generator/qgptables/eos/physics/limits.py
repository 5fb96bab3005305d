"""A domain as kernels take it: an array with a row of `Limits` for each of its regions.

A point is T, mu_B, mu_Q and mu_S, in GeV.
"""

import math
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper, shared
from qgptables.core.fours import (
    Four,
    Vector,
    clipped,
    dot,
    flat_copy,
    four_at,
    largest,
    put_four,
    with_t,
)

SLACK = 1 + 1e-9  # grid nodes on a boundary are inside it, however they were rounded
_T_LEVERAGE = 6  # a step in T moves the densities about this many times as much as one in mu


class Limits(NamedTuple):
    """Those of one region. By default there are none."""

    least_t_gev: float = 0.0  # this and the next are the whole domain's
    most_t_gev: float = math.inf
    from_gev: float = 0.0
    mu_over_t: float = math.inf  # on the length of (mu_B, mu_Q, mu_S)
    mu_b_gev: float = math.inf  # |mu_B| is at most the larger of this and the next times T
    mu_b_over_t: float = 0.0
    q_slope: float = 0.0  # |mu_Q - slope mu_B| <= spread |mu_B| + margin
    q_spread: float = 0.0
    q_margin_gev: float = math.inf
    s_slope: float = 0.0
    s_spread: float = 0.0
    s_margin_gev: float = math.inf


def reaches(domain: Array, points: Array) -> Array:
    """Return `reach_to` at points (..., 4)."""
    return _reaches(domain, flat_copy(points)).reshape(points.shape[:-1])


def moved_inside(domain: Array, points: Array) -> Array:
    """Return `held_inside` at points (..., 4)."""
    return _move_inside(domain, flat_copy(points)).reshape(points.shape)


@compiled
def _reaches(domain: Array, points: Array) -> Array:
    found = np.empty(len(points))
    for n in range(len(points)):
        found[n] = reach_to(domain, four_at(points, n, 0))
    return found


@compiled
def _move_inside(domain: Array, points: Array) -> Array:
    for n in range(len(points)):
        put_four(points, n, 0, held_inside(domain, four_at(points, n, 0)))
    return points


@helper
def reach_to(domain: Array, point: Vector) -> float:
    """Return the factor by which the domain must be widened to hold a point: inf if none will."""
    least = math.inf
    if not (point.t > 0 and largest(point) < math.inf):
        return least
    for row in range(len(domain)):
        region = _region(domain, row)
        centre, half_width = cross_section(region, point.b)
        in_t = max(max(region.least_t_gev, region.from_gev) / point.t, point.t / region.most_t_gev)
        in_ball = _length_of_mu(point) / (region.mu_over_t * point.t)
        along = abs(point.b) / _band_end_gev(region, point.t)
        across = max(
            abs(point.q - centre[0]) / half_width[0], abs(point.s - centre[1]) / half_width[1]
        )
        least = min(least, max(max(in_t, in_ball), max(along, across)))
    return least


@helper
def held_inside(domain: Array, point: Vector) -> Vector:
    """Return the point, moved onto the domain by a short way if it is outside."""
    if reach_to(domain, point) <= SLACK:
        return point
    start = with_t(held_temperature(domain, point.t), point)
    nearest = start
    least_gev = math.inf
    for row in range(len(domain)):
        region = _region(domain, row)
        most_gev = _band_end_gev(region, start.t)
        cut = _within_cross_section(region, start, clipped(start.b, -most_gev, most_gev))
        excess = _length_of_mu(cut) / (region.mu_over_t * start.t)
        # From just below a ball, the shorter way may be up in T.
        moved = with_t(max(start.t, region.from_gev), cut / max(excess, 1.0))
        distance_gev = _length_of_mu(moved - start) + _T_LEVERAGE * (moved.t - start.t)
        if row == 0 or distance_gev < least_gev:
            nearest = moved
            least_gev = distance_gev
    return nearest


@helper
def held_at_mu_b(domain: Array, point: Vector) -> Vector:
    """Return the nearest point of the domain that has the same T and mu_B, if there is any."""
    nearest = point
    least_gev = math.inf
    for row in range(len(domain)):
        region = _region(domain, row)
        if not abs(point.b) <= _most_mu_b_gev(region, point.t) * SLACK:
            continue
        cut = _within_cross_section(region, point, point.b)
        radius_gev = region.mu_over_t * point.t
        room_gev = math.sqrt(max(radius_gev * radius_gev - point.b * point.b, 0.0))
        length_gev = math.sqrt(cut.q * cut.q + cut.s * cut.s)
        share = room_gev / length_gev if length_gev > room_gev else 1.0
        moved = Four(point.t, point.b, share * cut.q, share * cut.s)
        distance_gev = _length_of_mu(moved - point)
        if distance_gev < least_gev:
            nearest = moved
            least_gev = distance_gev
    return nearest


@helper
def held_temperature(domain: Array, t_gev: float) -> float:
    whole = _region(domain, 0)
    return clipped(t_gev, whole.least_t_gev, whole.most_t_gev)


@helper
def most_mu_b_gev(domain: Array, t_gev: float) -> float:
    """Return the largest |mu_B| that the domain holds at one of its temperatures."""
    most_gev = -1.0
    for row in range(len(domain)):
        most_gev = max(most_gev, _most_mu_b_gev(_region(domain, row), t_gev))
    return most_gev


@shared
def cross_section(region: Limits, mu_b_gev: Vector) -> tuple[Vector, Vector]:
    """Return the centres and the half widths of mu_Q and mu_S at this mu_B, in GeV."""
    q_width = region.q_spread * abs(mu_b_gev) + region.q_margin_gev
    s_width = region.s_spread * abs(mu_b_gev) + region.s_margin_gev
    return (region.q_slope * mu_b_gev, region.s_slope * mu_b_gev), (q_width, s_width)


@helper
def _region(domain: Array, row: int) -> Limits:
    a, b, c = four_at(domain, row, 0), four_at(domain, row, 4), four_at(domain, row, 8)
    return Limits(a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3], c[0], c[1], c[2], c[3])


@helper
def _most_mu_b_gev(region: Limits, t_gev: float) -> float:
    """It is negative where the region holds nothing."""
    if t_gev * SLACK < region.from_gev:
        return -1.0
    return min(_band_end_gev(region, t_gev), region.mu_over_t * t_gev)


@helper
def _band_end_gev(region: Limits, t_gev: float) -> float:
    return max(region.mu_b_gev, region.mu_b_over_t * t_gev)


@helper
def _within_cross_section(region: Limits, point: Vector, mu_b_gev: float) -> Vector:
    (q, s), (q_width, s_width) = cross_section(region, mu_b_gev)
    mu_q_gev = clipped(point.q, q - q_width, q + q_width)
    return Four(point.t, mu_b_gev, mu_q_gev, clipped(point.s, s - s_width, s + s_width))


@helper
def _length_of_mu(point: Vector) -> float:
    mu_gev = with_t(0.0, point)
    return math.sqrt(dot(mu_gev, mu_gev))
