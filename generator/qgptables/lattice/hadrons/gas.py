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
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.interpolate import make_interp_spline
from scipy.special import kve

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.spec import Positive, Spec
from qgptables.lattice.flavour import charge_directions

SERIES_E_FOLDS = 28  # the series stops where its terms have fallen by exp(-28) = 7e-13
_SPLINE_DEGREE = 5


class GasTable(Spec):
    """The temperatures, even in ln T, at which each sector's pressure is tabulated."""

    lowest_gev: Positive = Field(le=0.001)
    """The series needs F(T/k) up to a large k, so this lies far below any physical T."""
    highest_gev: float = Field(ge=0.15, le=1)
    nodes: int = Field(ge=50, le=10_000)

    def log_temperatures(self) -> Array:
        return np.linspace(np.log(self.lowest_gev), np.log(self.highest_gev), self.nodes)


@dataclass(frozen=True)
class Hadrons:
    """A list of states. Each antiparticle has its own row."""

    mass_gev: Array
    degeneracy: Array
    charges: Array  # (states, 3): B, Q, S


class _Series(NamedTuple):
    """The terms F cosh(y)/T^4 of one sector, flattened over points and orders."""

    charges: Array  # of the sector
    point: NDArray[np.intp]  # which point each term belongs to
    order: NDArray[np.intp]  # k
    y: Array  # k q.mu/T
    even: Array  # the term itself
    odd: Array  # the same with sinh
    slope: Array  # of ln F in ln T
    curvature: Array

    def summed(self, terms: Array, points: int) -> Array:
        return np.bincount(self.point, terms, points).astype(float)


