"""CCAKE's table of thermodynamics against T and mu."""

import math
from pathlib import Path

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV, to_per_fm3
from qgptables.eos.physics.domain import Domain, grid_points
from qgptables.eos.physics.state import DENSITY_DIMENSIONS, State
from qgptables.eos.physics.variables import DENSITIES, HESSIAN, POINT
from qgptables.export.format import LIMIT_IN_FOUR_DIMENSIONS, Format, Source, save_text
from qgptables.export.matter import physical_state

_FILE = "EoS/qgptables/thermo.dat"
# The point is in MeV, and all else is over its power of T. The axes run B, Q, S, but the densities
# run B, S, Q.
_COLUMNS = (
    *POINT,
    *("pressure", "entropy_density", "baryon_density", "strangeness_density", "charge_density"),
    *("energy_density", "cs2"),
    *("chi_bb", "chi_qq", "chi_ss", "chi_bq", "chi_bs", "chi_qs"),
    *("chi_tb", "chi_tq", "chi_ts", "chi_tt"),
)
_LONGEST_T_STEP_GEV = 0.005
_LONGEST_MU_STEPS_GEV = (0.05, 0.025, 0.025)
_DECIMALS = 12
_SEARCH_STEPS = 8


def _axes_gev(domain: Domain) -> list[Array]:
    """Return even axes that span the domain's box, with a node at each mu = 0."""

    def steps(length: float, longest: float) -> int:
        return math.ceil(round(length / longest, _DECIMALS))

    low, high = domain.t_range_gev
    axes = [np.linspace(low, high, steps(high - low, _LONGEST_T_STEP_GEV) + 1)]
    for reach, longest in zip(domain.box.corner_gev, _LONGEST_MU_STEPS_GEV, strict=True):
        axes.append(np.linspace(-reach, reach, 2 * steps(reach, longest) + 1))
    return [axis.round(_DECIMALS) for axis in axes]


def _rows(state: State) -> Array:
    columns = {
        **dict(zip(POINT, state.points.T / GEV_PER_MEV, strict=True)),
        **dict(zip(DENSITIES, state.gradient.T, strict=True)),
        **{name: state.hessian[:, i, j] for name, (i, j) in HESSIAN.items()},
        "pressure": state.pressure_over_t4,
        "energy_density": state.energy_over_t4,
        "cs2": state.cs2,
    }
    return np.column_stack([columns[name] for name in _COLUMNS])


def _write(source: Source, folder: Path) -> None:
    axes = _axes_gev(source.model.domain)
    slabs = [
        _rows(physical_state(source.model, points.reshape(-1, 4)))
        for points in source.track(grid_points(*axes))
    ]
    save_text(folder / _FILE, np.vstack(slabs), header=" ".join(str(len(axis)) for axis in axes))


def _read(source: Source, folder: Path) -> dict[str, float]:
    """CCAKE interpolates dimensionful values, and searches for the T and mu of given densities."""
    names = (*POINT, "pressure", "energy_density", *DENSITIES[1:])
    with (folder / _FILE).open() as file:
        shape = [int(count) for count in file.readline().split()]
        rows = np.loadtxt(file, usecols=[_COLUMNS.index(name) for name in names])
    nodes_mev, pressure_over_t4, scaled_densities = np.hsplit(rows, [len(POINT), len(POINT) + 1])
    nodes = nodes_mev * GEV_PER_MEV
    t_gev = nodes[:, :1]
    axes = tuple(np.unique(axis) for axis in nodes.T)
    pressure_gev4 = RegularGridInterpolator(axes, (pressure_over_t4 * t_gev**4).reshape(shape))
    densities = RegularGridInterpolator(
        axes, (scaled_densities * t_gev**DENSITY_DIMENSIONS).reshape(*shape, -1)
    )

    matter = source.sample()
    exact = source.model(matter.points)
    first, last = ([axis[end] for axis in axes] for end in (0, -1))
    found = matter.points
    for _ in range(_SEARCH_STEPS):
        step = exact.step_to(exact.densities - densities(found))
        found = (found + exact.t_gev[:, None] * step).clip(first, last)
    return matter.errors(pressure=to_per_fm3(pressure_gev4(found)), t_gev=found[:, 0])


def _explain(source: Source) -> str:
    domain = source.model.domain
    low, high = np.divide(domain.t_range_gev, GEV_PER_MEV)
    mu_b, mu_q, mu_s = domain.box.corner_gev / GEV_PER_MEV
    return (
        "For CCAKE. In its input file set eos: {type: table, path: THIS_FOLDER/EoS/qgptables, "
        "online_inverter_enabled: true}, and leave normalize_by_T true. The table covers T from "
        f"{low:g} to {high:g} MeV, |mu_B| to {mu_b:g}, |mu_Q| to {mu_q:g} and |mu_S| to {mu_s:g} "
        "MeV; nothing in it is continued past the model. Linear interpolation at a given T and mu "
        "errs by up to 1.3% in p; at given densities, as CCAKE works, by less. Where a particle's "
        "densities have no solution in the table, CCAKE falls back on conformal formulas of its "
        "own."
    )


CCAKE = Format(write=_write, read_back=_read, limit=LIMIT_IN_FOUR_DIMENSIONS, instructions=_explain)
