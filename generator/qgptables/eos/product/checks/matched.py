"""A matched model: its afterburner's gas up to the switch, and the default model when hot."""

from collections.abc import Iterator, Sequence

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.matching.correction import on_the_switch
from qgptables.eos.physics.matching.model import MatchedModel
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.state import State, gas_state
from qgptables.eos.product.checks.default_model import every_mev, mev, one_dip_in_cs2
from qgptables.eos.product.comparisons import predict
from qgptables.eos.product.surfaces import common_reach_gev
from qgptables.store.contents.checks import Check, judge

_SURFACE_MU_B_GEV = 0.7
_SURFACE_NODES = 36
_SURFACE_GUESS_GEV = 0.14  # of T, for the mu_Q and mu_S of neutral matter
_SHARES_OF_SWITCH = (0.3, 0.6, 1.0)
_MOST_DISTANCE = 1e-4
_MOST_SEAM_CS2 = 0.002  # the depth from which a turning point counts

_DEFAULT_FROM_GEV = 0.25
_HOT_SAMPLES = 2000
_HOT_UNTIL_GEV = 0.35
_MOST_ENTROPY_CHANGE = 0.01
_MOST_HEATING = 0.003
_NO_SPIKE_FROM_GEV = 0.1


def matched_checks(models: Sequence[MatchedModel], family: str) -> Iterator[Check]:
    """`models` are the central one, and then its members."""
    checks = [
        *_against_the_gas(models),
        *_against_the_base(models),
        one_dip_in_cs2(models[0]),
        _no_spike(models[0]),
    ]
    for check in checks:
        yield check.model_copy(update={"name": f"{family}: {check.name}"})


def _against_the_gas(models: Sequence[MatchedModel]) -> Iterator[Check]:
    central = models[0]
    mu_b_gev = np.linspace(0, min(_SURFACE_MU_B_GEV, common_reach_gev(central)), _SURFACE_NODES)
    neutral, _ = solve_neutral(central, np.full(len(mu_b_gev), _SURFACE_GUESS_GEV), mu_b_gev)
    surfaces = [
        on_the_switch(central.gas, share * central.switch_gev4, neutral[:, 1:])
        for share in _SHARES_OF_SWITCH
    ]
    along = f"muB to {mu_b_gev[-1]:g} GeV"

    gas = gas_state(central.gas, np.vstack(surfaces))
    distance = np.max([_distance(model(gas.points), gas) for model in models])
    name = f"p, e and n against its gas up to the switch, {along}: largest relative distance"
    yield judge(name, "validation", "identity", distance, _MOST_DISTANCE)

    gas = gas_state(central.gas, surfaces[-1])
    gap = np.max([np.abs(model.without_seam(gas.points).cs2 - gas.cs2) for model in models])
    name = f"the step in cs2 at the switch that the seam must close, {along}"
    yield judge(name, "validation", "identity", gap, _MOST_SEAM_CS2)


def _distance(state: State, gas: State) -> float:
    """The net densities may vanish, so they are measured against the entropy density."""
    of_pressure = state.pressure_over_t4 / gas.pressure_over_t4 - 1
    of_energy = state.energy_over_t4 / gas.energy_over_t4 - 1
    of_densities = (state.gradient - gas.gradient) / gas.gradient[:, :1]
    return float(np.abs(np.column_stack([of_pressure, of_energy, of_densities])).max())


def _against_the_base(models: Sequence[MatchedModel]) -> Iterator[Check]:
    central = models[0]
    t_gev = every_mev(central, _DEFAULT_FROM_GEV)
    ratio = predict(central, "entropy", t_gev) / predict(central.base, "entropy", t_gev)
    where = f"from {mev(_DEFAULT_FROM_GEV)} MeV: largest relative distance"
    name = f"s against the default model at mu = 0, {where}"
    yield judge(name, "validation", "identity", np.abs(ratio - 1).max(), limit=_MOST_ENTROPY_CHANGE)

    # A finding: at the highest switch, dense matter can keep either this or a smooth cs2.
    hot = central.domain.model_copy(update={"t_range_gev": (_DEFAULT_FROM_GEV, _HOT_UNTIL_GEV)})
    points = hot.sample_edges(_HOT_SAMPLES, seed=0)
    points = points[points[:, 0] >= _DEFAULT_FROM_GEV]
    heating = np.max([np.abs(_heating(model, points)) for model in models])
    name = f"T against the default model at equal densities, {where}"
    yield judge(name, "finding", "identity", heating, limit=_MOST_HEATING)


def _heating(model: MatchedModel, points: Array) -> Array:
    base = model.base.unchecked(points)
    return base.step_to(model(points).densities - base.densities)[:, 0]


def _no_spike(model: MatchedModel) -> Check:
    """On the lattice C_V/T^3 only rises, so any peak is the model's own."""
    heat_capacity = predict(model, "heat_capacity", every_mev(model, _NO_SPIKE_FROM_GEV))
    fall = 1 - heat_capacity / np.maximum.accumulate(heat_capacity)
    name = (
        f"C_V/T^3 at mu = 0 from {mev(_NO_SPIKE_FROM_GEV)} MeV, on a 1 MeV grid: "
        "largest relative fall after a peak"
    )
    return judge(name, "validation", "identity", fall.max(), limit=0)
