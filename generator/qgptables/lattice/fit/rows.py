"""The linear conditions that the curves are fitted to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from qgptables.core.arrays import Array
from qgptables.lattice.fit import spec
from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.fit.curves import RATIOS, Curves, design
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.flavour import (
    FOURTH_ORDER,
    INDEPENDENT,
    PRESSURE,
    STEFAN_BOLTZMANN,
    isospin_partner,
    letters,
    weights,
)
from qgptables.lattice.hadrons.gas import HadronGas

# The data of one group shift together. The other data only keep those shifts within bounds.
_GROUPS = {
    PRESSURE: "pressure",
    "QQ": "charge",
    "BBBB": "fourth order, baryon",
    "BB": "baryon",
    "uu": "baryon",
    "SS": "strangeness",
    "QS": "strangeness",
    "us": "flavour mixing",
    "c_bs": "flavour mixing",
}
_DIFFERENCE_ORDER = 4


@dataclass(frozen=True)
class Rows:
    """matrix @ coefficients = target +- sigma."""

    matrix: Array
    target: Array
    sigma: Array


@dataclass(frozen=True)
class DataRows(Rows):
    """Rows whose targets have errors, which the shifts of the curves must span."""

    t_gev: Array
    error: Array  # as quoted
    group: str | None


def measured(basis: Basis, measurement: Measurement, trust: spec.DataWeights) -> DataRows:
    matrix = design(basis, measurement.quantity, measurement.t_gev)
    return _data_rows(measurement, matrix, measurement.value, trust)


def measured_ratio(rough: Curves, measurement: Measurement, trust: spec.DataWeights) -> DataRows:
    """A ratio is linear too, once its denominator is known well enough to scale the errors."""
    ratio = RATIOS[measurement.quantity]
    t_gev = measurement.t_gev
    numerator = ratio.factor * design(rough.basis, ratio.numerator, t_gev)
    denominator = design(rough.basis, ratio.denominator, t_gev)
    misfit = numerator - measurement.value[:, None] * denominator
    matrix = misfit / rough(ratio.denominator, t_gev)[:, None]
    return _data_rows(measurement, matrix, np.zeros_like(t_gev), trust)


def _data_rows(
    measurement: Measurement, matrix: Array, target: Array, trust: spec.DataWeights
) -> DataRows:
    spacing_per_gev = np.abs(np.gradient(1 / measurement.t_gev))
    crowding = np.maximum(trust.correlation_per_gev / spacing_per_gev, 1)
    floored = np.hypot(measurement.error, trust.error_floor * measurement.value)
    return DataRows(
        matrix,
        target,
        sigma=floored * np.sqrt(crowding),
        t_gev=measurement.t_gev,
        error=measurement.error,
        group=_group(measurement.quantity),
    )


def _group(quantity: str) -> str | None:
    if quantity in FOURTH_ORDER and quantity not in _GROUPS:
        return "fourth order, strange" if "S" in quantity else "fourth order, light"
    return _GROUPS.get(quantity)


def prior_temperatures(prior: spec.FourthOrderPrior) -> Array:
    """Return the temperatures in GeV, even in 1/T, at which the prior is imposed."""
    low, high = prior.t_range_gev
    return 1 / np.linspace(1 / high, 1 / low, prior.nodes)


def fourth_order_prior(
    basis: Basis, values: Mapping[str, Array], prior: spec.FourthOrderPrior
) -> Iterator[DataRows]:
    """Yield loose rows for the fourth-order susceptibilities that no lattice data cover."""
    t_gev = prior_temperatures(prior)
    near_crossover = np.exp(-(((t_gev - prior.crossover_gev) / prior.crossover_width_gev) ** 2))
    share_of_peak = prior.peak_error + prior.crossover_error * near_crossover
    for name, value in values.items():
        if name == "BBBB":
            continue
        peak = value[np.abs(value).argmax()]
        error = prior.relative_error * value + peak * share_of_peak
        yield DataRows(
            design(basis, name, t_gev),
            value,
            sigma=prior.inflation * np.abs(error),
            t_gev=t_gev,
            error=error,
            group=_group(name),
        )


def hadron_gas(basis: Basis, gas: HadronGas, join: spec.GasJoin) -> Iterator[Rows]:
    t_gev = 1 / np.arange(1 / join.highest_gev, basis.inverse_t_per_gev[1], join.step_per_gev)
    past_join = np.maximum(t_gev - join.join_gev, 0) / join.release_width_gev
    freedom = join.tolerance + join.release_tolerance * past_join**3
    for name in INDEPENDENT:
        # The hadrons' masses break isospin a little, and the curves do not.
        partners = [gas.susceptibility(each, t_gev) for each in (name, isospin_partner(name))]
        size = gas.susceptibility("ss" if "s" in letters(name) else PRESSURE, t_gev)
        sigma = freedom * (size + join.least_size)
        yield Rows(design(basis, name, t_gev), np.mean(partners, axis=0), sigma)


def free_gas(basis: Basis, tails: spec.FreeGasTails) -> Iterator[Rows]:
    """Give each curve's distance from the free gas a falling shape, of any size."""
    t_gev = 1 / np.linspace(basis.inverse_t_per_gev[0], 1 / tails.lowest_gev, tails.nodes)
    sigma = tails.tolerance * (1 + (tails.loose_below_gev / t_gev) ** tails.loose_power)
    coupling = 1 / np.log(2 * np.pi * t_gev / tails.qcd_scale_gev)
    inverse_square = 1 / t_gev**2

    def tail(combination: Array, shapes: list[Array], looseness: float = 1.0) -> Rows:
        allowed = np.reshape(shapes, (-1, len(t_gev))).T / sigma[:, None]
        not_allowed = (np.eye(len(t_gev)) - allowed @ np.linalg.pinv(allowed)) / sigma
        limit = np.full(len(t_gev), combination @ STEFAN_BOLTZMANN)
        matrix = not_allowed @ np.kron(combination, basis.at(t_gev))
        return Rows(matrix, not_allowed @ limit, np.full(len(t_gev), looseness))

    yield tail(weights(PRESSURE), [coupling, inverse_square], tails.pressure_factor)
    yield tail(weights("uu"), [coupling, inverse_square])
    yield tail(weights("uu") - weights("ss"), [inverse_square])
    yield tail(weights("us"), [inverse_square / t_gev])
    yield tail(weights("ud") - weights("us"), [], tails.mixing_factor)
    for name in INDEPENDENT:
        if len(letters(name)) == 4:
            yield tail(weights(name), [inverse_square])


def smoothness(basis: Basis, allowed: spec.Smoothness) -> Iterator[Rows]:
    differences = np.diff(np.eye(basis.size), _DIFFERENCE_ORDER, axis=0)
    reach = _DIFFERENCE_ORDER // 2
    distance = basis.centres_per_gev[reach:-reach] - allowed.centre_per_gev
    width = np.where(distance < 0, allowed.hot_width_per_gev, allowed.cold_width_per_gev)
    bending = allowed.far_share + np.exp(-((distance / width) ** 2))
    by_order = {0: allowed.pressure, 2: allowed.second_order, 4: allowed.fourth_order}
    for name in INDEPENDENT:
        size = by_order[len(letters(name))]
        if len(set(letters(name))) > 1:
            size *= allowed.off_diagonal_factor
        yield Rows(np.kron(weights(name), differences), np.zeros(len(differences)), size * bending)
