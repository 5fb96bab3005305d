"""The fast path against Crank-Nicolson with SciPy's banded solver, on the same histories."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits
from timing import best_seconds, shipped

from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_BEST_FIT, Potential
from qgptables.heavy_quark.forward.quarkonium.schroedinger import crank_nicolson
from qgptables.heavy_quark.forward.suppression import Bottomonium, ForwardModel
from qgptables.heavy_quark.product.results import dipoles_from

POTENTIALS = [
    PAPER_BEST_FIT,
    Potential(a0=2, a1=0, a2=0.2, a3=2, a4=1, t_switch=0.17),
    Potential(a0=2, a1=0.5, a2=0.7, a3=3, a4=0.1, t_switch=0.25),
]

threadpool_limits(1)
results = shipped()
bottomonium = results["hq_design_pbpb_5020"].spec_of("bottomonium", Bottomonium)
model = ForwardModel(bottomonium, dipoles_from(results, "pbpb_5020"))
for potential in POTENTIALS:
    fast = best_seconds(partial(model.raa, potential))
    slow = best_seconds(partial(model.raa, potential, crank_nicolson), repeat=1)
    errors = model.raa(potential).map(np.subtract, model.raa(potential, crank_nicolson))
    largest = max(np.abs(errors.impact).max(), np.abs(errors.pt).max())
    print(f"{tuple(potential)}: {1000 * fast:.0f} ms")
    print(f"  Crank-Nicolson takes {slow / fast:.0f}x; R_AA differs by {largest:.1e}")
