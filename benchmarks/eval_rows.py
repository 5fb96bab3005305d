"""Time and memory of `eval --points` on 1e6 rows, against 1e5. Usage: eval_rows.py RELEASE_DIR"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

RANDOM = np.random.default_rng(0)
POINTS = {
    "hq_posterior": lambda n: {"chain": RANDOM.integers(16, size=n), "draw": np.arange(n) % 500},
    "hq_potential": lambda n: {"T": RANDOM.uniform(0.17, 0.5, n), "r": RANDOM.uniform(0.1, 1, n)},
    "eos": lambda n: {"T": RANDOM.uniform(0.1, 0.5, n), "mu_b": RANDOM.uniform(0, 0.6, n)},
}


def cost(table, path):
    """Return the command's seconds of CPU, and its peak memory in GB."""
    command = [sys.executable, "-m", "qgptables", "eval", sys.argv[1], table, "--points", path]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "points.csv"
    for table, points in POINTS.items():
        costs = []
        for rows in (10**5, 10**6):
            pd.DataFrame(points(rows)).to_csv(path, index=False)
            costs.append(cost(table, path))
        (few_seconds, _), (seconds, memory) = costs
        print(
            f"{table}: {seconds:.0f} s, {seconds / few_seconds:.1f} times 1e5 rows; {memory:.2f} GB"
        )
