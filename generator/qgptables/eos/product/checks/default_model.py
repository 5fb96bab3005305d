"""The central model against lattice data, and against its limits when cold and when hot."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.susceptibilities import susceptibilities
from qgptables.eos.product.comparisons import (
    COMPARISONS,
    MOST_DISTANCE_FROM_GAS,
    cold_mu_b_gev,
    distances_from_gas,
    predict,
)
from qgptables.lattice import flavour
from qgptables.lattice.data.catalogue import WB_EOS_UNTIL_GEV
from qgptables.lattice.data.hotqcd import hotqcd_pressure_over_t4
from qgptables.lattice.flavour import FOURTH_ORDER, PRESSURE, SECOND_ORDER
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.store.contents.checks import Check, judge
from qgptables.store.references import Reference

_ONE_DIP_FROM_GEV = 0.1  # colder, cs2 has the hadron gas's own maximum
_HOTQCD_RANGE_GEV = (0.13, 0.4)
_GAS_UNTIL_GEV = 0.11


def mev(energy_gev: float) -> str:
    return f"{energy_gev / GEV_PER_MEV:g}"


def lattice_pulls(model: Model, files: Mapping[Reference, Path]) -> Iterator[Check]:
    for comparison in COMPARISONS:
        data = comparison.data(files, model.domain)
        if data and not len(data.t_gev):
            continue  # the domain does not reach this density
        pull = data.rms_pull(comparison.predict(model, data.t_gev)) if data else None
        yield judge(comparison.name, comparison.kind, comparison.evidence, pull, comparison.limit)


def every_mev(model: Model, low_gev: float) -> Array:
    """Return the temperatures in GeV from this one to the domain's hottest, 1 MeV apart."""
    high_gev = model.domain.t_range_gev[1]
    return np.linspace(low_gev, high_gev, round((high_gev - low_gev) / GEV_PER_MEV) + 1)


def one_dip_in_cs2(model: Model) -> Check:
    t_gev = every_mev(model, _ONE_DIP_FROM_GEV)
    rises = np.diff(predict(model, "cs2", t_gev)) > 0
    turns = float(np.diff(rises).sum()) if rises[-1] else np.inf
    name = f"cs2: turning points from {mev(t_gev[0])} to {mev(t_gev[-1])} MeV, on a 1 MeV grid"
    return judge(name, "validation", "identity", turns, limit=1, lower_limit=1)


def approach_to_the_free_gas(model: Model) -> Iterator[Check]:
    hottest_gev = model.domain.t_range_gev[1]
    chi = susceptibilities(model, np.linspace(WB_EOS_UNTIL_GEV, hottest_gev, num=30))
    retreats = []
    for name in (PRESSURE, *SECOND_ORDER, *FOURTH_ORDER):
        distance = np.abs(chi[name] - flavour.weights(name) @ flavour.STEFAN_BOLTZMANN)
        retreats.append(distance - np.minimum.accumulate(distance))
    title = (
        f"p/T^4 and susceptibilities above {mev(WB_EOS_UNTIL_GEV)} MeV: "
        "largest retreat from the free gas"
    )
    yield judge(title, "validation", "prior", np.max(retreats), limit=1e-4)


def hotqcd_formula(model: Model) -> Check:
    t_gev = np.linspace(*_HOTQCD_RANGE_GEV, num=55)
    ratio = predict(model, PRESSURE, t_gev) / hotqcd_pressure_over_t4(t_gev)
    name = "p against HotQCD's formula (arXiv:1407.6387): largest relative distance"
    return judge(name, "finding", "independent", np.abs(ratio - 1).max(), limit=0.1)


def against_the_cold_gas(model: Model, gas: HadronGas) -> Iterator[Check]:
    for quantity, distance in distances_from_gas(model, gas, _GAS_UNTIL_GEV).items():
        name = (
            f"{quantity} against the hadron gas, T to {mev(_GAS_UNTIL_GEV)} MeV and muB to "
            f"{cold_mu_b_gev(model):g} GeV: largest relative distance"
        )
        yield judge(name, "validation", "fitted", distance, limit=MOST_DISTANCE_FROM_GAS)
