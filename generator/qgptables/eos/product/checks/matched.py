"""A matched model: its afterburner's gas where simulations switch, and the default one when hot."""

from collections.abc import Iterator, Sequence

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.model import Model
from qgptables.eos.product.checks.default_model import every_mev, mev, one_dip_in_cs2
from qgptables.eos.product.comparisons import predict
from qgptables.eos.product.surfaces import (
    common_reach_gev,
    equal_energy_surfaces,
    excess_over_gas,
)
from qgptables.store.contents.checks import Check, judge

# Energy densities of switching surfaces, in GeV/fm^3.
_EARLY = (0.1, 0.18, 0.22, 0.26)
_LATE = 0.35
_LATEST = 0.5
_SURFACE_MU_B_GEV = 0.7
_SURFACE_NODES = 15

_DEFAULT_FROM_GEV = 0.25
_NO_SPIKE_FROM_GEV = 0.1


def matched_checks(afterburner: str, models: Sequence[Model], default: Model) -> Iterator[Check]:
    """`models` are the afterburner's central one, and then its members."""
    central = models[0]
    checks = [
        *_against_the_gas(models),
        _against_the_default(central, default),
        one_dip_in_cs2(central),
        _no_spike(central),
    ]
    for check in checks:
        yield check.model_copy(update={"name": f"{afterburner} model: {check.name}"})


def _against_the_gas(models: Sequence[Model]) -> Iterator[Check]:
    reach_gev = min(_SURFACE_MU_B_GEV, common_reach_gev(models[0]))
    mu_b_gev = np.linspace(0, reach_gev, _SURFACE_NODES)
    distances: list[Array] = []
    for model in models:
        assert model.blend
        state = equal_energy_surfaces(model, np.array([*_EARLY, _LATE, _LATEST]), mu_b_gev)
        excess = excess_over_gas(state, model.blend.gas)
        excess["nB"][:, mu_b_gev == 0] = 0  # neither has net baryons
        distances.extend(np.abs(each) for each in excess.values())
    *early, late, latest = np.max(distances, axis=0)

    along = f"muB to {reach_gev:g} GeV"
    for where, distance, limit in [
        (f"up to e = {_EARLY[-1]} GeV/fm^3, {along}", np.max(early), 0.003),
        (f"at e = {_LATE} GeV/fm^3, {along}", late.max(), 0.015),
        (f"at e = {_LATEST} GeV/fm^3, mu = 0", latest[0], 0.03),
    ]:
        name = f"p, e and nB against its gas, members too, {where}: largest relative distance"
        yield judge(name, "validation", "fitted", distance, limit)


def _against_the_default(model: Model, default: Model) -> Check:
    t_gev = every_mev(model, _DEFAULT_FROM_GEV)
    ratio = predict(model, "entropy", t_gev) / predict(default, "entropy", t_gev)
    name = (
        f"s against the default model at mu = 0, from {mev(_DEFAULT_FROM_GEV)} MeV: "
        "largest relative distance"
    )
    return judge(name, "validation", "fitted", np.abs(ratio - 1).max(), limit=0.01)


def _no_spike(model: Model) -> Check:
    """On the lattice C_V/T^3 only rises, so any peak is the model's own."""
    heat_capacity = predict(model, "heat_capacity", every_mev(model, _NO_SPIKE_FROM_GEV))
    fall = 1 - heat_capacity / np.maximum.accumulate(heat_capacity)
    name = (
        f"C_V/T^3 at mu = 0 from {mev(_NO_SPIKE_FROM_GEV)} MeV, on a 1 MeV grid: "
        "largest relative fall after a peak"
    )
    return judge(name, "validation", "identity", fall.max(), limit=0)
