"""`EquationOfState` against SciPy's linear interpolator and root finder.

Usage: eos_lookups.py RELEASE_DIR
"""

import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import root
from timing import best_seconds

from qgptables import EquationOfState
from qgptables.core.units import GEV_PER_MEV
from qgptables.eos.physics.variables import DENSITIES, POINT
from qgptables.export.format import Source
from qgptables.export.matter import Matter

POINTS = 1_000_000
COMPARED = 100_000  # with the model itself
ROOTS = 300
VARIABLES = ("pressure", "energy_density", *DENSITIES, "cs2")
GIVEN = ("energy_density", *DENSITIES[1:])

source = Source(Path(sys.argv[1]))
eos = EquationOfState(release=source.release.name, source=source.release.parent)
table = source.table("eos")
values = np.stack([table[name].values for name in VARIABLES], axis=-1)
axes = [table[name].values for name in POINT]
linear = RegularGridInterpolator(axes, values, bounds_error=False, fill_value=None)
lows, highs = np.transpose(list(eos.ranges.values()))
points = np.random.default_rng(0).uniform(lows, highs, (POINTS, 4))
columns = dict(zip(POINT, points.T.copy(), strict=True))

state = eos.forward(**columns)
ours = best_seconds(lambda: eos.forward(**columns))
theirs = best_seconds(lambda: linear(points), repeat=2)
print(f"forward: {ours:.3f} s per million; RegularGridInterpolator takes {theirs / ours:.1f}x")

exact = Matter.of(source.model, points[:COMPARED])
truth = np.column_stack([exact.pressure, exact.energy, exact.entropy])
answers = {
    "ours": np.column_stack([getattr(state, name)[:COMPARED] for name in VARIABLES[:3]]),
    "linear": linear(exact.points)[:, :3],
}
for name, found in answers.items():
    print(f"largest relative error of p, e, s, {name}: {np.abs(found / truth - 1).max(axis=0)}")

densities = {name: getattr(state, name) for name in GIVEN}
targets = np.column_stack(list(densities.values()))[:ROOTS]
given_places = [VARIABLES.index(name) for name in GIVEN]


def misfit(point, target):
    return linear(point)[0, given_places] - target


def by_root():
    """From the same first guess as ours: the temperature of this energy at zero density."""
    guesses = np.fmin(eos.inverse(targets[:, 0], outside="nan").temperature, highs[0])
    for target, t_gev in zip(targets, guesses, strict=True):
        root(misfit, [t_gev, 0, 0, 0], args=(target,))


back = eos.inverse(**densities)
ours = best_seconds(lambda: eos.inverse(**densities), repeat=3)
theirs = best_seconds(by_root, repeat=2) * POINTS / ROOTS
print(f"inverse: {ours:.3f} s per million; scipy.optimize.root takes {theirs / ours:.0f}x")
errors_mev = np.abs(np.column_stack(back[:4]) - points).max(axis=0) / GEV_PER_MEV
print(f"round trip, largest error of T and mu in MeV: {errors_mev}")
