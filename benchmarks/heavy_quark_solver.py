"""The fast path against Crank-Nicolson with SciPy's banded solver, on the same histories."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits
from timing import best_seconds, shipped

from qgptables.heavy_quark.forward_stages import dipoles_from
from qgptables.heavy_quark.potential import PAPER_BEST_FIT, Potential
from qgptables.heavy_quark.schroedinger import crank_nicolson
from qgptables.heavy_quark.suppression import raa

threadpool_limits(1)
dipoles = dipoles_from(shipped(), "pbpb_5020")
for potential in (
    PAPER_BEST_FIT,
    Potential(2, 0, 0.2, 2, 1, 0.17),
    Potential(2, 0.5, 0.7, 3, 0.1, 0.25),
):
    fast, slow = (
        best_seconds(partial(raa, potential, dipoles)),
        best_seconds(partial(raa, potential, dipoles, crank_nicolson), 1),
    )
    difference = np.abs(raa(potential, dipoles) - raa(potential, dipoles, crank_nicolson)).max()
    print(f"{tuple(potential)}: {1000 * fast:.0f} ms")
    print(f"  Crank-Nicolson takes {slow / fast:.0f}x; R_AA differs by {difference:.1e}")
