"""The ideal hadron resonance gas, with quantum statistics and no widths.

Hadrons of equal charges q = (B, Q, S) form a sector, with the Boltzmann pressure

    F(T) = Sum g m^2 T^2 K_2(m/T) / (2 pi^2).

The Bose and Fermi series need the same function only: p = Sum_k (+-1)^(k+1) F(T/k) exp(k q.mu/T).
So one spline per sector replaces the hadron list.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.interpolate import make_interp_spline
from scipy.special import kve

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.fours import flat_copy
from qgptables.core.pickling import LightPickle
from qgptables.core.spec import Positive, Spec
from qgptables.lattice.flavour import charge_directions
from qgptables.lattice.hadrons import series


class GasTable(Spec):
    """The temperatures, even in ln T, at which each sector's pressure is tabulated."""

    lowest_gev: Positive = Field(le=0.001)
    """The lowest temperature. Quantum statistics need T/k for large k, so it is far below any real
    T."""
    highest_gev: float = Field(ge=0.15, le=1)
    """The highest temperature at which the gas can be evaluated."""
    nodes: int = Field(ge=50, le=10_000)
    """The number of temperatures."""

    def log_temperatures(self) -> Array:
        return np.linspace(np.log(self.lowest_gev), np.log(self.highest_gev), self.nodes)


@dataclass(frozen=True)
class Hadrons:
    """A list of states. Each antiparticle has its own row."""

    mass_gev: Array
    degeneracy: Array
    charges: Array  # (states, 3): B, Q, S


@dataclass(frozen=True)
class HadronGas(LightPickle):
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
        jets = series.jets(self.sectors, flat_copy(points))
        for undefined in points[np.isnan(jets[:, jet.VALUE])]:
            self.refuse(undefined)
        return jet.parts_of(jets)

    def susceptibility(self, name: str, t_gev: Array) -> Array:
        """Return a dimensionless susceptibility of even order at mu = 0, named as in `flavour`."""
        self.derivatives(np.outer(t_gev, [1, 0, 0, 0]))  # it refuses a T outside the table
        directions = np.reshape(charge_directions(name), (-1, 3))
        factors = (directions @ self.charges.T).prod(axis=0)
        return series.moments(self.sectors, np.array(t_gev, dtype=float), len(directions)) @ factors

    def refuse(self, point: Array) -> NoReturn:
        """Say why the gas is not defined at this point."""
        if not (np.isfinite(point).all() and point[0] > 0):
            raise OutOfRangeError("The hadron gas needs finite T and mu, with T above zero.")
        lowest, highest = np.exp(self.log_temperature[[0, -1]]) * [2, 1]
        if point[0] < lowest:
            raise OutOfRangeError(f"The hadron gas starts at T = {lowest:g} GeV.")
        diverging = np.flatnonzero(self.diverges(point[None]))
        if point[0] > highest or not len(diverging):
            raise OutOfRangeError(
                f"The hadron gas ends at T = {highest:g} GeV. "
                "To go higher, raise lattice.gas_table.highest_gev in the recipe."
            )
        raise OutOfRangeError(
            "The chemical potential of the hadrons with (B, Q, S) = "
            f"{self.charges[diverging[0]].astype(int).tolist()} reaches their mass, "
            f"{self.threshold_gev[diverging[0]]:.3f} GeV, where the hadron gas diverges."
        )

    def diverges(self, points: Array) -> NDArray[np.bool_]:
        """Return where a sector's mu is too near its lightest mass: (points, sectors)."""
        gap_gev = self.threshold_gev - np.abs(points[:, 1:] @ self.charges.T)
        return gap_gev < self.sectors.least_gap_gev

    @cached_property
    def sectors(self) -> series.Sectors:
        """The gas, as kernels take it."""
        nodes = self.log_temperature
        spline = make_interp_spline(nodes, self.log_pressure.T, k=series.DEGREE)
        taylor = [spline(nodes, n) / math.factorial(n) for n in range(series.DEGREE + 1)]
        return series.Sectors(
            properties=np.ascontiguousarray(np.column_stack([self.charges, self.threshold_gev])),
            taylor=np.ascontiguousarray(np.stack(taylor, axis=-1)),
            first_node=float(nodes[0]),
            last_node=float(nodes[-1]),
            spacing=float(nodes[-1] - nodes[0]) / (len(nodes) - 1),
            # Closer to its threshold, a series would need temperatures T/k below the table's.
            least_gap_gev=2 * series.E_FOLDS * math.exp(nodes[0]),
        )
