"""The lattice tables that the model is compared with, and its prediction for each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import Domain, grid_points
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.regions import points_at
from qgptables.eos.physics.state import gas_state
from qgptables.eos.physics.susceptibilities import HIGHER_ORDER, susceptibilities
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_finite_density, read_zero_density
from qgptables.lattice.fit.measurement import LABELS, Measurement, rms_pull_title
from qgptables.lattice.flavour import FOURTH_ORDER, PRESSURE, charge_directions, table_name
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.store.contents.checks import Evidence, Kind
from qgptables.store.references import Reference

DENSITY_RATIOS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5)  # the mu_B/T of the tables at finite density
# A miss at any of them takes status 0 from that density up. Up to this one it also fails a release.
_REQUIRED_MU_B_OVER_T = 2.5
MOST_DISTANCE_FROM_GAS = 0.01
_GAS_UNTIL_MU_B_GEV = 0.3
_STATE_ATTRIBUTES = {
    PRESSURE: "pressure_over_t4",
    "entropy": "entropy_over_t3",
    "energy": "energy_over_t4",
    "trace": "trace_over_t4",
    "heat_capacity": "heat_capacity_over_t3",
    "cs2": "cs2",
    "c_bs": "c_bs",
    "baryon_density": "baryons_over_t3",
}


def label(quantity: str) -> str:
    if quantity in LABELS:
        return LABELS[quantity]
    return table_name(quantity) if quantity.isupper() else f"chi_{quantity}"


def predict(
    model: Model, quantity: str, t_gev: Array, mu_b_over_t: float = 0.0, *, neutral: bool = False
) -> Array:
    """Return a dimensionless quantity, named as in `Measurement`.

    It is at mu_Q = 0, and at n_S = 0 if `neutral`, or else at mu_S = 0.
    """
    if quantity in (*FOURTH_ORDER, *HIGHER_ORDER):
        return susceptibilities(model, t_gev)[quantity]
    points = _along_mu_b(t_gev, mu_b_over_t)
    if neutral:
        points, _ = solve_neutral(model, t_gev, points[:, 1], charge_per_baryon=None)
    if quantity == "mu_s_over_mu_b":
        return points[:, 3] / points[:, 1]
    state = model(points)
    if quantity in _STATE_ATTRIBUTES:
        return getattr(state, _STATE_ATTRIBUTES[quantity])
    first, second = charge_directions(quantity)
    return state.hessian[:, 1:, 1:] @ first @ second


def _along_mu_b(t_gev: Array, mu_b_over_t: float) -> Array:
    return points_at(t_gev, np.array([mu_b_over_t, 0, 0]))


def cold_mu_b_gev(model: Model) -> float:
    """Return the mu_B up to which the cold model is compared with a gas."""
    return min(_GAS_UNTIL_MU_B_GEV, model.domain.box.mu_b_gev)


def distances_from_gas(model: Model, gas: HadronGas, until_gev: float) -> dict[str, float]:
    """Return the largest relative distances in p and in e, up to this temperature."""
    box = model.domain.box
    coldest_gev, _ = model.domain.t_range_gev
    points = grid_points(
        np.linspace(coldest_gev, max(until_gev, coldest_gev), num=17),
        np.linspace(0, cold_mu_b_gev(model), num=7),
        np.linspace(-box.mu_q_gev, box.mu_q_gev, num=5),
        np.linspace(-box.mu_s_gev, box.mu_s_gev, num=11),
    ).reshape(-1, 4)
    state = model(points)
    exact = gas_state(gas, points)
    return {
        "p": np.abs(state.pressure_over_t4 / exact.pressure_over_t4 - 1).max(),
        "e": np.abs(state.energy_over_t4 / exact.energy_over_t4 - 1).max(),
    }


@dataclass(frozen=True)
class Comparison:
    reference: Reference
    quantity: str
    from_gev: float
    limit: float  # on the rms pull
    evidence: Evidence
    kind: Kind = "validation"
    mu_b_over_t: float = 0.0

    @property
    def neutral(self) -> bool:
        return self.reference == catalogue.WB_NEUTRAL and self.mu_b_over_t > 0

    @property
    def name(self) -> str:
        density = f" at muB/T = {self.mu_b_over_t:g}" if self.mu_b_over_t else ""
        strangeness = ", nS = 0" if self.neutral else ""
        subject = f"{label(self.quantity)}{density}{strangeness}"
        return f"{subject}: {rms_pull_title(self.quantity)} ({self.reference.source})"

    def is_inside(self, domain: Domain, t_gev: Array) -> NDArray[np.bool_]:
        return domain.contains(_along_mu_b(t_gev, self.mu_b_over_t))

    def data(self, files: Mapping[Reference, Path], domain: Domain) -> Measurement | None:
        """Return the lattice points that lie in the domain, or None without their file."""
        if self.reference not in files:
            return None
        if self.reference in (catalogue.WB_FINITE_DENSITY, catalogue.WB_NEUTRAL):
            table = read_finite_density(self.reference, files[self.reference])[self.mu_b_over_t]
        else:
            table = read_zero_density(self.reference, files[self.reference])
        data = table[self.quantity].between(self.from_gev)
        return data.where(self.is_inside(domain, data.t_gev))

    def predict(self, model: Model, t_gev: Array) -> Array:
        return predict(model, self.quantity, t_gev, self.mu_b_over_t, neutral=self.neutral)


def _trained_on() -> Iterator[Comparison]:
    for quantity, limit in {PRESSURE: 0.6, "entropy": 0.6, "trace": 0.6, "cs2": 1.0}.items():
        yield Comparison(catalogue.WB_EOS, quantity, from_gev=0.11, limit=limit, evidence="fitted")
    second_order = {
        catalogue.WB_BARYON: ("BB",),
        catalogue.WB_NEUTRAL: ("SS",),
        catalogue.WB_SECOND_ORDER: ("BB", "QQ", "SS", "uu", "us", "c_bs"),
        catalogue.WB_OFF_DIAGONAL: ("BQ", "BS", "QS"),
    }
    for reference, quantities in second_order.items():
        for quantity in quantities:
            yield Comparison(reference, quantity, from_gev=0.14, limit=1.0, evidence="fitted")
    fourth_order = {catalogue.WB_HIGHER_ORDER: 0.14, catalogue.WB_FOURTH_ORDER: 0.225}
    for reference, from_gev in fourth_order.items():
        yield Comparison(reference, "BBBB", from_gev, limit=1.5, evidence="fitted")


def _of_another_collaboration() -> Iterator[Comparison]:
    for reference, quantities, from_gev in [
        (catalogue.HOTQCD_EOS, (PRESSURE, "entropy"), 0.13),
        (catalogue.HOTQCD_EOS, ("trace", "cs2", "heat_capacity"), 0.135),
        (catalogue.HOTQCD_BARYON, ("BB", "BBBB"), 0.135),
    ]:
        for quantity in quantities:
            yield Comparison(reference, quantity, from_gev, limit=1.5, evidence="independent")


def _given_by_the_prior() -> Iterator[Comparison]:
    """These are not fitted. But they follow from the T' expansion, which the training does too."""
    for quantity in HIGHER_ORDER:
        yield Comparison(
            catalogue.WB_HIGHER_ORDER, quantity, 0.135, limit=2.0, evidence="prior", kind="finding"
        )
    thermal = (PRESSURE, "baryon_density", "entropy")
    tables = {
        catalogue.WB_FINITE_DENSITY: thermal,
        catalogue.WB_NEUTRAL: (*thermal, "mu_s_over_mu_b"),
    }
    for reference, quantities in tables.items():
        for quantity, ratio in product(quantities, DENSITY_RATIOS):
            yield Comparison(
                reference,
                quantity,
                from_gev=0.135,
                limit=1.2,
                evidence="prior",
                kind="validation" if ratio <= _REQUIRED_MU_B_OVER_T else "finding",
                mu_b_over_t=ratio,
            )


COMPARISONS = (*_trained_on(), *_of_another_collaboration(), *_given_by_the_prior())
REFERENCES = tuple(dict.fromkeys(comparison.reference for comparison in COMPARISONS))
