"""The ideal hadron resonance gas, with quantum statistics and no widths.

Hadrons of equal charges q = (B, Q, S) form a sector, with the Boltzmann pressure

    F(T) = Sum g m^2 T^2 K_2(m/T) / (2 pi^2).

The Bose and Fermi series need the same function only: p = Sum_k (+-1)^(k+1) F(T/k) exp(k q.mu/T).
So one spline per sector replaces the hadron list.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.special import kve

from qgptables.core.constants import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.lattice.flavour import charge_directions

MAX_TEMPERATURE_GEV = 0.2
_LOG_TEMPERATURE = np.linspace(np.log(1e-4), np.log(MAX_TEMPERATURE_GEV), 500)
_SERIES_E_FOLDS = 28  # the series stops where its terms have fallen by exp(-28) = 7e-13


@dataclass(frozen=True)
class Hadrons:
    """A list of states. Each antiparticle has its own row."""

    mass_gev: Array
    degeneracy: Array
    charges: Array  # (states, 3): B, Q, S


@dataclass(frozen=True)
class HadronGas:
    """Sectors, each standing for itself and its antiparticles."""

    charges: Array  # (sectors, 3)
    threshold_gev: Array  # the lightest mass of each sector
    log_pressure: Array  # ln F + threshold/T, (sectors, temperatures), with F in GeV^4

    @classmethod
    def from_hadrons(cls, hadrons: Hadrons) -> "HadronGas":
        temperature = np.exp(_LOG_TEMPERATURE)[:, None]
        sectors = sorted({max(tuple(q), tuple(-q)) for q in hadrons.charges})
        thresholds, log_pressures = [], []
        for sector in sectors:
            inside = (hadrons.charges == sector).all(axis=1) | (-hadrons.charges == sector).all(
                axis=1
            )
            mass = hadrons.mass_gev[inside]
            bessel = kve(2, mass / temperature) * np.exp((mass.min() - mass) / temperature)
            pressure = (
                (mass * temperature) ** 2 * bessel @ hadrons.degeneracy[inside] / (2 * np.pi**2)
            )
            thresholds.append(mass.min())
            log_pressures.append(np.log(pressure))
        return cls(np.array(sectors) + 0.0, np.array(thresholds), np.array(log_pressures))

    def derivatives(self, points: Array) -> tuple[Array, Array, Array]:
        """Return p/T^4, its gradient over T^3 and its Hessian over T^2, all in (T, mu_B, mu_Q, mu_S).

        `points` is (n, 4), in GeV. The results are (n,), (n, 4) and (n, 4, 4).
        """
        n = len(points)
        pressure, gradient, hessian = np.zeros(n), np.zeros((n, 4)), np.zeros((n, 4, 4))
        for q, point, k, y, even, odd, slope, curvature in self._terms(points):
            # A term is F cosh(y), with y = k q.mu/T; slope and curvature are those of ln F in ln T.
            second_in_t = (slope * (slope - 1) + curvature + y**2) * even + 2 * y * (
                1 - slope
            ) * odd
            terms = (
                even,
                slope * even - y * odd,
                k * odd,
                second_in_t,
                k * ((slope - 1) * odd - y * even),
            )
            p, p_t, p_mu, p_tt, p_tmu, p_mumu = (
                np.bincount(point, t, n) for t in (*terms, k**2 * even)
            )
            pressure += p
            gradient[:, 0] += p_t
            gradient[:, 1:] += np.outer(p_mu, q)
            hessian[:, 0, 0] += p_tt
            hessian[:, 0, 1:] += np.outer(p_tmu, q)
            hessian[:, 1:, 1:] += np.multiply.outer(p_mumu, np.outer(q, q))
        hessian[:, 1:, 0] = hessian[:, 0, 1:]
        return pressure, gradient, hessian

    def susceptibility(self, charges: str, t_gev: Array) -> Array:
        """Return a susceptibility of even order at zero chemical potential, named as in `flavour`."""
        points = np.column_stack([t_gev, np.zeros((len(t_gev), 3))])
        total = np.zeros(len(t_gev))
        for q, point, k, _, even, *_ in self._terms(points):
            factor = np.prod([q @ direction for direction in charge_directions(charges)])
            total += factor * np.bincount(point, k ** float(len(charges)) * even, len(t_gev))
        return total

    @cached_property
    def _splines(self) -> Array:
        """Per sector, the quintic spline of `log_pressure` in ln T, as Taylor coefficients (6, nodes)."""
        spline = make_interp_spline(_LOG_TEMPERATURE, self.log_pressure, k=5, axis=1)
        return np.stack(
            [spline(_LOG_TEMPERATURE, order) / math.factorial(order) for order in range(6)], axis=1
        )

    def _terms(self, points: Array) -> Iterator[tuple[Any, ...]]:
        """Yield each sector's series, flattened over points and orders k."""
        t_gev = points[:, 0]
        if np.any(t_gev > MAX_TEMPERATURE_GEV):
            raise OutOfRangeError(f"The hadron gas ends at T = {MAX_TEMPERATURE_GEV} GeV.")
        for q, threshold, spline in zip(
            self.charges, self.threshold_gev, self._splines, strict=True
        ):
            mu = (points[:, 1:] * q).sum(axis=1)
            gap = threshold - np.abs(mu)
            if np.any(gap < 2 * _SERIES_E_FOLDS * np.exp(_LOG_TEMPERATURE[0])):
                raise OutOfRangeError(
                    f"The chemical potential of the hadrons with (B, Q, S) = {q.astype(int).tolist()} "
                    f"reaches their mass, {threshold:.3f} GeV, where the hadron gas diverges."
                )
            # Each point has its own number of terms, so its value does not depend on its neighbours.
            orders = (_SERIES_E_FOLDS * t_gev / gap).astype(int) + 1
            point = np.repeat(np.arange(len(points)), orders)
            k = np.arange(len(point)) - np.repeat(np.cumsum(orders) - orders, orders) + 1
            tau = t_gev[point] / k
            y = mu[point] / tau
            log_f, slope, curvature = _evaluate(spline, np.log(tau))
            sign = 2 * (k & 1) - 1 if q[0] % 2 else 1
            leading = sign * np.exp(log_f - gap[point] / tau) / (2 * t_gev**4)[point]
            reverse = np.expm1(-2 * np.abs(y))  # keeps small net densities exact
            even, odd = leading * (2 + reverse), -np.sign(y) * leading * reverse
            yield q, point, k, y, even, odd, slope + threshold / tau, curvature - threshold / tau


def _evaluate(spline: Array, log_t: Array) -> tuple[Array, Array, Array]:
    """Return the value and two derivatives by Horner's rule. Even nodes need no search, which SciPy would make."""
    node = ((log_t - _LOG_TEMPERATURE[0]) / (_LOG_TEMPERATURE[1] - _LOG_TEMPERATURE[0])).astype(
        np.intp
    )
    offset = log_t - _LOG_TEMPERATURE[node]
    value, slope, half_curvature = spline[5][node], np.zeros_like(offset), np.zeros_like(offset)
    for coefficients in spline[4::-1]:
        half_curvature = half_curvature * offset + slope
        slope = slope * offset + value
        value = value * offset + coefficients[node]
    return value, slope, 2 * half_curvature
