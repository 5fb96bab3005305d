"""CPU time and memory of `eval` on one point and on many rows, for each table's largest variables.

Usage: eval_rows.py RELEASE_DIR [TABLE ...]
The environment variable ROWS lists the numbers of rows. By default it is "1 100000".
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.schema import BY_DENSITIES

RELEASE = Path(sys.argv[1])
ROWS = [int(count) for count in os.environ.get("ROWS", "1 100000").split()]


def random_points(name, schema, rows):
    """Return points all over the table, with every coordinate of the variables that have most."""
    random = np.random.default_rng(0)
    if schema.declares(BY_DENSITIES):
        energy = 10 ** random.uniform(-1, 1.5, rows)
        baryons = energy**0.75 * random.uniform(0, 0.2, rows)
        return pd.DataFrame({"e": energy, "nb": baryons, "nq": 0.4 * baryons})
    dims = max((variable.dims for variable in schema.variables.values()), key=len)
    with xr.open_dataset(RELEASE / f"{name}.nc") as table:
        axes = {dim: table[dim].values for dim in dims}
    return pd.DataFrame(
        {
            dim: random.choice(axis, rows)
            if schema.coordinates[dim].is_discrete
            else random.uniform(axis[0], axis[-1], rows)
            for dim, axis in axes.items()
        }
    )


def cost(name, points, path):
    """Return the command's seconds of CPU and its peak memory, as text."""
    points.to_csv(path, index=False)
    typed = [f"{dim}={points[dim][0]}" for dim in points]
    given = typed if len(points) == 1 else ["--points", path]
    command = [sys.executable, "-m", "qgptables", "eval", RELEASE, name, "--nan", *given]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return f"{usage.ru_utime + usage.ru_stime:8.2f} s {usage.ru_maxrss / 1e6:5.2f} GB"


tables = read_manifest(RELEASE).tables
print(f"{'rows':<18}", *(f"{rows:>19}" for rows in ROWS))
with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[2:] or tables:
        listed = [random_points(name, tables[name].description, rows) for rows in ROWS]
        costs = [cost(name, points, Path(folder) / "points.csv") for points in listed]
        print(f"{name:<18}", *costs, flush=True)
