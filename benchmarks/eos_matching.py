"""The cost of making a matched model, and of its look-ups against the default model's.

Usage: eos_matching.py [POINTS]
"""

import os
import sys
import tempfile
import time
from functools import partial

import numpy as np
from timing import best_seconds

from qgptables import EquationOfState
from qgptables.eos.physics.variables import GRADIENT, POINT
from qgptables.eos.product.choice import Models
from qgptables.store.access.models import shipped_results

POINTS = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
DENSITIES = ("energy_density", *GRADIENT[1:])

default = EquationOfState()
matched = EquationOfState(afterburner="urqmd")  # it compiles

with tempfile.TemporaryDirectory() as empty_cache:
    os.environ["QGPTABLES_CACHE"] = empty_cache
    for what, options in [
        ("a new switch", {"switch": 0.42}),
        ("the same again", {"switch": 0.42}),
        ("another member of it", {"switch": 0.42, "member": 1}),
        ("a variation of it", {"switch": 0.42, "variation": [1, -1]}),
    ]:
        start = time.perf_counter()
        EquationOfState(afterburner="smash33", **options)
        print(f"{what}: {time.perf_counter() - start:.2f} s")

domain = Models(shipped_results()).chosen(0, "urqmd").model.domain
on_edges = POINTS // 5
samples = {
    "whole domain": np.vstack(
        [domain.sample(POINTS - on_edges, seed=1), domain.sample_edges(on_edges, seed=2)]
    ),
    "collisions": domain.sample_collisions(POINTS, seed=3),
}
for where, points in samples.items():
    seconds = []
    for eos in (default, matched):
        forward = partial(eos.forward, **dict(zip(POINT, points.T, strict=True)))
        state = forward()
        densities = {name: getattr(state, name) for name in DENSITIES}
        inverse = partial(eos.inverse, **densities, outside="nan")
        seconds.append([best_seconds(forward), best_seconds(inverse)])
    forward_ratio, inverse_ratio = np.divide(seconds[1], seconds[0])
    print(f"{where}: forward {forward_ratio:.2f} and inverse {inverse_ratio:.2f} times the default")