@dataclass(frozen=True)
class HadronGas:
    """Sectors, each standing for itself and its antiparticles."""

    charges: Array  # (sectors, 3)
    threshold_gev: Array  # the lightest mass of each sector
    log_temperature: Array  # evenly spaced, with T in GeV
    log_pressure: Array  # ln F + threshold/T, (sectors, temperatures), with F in GeV^4

    @classmethod
    def from_hadrons(cls, hadrons: Hadrons, table: GasTable) -> Self:
        log_temperature = table.log_temperatures()
        t_gev = np.exp(log_temperature)[:, None]
        sectors = sorted({max(tuple(q), tuple(-q)) for q in hadrons.charges})
        thresholds = []
        log_pressures = []
        for sector in sectors:
            particles = (hadrons.charges == sector).all(axis=1)
            antiparticles = (-hadrons.charges == sector).all(axis=1)
            mass = hadrons.mass_gev[particles | antiparticles]
            degeneracy = hadrons.degeneracy[particles | antiparticles]
            bessel = kve(2, mass / t_gev) * np.exp((mass.min() - mass) / t_gev)
            pressure = (mass * t_gev) ** 2 * bessel @ degeneracy / (2 * np.pi**2)
            thresholds.append(mass.min())
            log_pressures.append(np.log(pressure))
        charges = np.array(sectors) + 0.0  # turns -0.0 into 0.0
        return cls(charges, np.array(thresholds), log_temperature, np.array(log_pressures))

    def derivatives(self, points: Array) -> tuple[Array, Array, Array]:
        """Return p/T^4, its gradient over T^3 and its Hessian over T^2, in (T, mu_B, mu_Q, mu_S).

        `points` is (n, 4), in GeV. The results are (n,), (n, 4) and (n, 4, 4).
        """
        n = len(points)
        pressure = np.zeros(n)
        gradient = np.zeros((n, 4))
        hessian = np.zeros((n, 4, 4))
        for series in self._series(points):
            q, _, k, y, even, odd, slope, curvature = series
            by_t = slope * even - y * odd
            by_t_t = (slope * (slope - 1) + curvature + y**2) * even + 2 * y * (1 - slope) * odd
            by_t_mu = k * ((slope - 1) * odd - y * even)
            pressure += series.summed(even, n)
            gradient[:, 0] += series.summed(by_t, n)
            gradient[:, 1:] += np.outer(series.summed(k * odd, n), q)
            hessian[:, 0, 0] += series.summed(by_t_t, n)
            hessian[:, 0, 1:] += np.outer(series.summed(by_t_mu, n), q)
            hessian[:, 1:, 1:] += np.multiply.outer(series.summed(k**2 * even, n), np.outer(q, q))
        hessian[:, 1:, 0] = hessian[:, 0, 1:]
        return pressure, gradient, hessian

    def susceptibility(self, name: str, t_gev: Array) -> Array:
        """Return a dimensionless susceptibility of even order at mu = 0, named as in `flavour`."""
        points = np.column_stack([t_gev, np.zeros((len(t_gev), 3))])
        directions = charge_directions(name)
        total = np.zeros(len(t_gev))
        for series in self._series(points):
            factor = np.prod([series.charges @ direction for direction in directions])
            terms = series.order ** float(len(directions)) * series.even
            total += factor * series.summed(terms, len(t_gev))
        return total

    @cached_property
    def taylor_coefficients(self) -> Array:
        """The spline of `log_pressure` around each node in ln T: (sectors, powers, nodes)."""
        nodes = self.log_temperature
        spline = make_interp_spline(nodes, self.log_pressure, k=_SPLINE_DEGREE, axis=1)
        powers = range(_SPLINE_DEGREE + 1)
        return np.stack([spline(nodes, n) / math.factorial(n) for n in powers], axis=1)

    def require_defined(self, points: Array) -> None:
        """Refuse points (n, 4) that are too hot for the table, or at which a series diverges."""
        if np.any(np.log(points[:, 0]) > self.log_temperature[-1]):
            highest = np.exp(self.log_temperature[-1])
            raise OutOfRangeError(f"The hadron gas ends at T = {highest:g} GeV.")
        # Closer to its threshold, a series would need temperatures T/k below the table's.
        least_gap = 2 * SERIES_E_FOLDS * np.exp(self.log_temperature[0])
        gaps = self.threshold_gev - np.abs(points[:, 1:] @ self.charges.T)
        for sector in np.flatnonzero((gaps < least_gap).any(axis=0)):
            raise OutOfRangeError(
                "The chemical potential of the hadrons with (B, Q, S) = "
                f"{self.charges[sector].astype(int).tolist()} reaches their mass, "
                f"{self.threshold_gev[sector]:.3f} GeV, where the hadron gas diverges."
            )

    def _series(self, points: Array) -> Iterator[_Series]:
        self.require_defined(points)
        t_gev = points[:, 0]
        sectors = zip(self.charges, self.threshold_gev, self.taylor_coefficients, strict=True)
        for q, threshold, coefficients in sectors:
            mu = (points[:, 1:] * q).sum(axis=1)
            gap = threshold - np.abs(mu)
            # Each point has its own number of terms, so its value does not depend on the others.
            lengths = (SERIES_E_FOLDS * t_gev / gap).astype(int) + 1
            point = np.repeat(np.arange(len(points)), lengths)
            k = np.arange(len(point)) - np.repeat(np.cumsum(lengths) - lengths, lengths) + 1
            t_over_k = t_gev[point] / k
            y = mu[point] / t_over_k
            log_f, slope, curvature = self._spline(coefficients, np.log(t_over_k))
            is_fermion = q[0] % 2
            sign = np.where(k % 2, 1, -1) if is_fermion else 1
            particles = sign * np.exp(log_f - gap[point] / t_over_k) / (2 * t_gev**4)[point]
            deficit = np.expm1(-2 * np.abs(y))  # of antiparticles; keeps small net densities exact
            yield _Series(
                charges=q,
                point=point,
                order=k,
                y=y,
                even=particles * (2 + deficit),
                odd=-np.sign(y) * particles * deficit,
                slope=slope + threshold / t_over_k,
                curvature=curvature - threshold / t_over_k,
            )

    def _spline(self, coefficients: Array, log_t: Array) -> tuple[Array, Array, Array]:
        """Return the value and two derivatives. Even nodes need no search, as SciPy would make."""
        nodes = self.log_temperature
        node = ((log_t - nodes[0]) / (nodes[1] - nodes[0])).astype(np.intp)
        offset = log_t - nodes[node]
        value = coefficients[-1][node]
        slope = np.zeros_like(offset)
        half_curvature = np.zeros_like(offset)
        for coefficient in coefficients[-2::-1]:  # Horner's rule
            half_curvature = half_curvature * offset + slope
            slope = slope * offset + value
            value = value * offset + coefficient[node]
        return value, slope, 2 * half_curvature
