"""vHLLE's equations of state of types 0 and 1."""

from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline, RegularGridInterpolator

from qgptables.core.units import GEV_PER_MEV
from qgptables.export import surfaces
from qgptables.export.format import Format, Source, save_text

_LAINE = "eos/Laine_nf3.dat"
_E_UNIT, _N_UNIT = 0.146, 0.15  # GeV fm^-3 and fm^-3
# Per file: the last e and n_B, in those units, and the numbers of nodes. vHLLE fixes them all.
_CHIRAL = {"eos/chiraleos.dat": (1000, 40, 2001, 401), "eos/chiralsmall.dat": (10, 2, 201, 201)}


def _write(source: Source, folder: Path) -> None:
    line = surfaces.at_temperature(source.model, np.geomspace(0.03, 3, 1000))
    save_text(
        folder / _LAINE,
        np.vstack([np.zeros(3), np.column_stack([line.energy, line.pressure, line.t_gev])]),
        digits=12,
    )
    surface = surfaces.NeutralSurface(source.model, None)
    for name, (e_top, n_top, e_nodes, n_nodes) in _CHIRAL.items():
        matter = surface.on_grid(
            np.linspace(0, e_top * _E_UNIT, e_nodes), np.linspace(0, n_top * _N_UNIT, n_nodes)
        )
        t, mu_b, _, mu_s = np.moveaxis(matter.points, -1, 0) / GEV_PER_MEV
        with np.errstate(invalid="ignore"):  # at e = 0
            entropy = np.nan_to_num(matter.entropy).clip(min=0)
        columns = (
            t,
            mu_b / 3,
            matter.energy / _E_UNIT,
            matter.pressure / _E_UNIT,
            matter.charges[..., 0] / _N_UNIT,
        )
        save_text(
            folder / name,
            np.array([*columns, entropy / _N_UNIT, mu_s, 0 * t]).T.reshape(-1, 8),
            digits=6,
        )


def _read(source: Source, folder: Path) -> dict[str, float]:
    rows, line = np.loadtxt(folder / _LAINE), source.at_zero_density()
    pressure, t_gev = CubicSpline(rows[:, 0], rows[:, 1:], bc_type="natural")(line.energy).T
    errors = {f"{name} of type 0": error for name, error in line.errors(pressure, t_gev).items()}
    matter = source.neutral(None)
    at = np.column_stack([matter.charges[:, 0] / _N_UNIT, matter.energy / _E_UNIT])
    answers = np.full((len(at), 8), np.nan)
    for name, (
        e_top,
        n_top,
        e_nodes,
        n_nodes,
    ) in _CHIRAL.items():  # the small table comes last, and so wins
        rows = np.loadtxt(folder / name)
        axes = (
            np.linspace(rows[0, 4], rows[-1, 4], n_nodes),
            np.linspace(rows[0, 2], rows[-1, 2], e_nodes),
        )
        here = (at < [n_top, e_top]).all(axis=1)
        answers[here] = RegularGridInterpolator(axes, rows.reshape(n_nodes, e_nodes, 8))(at[here])
    chiral = matter.errors(answers[:, 3] * _E_UNIT, answers[:, 0] * GEV_PER_MEV)
    return errors | {f"{name} of type 1": error for name, error in chiral.items()}


VHLLE = Format(
    _write,
    _read,
    0.003,
    "For vHLLE, run in this folder, which holds eos/. The files have the names of vHLLE's own tables, but hold our "
    "equation of state. vHLLE also needs its own hadronic table for particlisation (eosTypeHadron), which is not "
    f"written here.\n\neosType 0 is at zero density, from T = 0.03 to 3 GeV. {surfaces.PAST_THE_TOP} Past the last "
    f"row vHLLE aborts. Its warning of a non-monotonic table concerns a row past the end, and is harmless."
    f"\n\neosType 1 has n_S = 0 and mu_Q = 0. {surfaces.PAST_THE_EDGE} Past e = 146 GeV/fm^3, "
    "near T = 0.54 GeV, or n_B = 6 fm^-3, vHLLE switches without a warning to a formula of its own. zetaSparam 0 "
    "gives no bulk viscosity with this type.",
)
