"""qgptables.h against a plain multilinear reader of music-4d, both built with -O3.

Usage: fluid.py [FOLDER]. The exports and the cells are kept in the folder, if one is given.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from qgptables import Release

SHAPE = (64, 128, 128)  # along eta, y and x
LUMP_CELLS = 4
RADIUS_CELLS = 28
CENTRAL_GEV_FM3 = 40
BARYONS = 0.15  # n_B over e^(3/4), in GeV and fm
SCATTER = 0.05  # the same, rms, for each of the three charges


def fireballs():
    """Yield a name and the cells (n, 4) of a lumpy fireball and of the dilute matter around it."""
    rng = np.random.default_rng(0)

    def lumps():
        field = gaussian_filter(rng.normal(size=SHAPE), LUMP_CELLS)
        return (field / field.std()).ravel()

    squares = sum((x - x.mean()) ** 2 for x in np.indices(SHAPE)).ravel()
    energy = CENTRAL_GEV_FM3 * np.exp(0.4 * lumps() - squares / RADIUS_CELLS**2)
    neutral = np.outer(BARYONS * np.exp(0.3 * lumps()), [1, 0.4, 0])
    scatter = SCATTER * np.column_stack([lumps() for _ in range(3)])
    for name, charges in [("three charges", neutral + scatter), ("neutral matter", neutral)]:
        cells = np.column_stack(
            [energy, charges * energy[:, None] / (0.5 + energy[:, None] ** 0.25)]
        )
        yield f"{name}, in order", cells
        yield f"{name}, at random", rng.permutation(cells)


def measure(folder):
    for name in ("fluid", "music-4d"):
        if not (folder / f"{name}.txt").exists():
            Release().export(name, folder)
    files = {}
    for index, (name, cells) in enumerate(fireballs()):
        files[name] = folder / f"cells_{index}.bin"
        cells.tofile(files[name])
    source = Path(__file__).with_suffix(".c")
    program = folder / "benchmark"
    subprocess.run(
        ["cc", "-O3", "-I", folder, source, "-o", program, "-lnetcdf", "-lm"], check=True
    )
    output = subprocess.check_output([program, folder, *files.values()], text=True)
    (ours, theirs), *rows = ([*map(float, line.split())] for line in output.splitlines())
    print(f"opening: {ours:.2f} s, against {theirs:.2f} s")
    for name, (plain, state, transport) in zip(files, rows, strict=True):
        print(
            f"{name}: qgp_state_at {1e9 * state:.0f} ns, {plain / state:.2f}x as fast as the plain "
            f"reader's {1e9 * plain:.0f}; qgp_transport_at {1e9 * transport:.0f} ns"
        )


with tempfile.TemporaryDirectory() as temporary:
    measure(Path(sys.argv[1] if sys.argv[1:] else temporary))
