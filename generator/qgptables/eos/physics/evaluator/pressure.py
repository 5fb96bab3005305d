"""Takes points through `composition`: one kernel before the networks, and one after them."""

import math

import numpy as np

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, inlined
from qgptables.core.fours import Vector, four_at
from qgptables.eos.physics import composition
from qgptables.eos.physics.evaluator import ideal_gas
from qgptables.eos.physics.evaluator.network import INPUTS
from qgptables.eos.physics.spec import MASS_NETWORKS, Bounds, Scales, is_gas, shifted_temperature
from qgptables.eos.physics.state import put_state
from qgptables.lattice.hadrons import series

_SPECIES = len(MASS_NETWORKS)


@compiled
def network_inputs(scales: Scales | None, window: Bounds, points: Array) -> Array:
    """Return the inputs' jets at the points that are not all gas."""
    jets = np.empty((len(points) * INPUTS, jet.SIZE))
    row = 0
    for n in range(len(points)):
        point = four_at(points, n, 0)
        if not is_gas(window, point):
            for each in composition.network_inputs(jet, scales, point):
                jet.put_jet(jets, row, each)
                row += 1
    return jets[:row]


@compiled
def fill_states(
    states: Array,
    masses_gev: Array,
    scales: Scales | None,
    window: Bounds,
    gas: series.Sectors,
    omits_diverging_gas: bool,
    weights: Array,
    outputs: Array,
    points: Array,
) -> int:
    """Return a point at which the gas is needed and not defined, or else -1.

    `outputs` holds those of the networks of each of the models that are mixed by the `weights`.
    """
    row = 0
    for n in range(len(points)):
        point = four_at(points, n, 0)
        pressure = jet.NOTHING
        if not is_gas(window, point):
            for weight in weights:
                masses = _masses(scales, outputs, row, point)
                row += _SPECIES
                partons = composition.quasi_partons(jet, ideal_gas, masses, point)
                pressure = pressure + partons * weight
                for species in range(_SPECIES):
                    masses_gev[n, species] += weight * masses[species].value * point.t
        has_gas = shifted_temperature(window, point) < window.high_gev
        if has_gas and not (omits_diverging_gas and series.diverges(gas, point)):
            hadrons = series.pressure(gas, point)
            if math.isnan(hadrons.value):
                return n
            share = composition.parton_share(jet, window, point)
            pressure = composition.blend(jet, pressure, hadrons, share)
        put_state(states, n, point, pressure)
    return -1


@inlined
def _masses(scales: Scales | None, outputs: Array, row: int, point: Vector) -> tuple[jet.Jet, ...]:
    return (
        composition.mass_over_t(jet, scales, jet.jet_at(outputs, row), point),
        composition.mass_over_t(jet, scales, jet.jet_at(outputs, row + 1), point),
        composition.mass_over_t(jet, scales, jet.jet_at(outputs, row + 2), point),
    )
