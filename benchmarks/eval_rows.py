"""Time and memory of `eval --points` on 1e6 rows, against 1e5, for the largest group of variables.

Usage: eval_rows.py RELEASE_DIR [TABLE ...]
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

RELEASE = Path(sys.argv[1])
RANDOM = np.random.default_rng(0)


def random_points(name, schema, rows):
    """Return points all over the table, with every coordinate of the variables that have most."""
    dims = max((variable.dims for variable in schema.variables.values()), key=len)
    with xr.open_dataset(RELEASE / f"{name}.nc") as table:
        axes = {dim: table[dim].values for dim in dims}
    return pd.DataFrame(
        {
            dim: RANDOM.choice(axis, rows)
            if schema.coordinates[dim].is_discrete
            else RANDOM.uniform(axis[0], axis[-1], rows)
            for dim, axis in axes.items()
        }
    )


def cost(name, path):
    """Return the command's seconds of CPU, and its peak memory in GB."""
    command = [sys.executable, "-m", "qgptables", "eval", RELEASE, name, "--nan", "--points", path]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


tables = read_manifest(RELEASE).tables
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "points.csv"
    for name in sys.argv[2:] or tables:
        costs = []
        for rows in (10**5, 10**6):
            random_points(name, tables[name].description, rows).to_csv(path, index=False)
            costs.append(cost(name, path))
        (few_seconds, _), (seconds, memory) = costs
        ratio = seconds / few_seconds
        print(
            f"{name}: {seconds:.0f} s, {ratio:.1f} times the {few_seconds:.1f} s of 1e5 rows",
            end="",
        )
        print(f"; {memory:.2f} GB", flush=True)
