"""`EquationOfState` against SciPy's linear interpolator and root finder. Usage: eos_lookups.py RELEASE_DIR"""

import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import root
from timing import best_seconds

from qgptables import EquationOfState
from qgptables.eos.physics.variables import DENSITIES, POINT
from qgptables.export.format import Matter, Source

source = Source(Path(sys.argv[1]))
eos, table = (
    EquationOfState(release=source.release.name, source=source.release.parent),
    source.table("eos"),
)
values = np.stack(
    [table[name].values for name in ("pressure", "energy_density", *DENSITIES, "cs2")], axis=-1
)
linear = RegularGridInterpolator(
    [table[name].values for name in POINT], values, bounds_error=False, fill_value=None
)
points = np.random.default_rng(0).uniform(*np.transpose(list(eos.ranges.values())), (1_000_000, 4))
t_gev, *mu = points.T.copy()


def forward():
    return eos.forward(t_gev, **dict(zip(POINT[1:], mu, strict=True)))


state = forward()
ours, theirs = best_seconds(forward), best_seconds(lambda: linear(points), 2)
print(f"forward: {ours:.3f} s per million; RegularGridInterpolator takes {theirs / ours:.1f}x")
exact = Matter.of(source.model, points[:100_000])
truth = np.column_stack([exact.pressure, exact.energy, exact.entropy])
for name, found in [
    ("ours", np.column_stack(state[4:7])[:100_000]),
    ("linear", linear(exact.points)[:, :3]),
]:
    print(f"largest relative error of p, e, s, {name}: {np.abs(found / truth - 1).max(axis=0)}")

charges = dict(zip(DENSITIES[1:], state[7:10], strict=True))
targets = np.column_stack([state.energy_density, *charges.values()])[:300]


def by_root():
    """From the same first guess as ours: the temperature of this energy at zero density."""
    for target, first in zip(
        targets, eos.inverse(targets[:, 0], outside="nan").temperature, strict=True
    ):
        root(
            lambda x, target=target: linear(x)[0, [1, 3, 4, 5]] - target,
            [np.fmin(first, 0.8), 0, 0, 0],
        )


back = eos.inverse(state.energy_density, **charges)
ours, theirs = (
    best_seconds(lambda: eos.inverse(state.energy_density, **charges), 3),
    best_seconds(by_root, 2),
)
print(
    f"inverse: {ours:.3f} s per million; scipy.optimize.root takes {theirs / len(targets) / (ours / len(points)):.0f}x"
)
print(
    f"round trip, largest error of T and mu in MeV: {1000 * np.abs(np.column_stack(back[:4]) - points).max(axis=0)}"
)
