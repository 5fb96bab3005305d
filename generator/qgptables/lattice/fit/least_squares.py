"""One linear least-squares fit of all the curves, to the data, the hadron gas and the free gas."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qgptables.core.constants import Array
from qgptables.lattice.fit.curves import (
    CENTRES_PER_GEV,
    RATIOS,
    SHAPE,
    T_MAX_GEV,
    T_MIN_GEV,
    Curves,
    LatticeFit,
    basis,
    design,
)
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.flavour import INDEPENDENT, STEFAN_BOLTZMANN, isospin_partner, weights
from qgptables.lattice.hadrons.gas import HadronGas

PRIOR_TEMPERATURES_GEV = 1 / np.linspace(1 / 0.5, 1 / 0.135, 16)
_JOIN_GEV = 0.11  # the curves are those of the hadron gas up to here
_TURN_PER_E_FOLD = 1.5  # radians by which a shift turns per unit of ln T: its correlation length
_CORRELATION_PER_GEV = 0.7  # points closer than this in 1/T count as one

# The data of one group shift together. The other data only keep those shifts within bounds.
_GROUPS = {
    "": "pressure",
    "QQ": "charge",
    "BBBB": "fourth order, baryon",
    **dict.fromkeys(("BB", "uu"), "baryon"),
    **dict.fromkeys(("SS", "QS"), "strangeness"),
    **dict.fromkeys(("us", "c_bs"), "flavour mixing"),
}


@dataclass(frozen=True)
class _Rows:
    """matrix @ coefficients = target +- sigma."""

    matrix: Array
    target: Array
    sigma: Array

    def shifted(self, group: str, phase: float) -> "_Rows":
        return _Rows(self.matrix, np.zeros_like(self.target), self.sigma)


@dataclass(frozen=True)
class _Data(_Rows):
    t_gev: Array
    error: Array  # as quoted
    group: str | None

    def shifted(self, group: str, phase: float) -> _Rows:
        """Replace the values by a smooth one-sigma shift in this group, and by zero in the others."""
        wave = np.cos(_TURN_PER_E_FOLD * np.log(self.t_gev) + phase)
        sigma = np.abs(self.error) * (0.6 if self.group else 3)
        return _Rows(self.matrix, self.error * wave * (self.group == group), sigma)


def fit_curves(
    measurements: Sequence[Measurement], fourth_order_prior: Mapping[str, Array], gas: HadronGas
) -> LatticeFit:
    """Fit the curves. `fourth_order_prior` holds values at `PRIOR_TEMPERATURES_GEV`."""
    rows = [*_hadron_gas(gas), *_free_gas(), *_smoothness(), *_loose_prior(fourth_order_prior)]
    rows += [_linear(m) for m in measurements if m.quantity not in RATIOS]
    rough = Curves(_solve(rows))
    rows += [_ratio(m, rough) for m in measurements if m.quantity in RATIOS]
    groups = sorted({r.group for r in rows if isinstance(r, _Data) and r.group})
    shifts = [
        [_solve([r.shifted(group, phase) for r in rows]) for phase in (0, np.pi / 2)]
        for group in groups
    ]
    return LatticeFit(_solve(rows), np.array(shifts))


def _solve(rows: Sequence[_Rows]) -> Array:
    matrix = np.vstack([r.matrix / r.sigma[:, None] for r in rows])
    target = np.concatenate([r.target / r.sigma for r in rows])
    return np.linalg.lstsq(matrix, target, rcond=None)[0].reshape(SHAPE)


def _data(m: Measurement, matrix: Array, target: Array) -> _Data:
    crowding = np.maximum(_CORRELATION_PER_GEV / np.abs(np.gradient(1 / m.t_gev)), 1)
    sigma = np.hypot(m.error, 0.003 * m.value) * np.sqrt(crowding)
    return _Data(matrix, target, sigma, m.t_gev, m.error, _GROUPS.get(m.quantity))


def _linear(m: Measurement) -> _Data:
    return _data(m, design(m.quantity, m.t_gev), m.value)


def _ratio(m: Measurement, rough: Curves) -> _Data:
    """A ratio is linear too, once its denominator is known well enough to scale the errors."""
    factor, numerator, denominator = RATIOS[m.quantity]
    matrix = factor * design(numerator, m.t_gev) - m.value[:, None] * design(denominator, m.t_gev)
    return _data(m, matrix / rough(denominator, m.t_gev)[:, None], np.zeros_like(m.value))


def _loose_prior(values: Mapping[str, Array]) -> Iterator[_Rows]:
    """The parametrisation has no errors, so we assign them. It is worst at the crossover."""
    t_gev = PRIOR_TEMPERATURES_GEV
    for charges, value in values.items():
        if charges != "BBBB":
            peak = value[np.abs(value).argmax()]
            error = 0.08 * value + peak * (0.01 + 0.15 * np.exp(-(((t_gev - 0.155) / 0.035) ** 2)))
            group = "fourth order, " + ("strange" if "S" in charges else "light")
            # One misfit shows in many of the 14 curves and at many T, so each row weighs little.
            yield _Data(design(charges, t_gev), value, 6 * np.abs(error), t_gev, error, group)


def _hadron_gas(gas: HadronGas) -> Iterator[_Rows]:
    """Pin the curves to the gas below the join, and let go of it quickly above."""
    t_gev = 1 / np.arange(1 / 0.135, 1 / T_MIN_GEV, 0.15)
    freedom = 3e-4 + 0.25 * (np.maximum(t_gev - _JOIN_GEV, 0) / 0.025) ** 3
    for flavours in INDEPENDENT:
        value = (
            gas.susceptibility(flavours, t_gev)
            + gas.susceptibility(isospin_partner(flavours), t_gev)
        ) / 2
        size = gas.susceptibility("ss" if "s" in flavours else "", t_gev)
        yield _Rows(design(flavours, t_gev), value, freedom * (size + 1e-3))


def _free_gas() -> Iterator[_Rows]:
    """Past the data, each curve's distance from the free gas takes a shape that falls monotonically.

    The shapes are a running coupling, 1/ln(2 pi T/Lambda), and powers of 1/T. Their sizes are free.
    """
    t_gev = 1 / np.linspace(1 / T_MAX_GEV, 1 / 0.28, 30)
    coupling, power = 1 / np.log(2 * np.pi * t_gev / 0.34), 1 / t_gev**2
    sigma = 5e-5 * (1 + (0.5 / t_gev) ** 10)
    tails = [
        (weights(""), [coupling, power], 30),
        (weights("uu"), [coupling, power], 1),
        (weights("uu") - weights("ss"), [power], 1),
        (weights("us"), [power / t_gev], 1),
        (weights("ud") - weights("us"), [], 0.2),  # flavour mixing forgets the quark masses
        *((weights(flavours), [power], 1) for flavours in INDEPENDENT if len(flavours) == 4),
    ]
    for combination, shapes, scale in tails:
        allowed = np.reshape(shapes, (-1, len(t_gev))).T / sigma[:, None]
        misfit = (np.eye(len(t_gev)) - allowed @ np.linalg.pinv(allowed)) / sigma
        limit = np.full(len(t_gev), combination @ STEFAN_BOLTZMANN)
        yield _Rows(
            misfit @ np.kron(combination, basis(t_gev)), misfit @ limit, np.full(len(t_gev), scale)
        )


def _smoothness() -> Iterator[_Rows]:
    """Penalise fourth differences of the coefficients, least at the crossover, where the curves bend."""
    differences = np.diff(np.eye(SHAPE[1]), 4, axis=0)
    distance = CENTRES_PER_GEV[2:-2] - 5.3
    bending = 0.015 + np.exp(-((distance / np.where(distance < 0, 3.0, 1.8)) ** 2))
    for flavours in INDEPENDENT:
        size = {0: 0.04, 2: 0.12, 4: 0.6}[len(flavours)] * (1 if len(set(flavours)) <= 1 else 0.4)
        yield _Rows(
            np.kron(weights(flavours), differences), np.zeros(len(differences)), size * bending
        )
