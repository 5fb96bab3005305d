"""The ideal hadron resonance gas, with quantum statistics and no widths.

Hadrons of equal charges q = (B, Q, S) form a sector, with the Boltzmann pressure

    F(T) = Sum g m^2 T^2 K_2(m/T) / (2 pi^2).

The Bose and Fermi series need the same function only: p = Sum_k (+-1)^(k+1) F(T/k) exp(k q.mu/T).
So one spline per sector replaces the hadron list.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.interpolate import make_interp_spline
from scipy.special import kve

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.spec import Positive, Spec
from qgptables.lattice.flavour import charge_directions
from qgptables.lattice.hadrons import series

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
        self.require_defined(points)
        return series.derivatives(self._sectors, np.array(points, dtype=float, order="C"))

    def susceptibility(self, name: str, t_gev: Array) -> Array:
        """Return a dimensionless susceptibility of even order at mu = 0, named as in `flavour`."""
        self.require_defined(np.column_stack([t_gev, np.zeros((len(t_gev), 3))]))
        directions = np.reshape(charge_directions(name), (-1, 3))
        factors = (directions @ self.charges.T).prod(axis=0)
        return (
            series.moments(self._sectors, np.array(t_gev, dtype=float), len(directions)) @ factors
        )

    def require_defined(self, points: Array) -> None:
        """Refuse points (n, 4) that the table does not cover, or at which a series diverges."""
        if not (np.isfinite(points).all() and np.all(points[:, 0] > 0)):
            raise OutOfRangeError("The hadron gas needs finite T and mu, with T above zero.")
        if np.any(np.log(points[:, 0]) > self.log_temperature[-1]):
            highest = np.exp(self.log_temperature[-1])
            raise OutOfRangeError(
                f"The hadron gas ends at T = {highest:g} GeV. "
                "To go higher, raise lattice.gas_table.highest_gev in the recipe."
            )
        if np.any(np.log(points[:, 0] / 2) < self.log_temperature[0]):
            lowest = 2 * np.exp(self.log_temperature[0])
            raise OutOfRangeError(f"The hadron gas starts at T = {lowest:g} GeV.")
        for sector in np.flatnonzero(self.diverges(points).any(axis=0)):
            raise OutOfRangeError(
                "The chemical potential of the hadrons with (B, Q, S) = "
                f"{self.charges[sector].astype(int).tolist()} reaches their mass, "
                f"{self.threshold_gev[sector]:.3f} GeV, where the hadron gas diverges."
            )

    def diverges(self, points: Array) -> NDArray[np.bool_]:
        """Return where a sector's mu is too near its lightest mass: (points, sectors)."""
        # Closer to its threshold, a series would need temperatures T/k below the table's.
        least_gap_gev = 2 * series.E_FOLDS * np.exp(self.log_temperature[0])
        return self.threshold_gev - np.abs(points[:, 1:] @ self.charges.T) < least_gap_gev

    @cached_property
    def _sectors(self) -> series.Sectors:
        nodes = self.log_temperature
        spline = make_interp_spline(nodes, self.log_pressure.T, k=_SPLINE_DEGREE)
        taylor = [spline(nodes, n).T / math.factorial(n) for n in range(_SPLINE_DEGREE + 1)]
        return series.Sectors(
            charges=np.array(self.charges, dtype=float, order="C"),
            threshold_gev=np.array(self.threshold_gev),
            log_temperature=np.array(nodes),
            taylor=np.ascontiguousarray(np.stack(taylor, axis=-1)),
        )
