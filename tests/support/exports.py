"""Exports of the package's own models, as a user makes them."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from support.command import run


def export_to(folder, capsys, name, *more):
    """Export, verify the checksums, and return what was printed."""
    status, printed = run(capsys, "export", name, *more, "--to", folder)
    assert status == 0, printed
    subprocess.run(["sha256sum", "--check", "--quiet", f"{name}.sha256"], cwd=folder, check=True)
    return " ".join(printed.split())


def notes(folder, name):
    return " ".join((folder / f"{name}.txt").read_text().split())


def neos_reader(folder):
    """Return a function from e and n_B to T, mu_B, mu_Q, mu_S and p, and the sub-tables' starts."""
    tables = []
    top = 0
    for tag in range(1, 8):
        path = str(folder / f"EOS/neos_bqs/neos{tag}qs_{{}}.dat")
        with Path(path.format("p")).open() as file:
            n_0, e_0, n_step, e_step, n_count, e_count = map(float, file.read(200).split()[:6])
        assert n_0 == 0
        assert e_0 == pytest.approx(top, abs=1e-12)  # no gap between sub-tables
        top = e_0 + e_step * e_count
        axes = (e_0 + e_step * np.arange(e_count + 1), n_step * np.arange(n_count + 1))
        values = [np.loadtxt(path.format(q), skiprows=2) for q in ("t", "mub", "muq", "mus", "p")]
        values[0] **= 5
        tables.append(RegularGridInterpolator(axes, np.dstack(values), bounds_error=False))

    def look_up(energy, baryons):
        energy, baryons = np.broadcast_arrays(energy, baryons)
        found = np.empty((len(energy), 5))
        for table in tables:
            here = energy >= table.grid[0][0]
            found[here] = table((energy[here], baryons[here].clip(max=table.grid[1][-1])))
        found[:, 0] **= 0.2
        return found

    return look_up, [table.grid[0][0] for table in tables]
