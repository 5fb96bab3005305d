"""Each call of `EquationOfState` on one point and on many, against another version of the package.

Usage: eos_calls.py OTHER_CHECKOUT [AFTERBURNER]
Both versions get the same points, in a process of their own. Times are of CPU, over all threads.
"""

import json
import os
import pickle
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

MEASURE = "--measure"
SINGLE, MANY, CONTINUED = 300, 100_000, 5000
OVERCHARGE = 30
CHARGES = ("baryon_density", "charge_density", "strangeness_density")


def seconds(call, **arguments):
    start = time.process_time()
    call(**arguments)
    return time.process_time() - start


def arguments_of(eos):
    """Return each call's arguments, for matter like that of collisions."""
    random = np.random.default_rng(2027)
    temperature = np.exp(random.uniform(np.log(0.1), np.log(0.6), MANY))
    mu_b = random.uniform(0, 0.4, MANY)
    mu_q, mu_s = random.uniform(-0.04, 0.04, MANY), random.uniform(0, 0.1, MANY)
    point = {"temperature": temperature, "mu_b": mu_b, "mu_q": mu_q, "mu_s": mu_s}
    state = eos.forward(**point, outside="nan")
    ratio = np.exp(random.uniform(np.log(40), np.log(420), MANY))
    return {
        "forward": point,
        "inverse": {name: getattr(state, name) for name in ("energy_density", *CHARGES)},
        "neutral": {"temperature": temperature, "mu_b": mu_b},
        "isentrope": {"temperature": temperature, "entropy_per_baryon": ratio},
    }


def measure(afterburner):
    """Yield what was measured, and its amount."""
    from qgptables import EquationOfState

    eos = EquationOfState(afterburner=afterburner)
    arguments = arguments_of(eos)
    for name, given in arguments.items():
        call = partial(getattr(eos, name), outside="nan")
        rows = [{key: float(given[key][n]) for key in given} for n in range(SINGLE + 1)]
        first, *later = [seconds(call, **row) for row in rows]
        yield f"{name}, the first call, ms", 1e3 * first
        yield f"{name}, one point, mean us", 1e6 * np.mean(later)
        yield f"{name}, one point, 99th percentile us", 1e6 * np.percentile(later, 99)
        yield f"{name}, many points, us each", 1e6 * seconds(call, **given) / MANY
    cells = {key: values[:CONTINUED] for key, values in arguments["inverse"].items()}
    cells |= {key: OVERCHARGE * cells[key] for key in CHARGES}
    is_outside = np.isnan(eos.inverse(**cells, outside="nan").temperature)
    cells = {key: values[is_outside] for key, values in cells.items()}
    continued = partial(eos.inverse, outside="continue")
    first_cell = {key: values[0] for key, values in cells.items()}
    yield "continued, the first cell, ms", 1e3 * seconds(continued, **first_cell)
    yield "continued, new cells, us each", 1e6 * seconds(continued, **cells) / is_outside.sum()
    yield "pickled after use, kB", len(pickle.dumps(eos)) / 1e3
    yield "peak memory, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def measured_in(checkout, afterburner):
    command = [sys.executable, __file__, MEASURE, *afterburner]
    environment = os.environ | {"PYTHONPATH": str(Path(checkout) / "generator")}
    for _ in ("to compile", "to count"):
        printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(printed.stdout)


other, *afterburner = sys.argv[1:]
if other == MEASURE:
    print(json.dumps(dict(measure(afterburner[0] if afterburner else None))))
else:
    theirs = measured_in(other, afterburner)
    ours = measured_in(Path(__file__).parents[1], afterburner)
    print(f"{'':<45}{'other':>10}{'this':>10}{'ratio':>8}")
    for name, amount in ours.items():
        print(f"{name:<45}{theirs[name]:10.1f}{amount:10.1f}{amount / theirs[name]:8.3f}")
