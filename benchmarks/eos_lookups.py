"""The cost of `EquationOfState` in both directions, and its round trip over the whole domain.

Usage: eos_lookups.py [POINTS]
"""

import sys
import time

import numpy as np

from qgptables import EquationOfState
from qgptables.core.units import GEV_PER_MEV
from qgptables.eos.physics.variables import GRADIENT, POINT
from qgptables.eos.product.results import model_from
from qgptables.store.access.models import shipped_results

POINTS = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
CONTINUED = 2000
OVERCHARGE = 30
CHARGES = GRADIENT[1:]


def timed(function, **arguments):
    """Return the result, and the microseconds of CPU that a point took."""
    function(**{name: values[:10] for name, values in arguments.items()})  # it compiles
    start = time.process_time()
    state = function(**arguments)
    return state, 1e6 * (time.process_time() - start) / len(state.status)


eos = EquationOfState()
domain = model_from(shipped_results()).domain
on_edges = POINTS // 5
points = np.vstack(
    [domain.sample(POINTS - on_edges, seed=1), domain.sample_edges(on_edges, seed=2)]
)
state, forward_us = timed(eos.forward, **dict(zip(POINT, points.T, strict=True)))
densities = {name: getattr(state, name) for name in ("energy_density", *CHARGES)}
back, inverse_us = timed(lambda **given: eos.inverse(**given, outside="nan"), **densities)
print(f"forward: {forward_us:.1f} us per point")
print(f"inverse: {inverse_us:.1f} us per point, {inverse_us / forward_us:.1f} times as much")

errors_mev = np.nanmax(np.abs(np.column_stack(back[:4]) - points), axis=0) / GEV_PER_MEV
failures = np.isnan(back.temperature).sum()
print(f"round trip: {failures} of {POINTS} fail; largest errors of T and mu in MeV: {errors_mev}")

cells = {name: values[:: max(POINTS // CONTINUED, 1)] for name, values in densities.items()}
cells |= {name: OVERCHARGE * cells[name] for name in CHARGES}
start = time.perf_counter()
eos.inverse(1, baryon_density=OVERCHARGE, outside="continue")
print(f"the first continued cell, which makes the spline: {time.perf_counter() - start:.1f} s")
past, cell_us = timed(lambda **given: eos.inverse(**given, outside="continue"), **cells)
print(f"continued: {cell_us / np.mean(past.status == 2):.0f} us per overcharged cell")
