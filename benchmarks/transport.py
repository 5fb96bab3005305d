"""`Transport.at` with all coefficients, against the closed forms of only its integrals.

Usage: transport.py [POINTS]
"""

import sys
import time

import numpy as np
from timing import best_seconds, shipped

from qgptables import Transport
from qgptables.eos.product.results import model_from
from qgptables.quasiparticles.physics.moments import closed_moments

POINTS = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
IN_CLOSED_FORM = 2000

points = model_from(shipped()).domain.sample(POINTS, seed=1).T
start = time.perf_counter()
transport = Transport()
transport.at(0.2)
print(f"the first call: {time.perf_counter() - start:.2f} s")


def one_gas_each():
    """zeta needs five such gases a point, for its derivatives."""
    masses = np.linspace(1, 5, IN_CLOSED_FORM)
    for boson in (True, False, False, False):
        closed_moments(masses, masses / 5, np.ones(1), boson=boson)


baseline_us = 1e6 * best_seconds(one_gas_each) / IN_CLOSED_FORM
start = time.process_time()
wall_us = 1e6 * best_seconds(lambda: transport.at(*points), repeat=3) / POINTS
cpu_us = 1e6 * (time.process_time() - start) / (3 * POINTS)
print(f"{wall_us:.1f} us a point, and {cpu_us:.1f} us of CPU")
print(
    f"that is {baseline_us / cpu_us:.1f} times as fast as one gas's integrals, {baseline_us:.0f} us"
)
for count in (1, 100):
    seconds = best_seconds(lambda count=count: transport.at(*points[:, :count]), repeat=200)
    print(f"a call with {count} points: {1e6 * seconds:.0f} us")
for choice in ({"member": 3}, {"variation": [1, -1, 0.5]}):
    seconds = best_seconds(lambda choice=choice: Transport(**choice).at(0.2), repeat=3)
    print(f"making one with {choice}: {1e3 * seconds:.0f} ms")
