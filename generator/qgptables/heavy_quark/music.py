"""Reads a medium from MUSIC's evolution_all_xyeta.dat, as `output_evolution_data 2` writes it."""

from pathlib import Path

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.heavy_quark.medium import FLOOR_GEV, Medium
from qgptables.heavy_quark.potential import COLDEST_SWITCH_GEV
from qgptables.heavy_quark.schroedinger import START_FM

_HEADER, _TEMPERATURE = 16, 6
MAX_BYTES = 4_000_000_000
_MAX_CELLS = 200_000_000


def read_music(path: Path) -> Medium:
    """Return the slice nearest to mid-rapidity. MUSIC leaves cold cells out, and stores no count of its steps."""
    if path.stat().st_size > MAX_BYTES:
        raise QgpTablesError(
            f"{path} is past the limit of {MAX_BYTES // 10**9} GB. Have MUSIC write a coarser grid."
        )
    values = np.fromfile(path, "<f4")
    header = values[:_HEADER].astype(float)
    if (
        len(header) < _HEADER
        or not np.isfinite(header).all()
        or header[-1] not in range(11, 40)
        or (header[[0, 1, 3, 6]] <= 0).any()
    ):
        raise QgpTablesError(
            f"{path} does not start like MUSIC's evolution file. Run MUSIC with output_evolution_data 2."
        )
    tau0, dtau, nx, dx, x_min, ny, dy, y_min, n_eta, d_eta, eta_min = header[:11]
    width = int(header[-1])
    if (path.stat().st_size - 4 * _HEADER) % (4 * width):
        raise QgpTablesError(
            f"{path} is cut short, in the middle of a record. Copy it again, or let MUSIC finish."
        )
    if tau0 > START_FM + 1e-3:
        raise QgpTablesError(
            f"{path} starts at {tau0:g} fm. Start MUSIC by {START_FM} fm, when the dipoles form."
        )
    records = values[_HEADER:].reshape(-1, width)
    if n_eta > 1:
        records = records[records[:, 3] == round(-eta_min / d_eta)]
    indices, t_gev = records[:, :3], records[:, _TEMPERATURE]
    shape = (indices[:, 0].max(initial=0) + 2, nx + 1, ny + 1)  # ix can equal nx
    if not (
        np.prod(shape) < _MAX_CELLS
        and ((indices >= 0) & (indices < shape)).all()
        and ((t_gev > 0) & (t_gev < 2)).all()
    ):
        raise QgpTablesError(
            f"{path} holds cells off its own grid, or temperatures not in GeV. It is damaged."
        )
    field = np.full(tuple(map(int, shape)), FLOOR_GEV, dtype=np.float32)
    field[tuple(indices.T.astype(int))] = np.maximum(t_gev, FLOOR_GEV)
    if field[-2].max() >= COLDEST_SWITCH_GEV or (
        len(field) > 2 and field[-3].max() > 1.05 * COLDEST_SWITCH_GEV
    ):
        raise QgpTablesError(
            f"{path} is cut short: it ends at {tau0 + dtau * (len(field) - 2):.2f} fm, while the medium is still "
            f"hotter than {COLDEST_SWITCH_GEV} GeV. Copy it again, or let MUSIC run longer."
        )
    return Medium(field, np.array([tau0, x_min, y_min]), np.array([dtau, dx, dy]))
