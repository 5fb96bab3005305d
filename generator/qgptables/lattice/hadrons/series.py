"""The Bose and Fermi series of `gas`, compiled. The points must be ones at which they converge."""

import math
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, inlined

E_FOLDS = 28  # a series stops where its terms have fallen by exp(-28) = 7e-13


class Sectors(NamedTuple):
    charges: Array  # (sectors, 3)
    threshold_gev: Array
    log_temperature: Array  # evenly spaced nodes
    taylor: Array  # of ln F + threshold/T around each node in ln T: (sectors, nodes, powers)


@compiled
def derivatives(sectors: Sectors, points: Array) -> tuple[Array, Array, Array]:
    """Return p/T^4, its gradient over T^3 and its Hessian over T^2, at points (n, 4) in GeV."""
    pressure = np.zeros(len(points))
    gradient = np.zeros((len(points), 4))
    hessian = np.zeros((len(points), 4, 4))
    for n in range(len(points)):
        for sector in range(len(sectors.charges)):
            q = sectors.charges[sector]
            mu_gev = q[0] * points[n, 1] + q[1] * points[n, 2] + q[2] * points[n, 3]
            p, p_t, p_mu, p_t_t, p_t_mu, p_mu_mu = _partials(sectors, sector, points[n, 0], mu_gev)
            pressure[n] += p
            gradient[n, 0] += p_t
            hessian[n, 0, 0] += p_t_t
            for i in range(3):
                gradient[n, 1 + i] += q[i] * p_mu
                hessian[n, 0, 1 + i] += q[i] * p_t_mu
                hessian[n, 1 + i, 0] += q[i] * p_t_mu
                for j in range(3):
                    hessian[n, 1 + i, 1 + j] += q[i] * q[j] * p_mu_mu
    return pressure, gradient, hessian


@compiled
def moments(sectors: Sectors, t_gev: Array, order: int) -> Array:
    """Return each sector's even derivative of p/T^4 in its own mu/T, at mu = 0: (n, sectors)."""
    sums = np.zeros((len(t_gev), len(sectors.charges)))
    for n in range(len(t_gev)):
        for sector in range(len(sectors.charges)):
            gap_gev = sectors.threshold_gev[sector]
            for k in range(1, _length(t_gev[n], gap_gev) + 1):
                particles, _, _ = _term(sectors, sector, k, t_gev[n], gap_gev)
                sums[n, sector] += float(k) ** order * 2 * particles
    return sums


@inlined
def _partials(
    sectors: Sectors, sector: int, t_gev: float, mu_gev: float
) -> tuple[float, float, float, float, float, float]:
    """Return one sector's pressure, and its derivatives in T and its own mu, in units of T."""
    gap_gev = sectors.threshold_gev[sector] - abs(mu_gev)
    p = p_t = p_mu = p_t_t = p_t_mu = p_mu_mu = 0.0
    for k in range(1, _length(t_gev, gap_gev) + 1):
        particles, slope, curvature = _term(sectors, sector, k, t_gev, gap_gev)
        y = k * mu_gev / t_gev
        deficit = math.expm1(-2 * abs(y))  # of antiparticles; keeps small net densities exact
        even = particles * (2 + deficit)  # F cosh(y) / T^4
        odd = particles * math.copysign(deficit, y)  # F sinh(y) / T^4
        p += even
        p_t += slope * even - y * odd
        p_mu += k * odd
        p_t_t += (slope * (slope - 1) + curvature + y**2) * even + 2 * y * (1 - slope) * odd
        p_t_mu += k * ((slope - 1) * odd - y * even)
        p_mu_mu += k**2 * even
    return p, p_t, p_mu, p_t_t, p_t_mu, p_mu_mu


@inlined
def _length(t_gev: float, gap_gev: float) -> int:
    """Return the number of terms, when |mu| is this far below the sector's lightest mass."""
    return int(E_FOLDS * t_gev / gap_gev) + 1


@inlined
def _term(
    sectors: Sectors, sector: int, k: int, t_gev: float, gap_gev: float
) -> tuple[float, float, float]:
    """Return +-F(T/k) exp(k |mu|/T) / (2 T^4), and two derivatives of ln F in ln T."""
    t_over_k = t_gev / k
    log_t = math.log(t_over_k)
    nodes = sectors.log_temperature
    node = int((log_t - nodes[0]) / (nodes[1] - nodes[0]))
    offset = log_t - nodes[node]
    value = slope = half_curvature = 0.0
    for power in range(sectors.taylor.shape[2] - 1, -1, -1):  # Horner's rule
        half_curvature = half_curvature * offset + slope
        slope = slope * offset + value
        value = value * offset + sectors.taylor[sector, node, power]

    is_fermion = sectors.charges[sector, 0] % 2 == 1
    sign = -1 if is_fermion and k % 2 == 0 else 1
    particles = sign * math.exp(value - gap_gev / t_over_k) / (2 * t_gev**4)
    threshold_over_t = sectors.threshold_gev[sector] / t_over_k
    return particles, slope + threshold_over_t, 2 * half_curvature - threshold_over_t
