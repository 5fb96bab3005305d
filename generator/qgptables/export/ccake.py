"""CCAKE's table of thermodynamics against T and mu."""

from pathlib import Path

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.units import GEV_PER_MEV, HBARC_GEV_FM
from qgptables.eos.physics import domain
from qgptables.export.format import Format, Source, physical_state, save_text

_FILE = "EoS/qgptables/thermo.dat"
_AXES_GEV = (
    np.linspace(*domain.T_RANGE_GEV, 155),
    *(np.linspace(-mu, mu, n) for mu, n in zip(domain.BOX_GEV, (25, 9, 21), strict=True)),
)
_GRADIENT = [0, 1, 3, 2]  # s, n_B, n_S, n_Q: the axes run B, Q, S, but the densities B, S, Q
_HESSIAN = (
    [1, 2, 3, 1, 1, 2, 0, 0, 0, 0],
    [1, 2, 3, 2, 3, 3, 1, 2, 3, 0],
)  # BB QQ SS BQ BS QS TB TQ TS TT


def _write(source: Source, folder: Path) -> None:
    slabs = []
    for points in source.track(np.stack(np.meshgrid(*_AXES_GEV, indexing="ij"), axis=-1).round(12)):
        state = physical_state(source.model, points.reshape(-1, 4))
        thermal = (
            state.pressure,
            state.gradient[:, _GRADIENT],
            state.energy,
            state.cs2,
            state.hessian[:, *_HESSIAN],
        )
        slabs.append(np.column_stack([state.points / GEV_PER_MEV, *thermal]))
    save_text(
        folder / _FILE, np.vstack(slabs), header=" ".join(str(len(axis)) for axis in _AXES_GEV)
    )


def _read(source: Source, folder: Path) -> dict[str, float]:
    """CCAKE interpolates the dimensionful values, and searches for the T and mu that give a cell's densities."""
    with (folder / _FILE).open() as file:
        shape = [int(count) for count in file.readline().split()]
        rows = np.loadtxt(file, usecols=range(10))
    nodes = rows[:, :4] * GEV_PER_MEV
    values = rows[:, [9, 6, 8, 7, 4]] * nodes[:, :1] ** np.array(
        [4, 3, 3, 3, 4]
    )  # e, n_B, n_Q, n_S, p
    table = RegularGridInterpolator(
        tuple(np.unique(axis) for axis in nodes.T), values.reshape(*shape, 5)
    )
    matter = source.anywhere()
    state, points = source.model(matter.points), matter.points
    for _ in range(8):
        points = points + state.points[:, :1] * state.step_to(
            state.densities - table(points)[:, :4]
        )
    return matter.errors(table(points)[:, 4] / HBARC_GEV_FM**3, points[:, 0])


CCAKE = Format(
    _write,
    _read,
    0.01,
    "For CCAKE. In its input file set eos: {type: table, path: THIS_FOLDER/EoS/qgptables, online_inverter_enabled: "
    "true}, and leave normalize_by_T true. The table covers T from 30 to 800 MeV, |mu_B| to 600, |mu_Q| to 100 and "
    "|mu_S| to 250 MeV; nothing in it is continued past the model. Linear interpolation at a given T and mu errs by "
    "up to 1.3% in p; at given densities, as CCAKE works, by less. Where a particle's densities have no solution in "
    "the table, CCAKE falls back on conformal formulas of its own.",
)
