"""The Bose and Fermi series of `gas`, compiled. A point is T, mu_B, mu_Q and mu_S, in GeV."""

import math
from typing import NamedTuple

import numpy as np

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper, inlined
from qgptables.core.exponential import exp
from qgptables.core.fours import UNIT, Four, Vector, clipped, dot, four_at, largest

E_FOLDS = 28  # a series stops where its terms have fallen by exp(-28) = 7e-13
_LOGARITHMS = np.log(np.arange(1, 100))  # of the terms' numbers
DEGREE = 5  # of the splines
THRESHOLD = 3  # the column of `Sectors.properties`


class Sectors(NamedTuple):
    properties: Array  # (sectors, 4): B, Q, S and the threshold in GeV
    taylor: Array  # of ln F + threshold/T around each node in ln T: (nodes, sectors, powers)
    first_node: float  # in ln T
    last_node: float
    spacing: float
    least_gap_gev: float  # between a sector's |mu| and its threshold


NO_SECTORS = Sectors(np.empty((0, 4)), np.empty((0, 0, 0)), 0.0, 0.0, 0.0, 0.0)


@compiled
def jets(sectors: Sectors, points: Array) -> Array:
    """Return the `pressure` at each of the points (n, 4)."""
    found = np.empty((len(points), jet.SIZE))
    for n in range(len(points)):
        jet.put_jet(found, n, pressure(sectors, four_at(points, n, 0)))
    return found


@helper
def pressure(sectors: Sectors, point: Vector) -> jet.Jet:
    """Return p/T^4, its gradient over T^3 and its Hessian over T^2, or NaN if it has none."""
    log_t = math.log(point.t)
    is_tabulated = sectors.first_node + math.log(2) <= log_t <= sectors.last_node
    if not is_tabulated or math.isnan(largest(point)) or diverges(sectors, point):
        return jet.NOTHING * math.nan
    t = jet.Jet(0.0, UNIT.t, jet.FLAT)
    total = jet.NOTHING
    for sector in range(len(sectors.properties)):
        charges = charges_of(sectors, sector)
        partials = _partials(sectors, sector, point.t, log_t, dot(charges, point))
        total = total + jet.chain2(t, jet.Jet(0.0, charges, jet.FLAT), partials)
    return total


@helper
def diverges(sectors: Sectors, point: Vector) -> bool:
    for sector in range(len(sectors.properties)):
        mu_gev = dot(charges_of(sectors, sector), point)
        if sectors.properties[sector, THRESHOLD] - abs(mu_gev) < sectors.least_gap_gev:
            return True
    return False


@helper
def charges_of(sectors: Sectors, sector: int) -> Vector:
    own = sectors.properties
    return Four(0.0, own[sector, 0], own[sector, 1], own[sector, 2])


@helper
def log_boltzmann(
    sectors: Sectors, sector: int, log_t: float, inverse_t: float
) -> tuple[float, float, float]:
    """Return ln F + threshold/T, and two derivatives of ln F in ln T."""
    place = (log_t - sectors.first_node) * (1 / sectors.spacing)
    node = np.uintp(clipped(place, 0.0, len(sectors.taylor) - 1.0))  # unsigned needs no check
    offset = log_t - sectors.first_node - node * sectors.spacing
    value = slope = half_curvature = 0.0
    for power in range(DEGREE, -1, -1):  # Horner's rule
        half_curvature = half_curvature * offset + slope
        slope = slope * offset + value
        value = value * offset + sectors.taylor[node, sector, power]
    threshold_over_t = sectors.properties[sector, THRESHOLD] * inverse_t
    return value, slope + threshold_over_t, 2 * half_curvature - threshold_over_t


@compiled
def moments(sectors: Sectors, t_gev: Array, order: int) -> Array:
    """Return each sector's even derivative of p/T^4 in its own mu/T, at mu = 0: (n, sectors)."""
    sums = np.empty((len(t_gev), len(sectors.properties)))
    for n in range(len(t_gev)):
        t = t_gev[n]
        for sector in range(len(sectors.properties)):
            gap_gev = sectors.properties[sector, THRESHOLD]
            total = 0.0
            for k in range(1, _length(t, gap_gev) + 1):
                particles, _, _ = _term(sectors, sector, k, 1 / t, math.log(t), gap_gev)
                total += float(k) ** order * 2 * particles
            sums[n, sector] = total
    return sums


@inlined
def _partials(
    sectors: Sectors, sector: int, t_gev: float, log_t: float, mu_gev: float
) -> tuple[float, ...]:
    """Return one sector's pressure, and its derivatives in T and its own mu, in units of T."""
    gap_gev = sectors.properties[sector, THRESHOLD] - abs(mu_gev)
    inverse_t = 1 / t_gev
    first_deficit = math.expm1(-2 * abs(mu_gev) * inverse_t)
    deficit = 0.0  # of antiparticles, exp(-2 |y|) - 1. It keeps small net densities exact.
    p = p_t = p_mu = p_t_t = p_t_mu = p_mu_mu = 0.0
    for k in range(1, _length(t_gev, gap_gev) + 1):
        particles, slope, curvature = _term(sectors, sector, k, inverse_t, log_t, gap_gev)
        y = k * mu_gev * inverse_t
        deficit += first_deficit * (1 + deficit)
        even = particles * (2 + deficit)  # F cosh(y) / T^4
        odd = particles * math.copysign(deficit, y)  # F sinh(y) / T^4
        p += even
        p_t += slope * even - y * odd
        p_mu += k * odd
        p_t_t += (slope * (slope - 1) + curvature + y * y) * even + 2 * y * (1 - slope) * odd
        p_t_mu += k * ((slope - 1) * odd - y * even)
        p_mu_mu += k * k * even
    return p, p_t, p_mu, p_t_t, p_t_mu, p_mu_mu


@inlined
def _length(t_gev: float, gap_gev: float) -> int:
    """Return the number of terms, when |mu| is this far below the sector's lightest mass."""
    return int(E_FOLDS * t_gev / gap_gev) + 1


@inlined
def _term(
    sectors: Sectors, sector: int, k: int, inverse_t: float, log_t: float, gap_gev: float
) -> tuple[float, float, float]:
    """Return +-F(T/k) exp(k |mu|/T) / (2 T^4), and two derivatives of ln F in ln T."""
    log_k = _LOGARITHMS[k - 1] if k <= len(_LOGARITHMS) else math.log(k)
    value, slope, curvature = log_boltzmann(sectors, sector, log_t - log_k, k * inverse_t)
    is_fermion = int(sectors.properties[sector, 0]) % 2 == 1
    half = -0.5 if is_fermion and k % 2 == 0 else 0.5
    return half * exp(value - gap_gev * k * inverse_t - 4 * log_t), slope, curvature
