"""CCAKE's table of thermodynamics against T and mu."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV, to_per_fm3
from qgptables.eos.api import (
    DENSITY_DIMENSIONS,
    GRADIENT,
    HESSIAN,
    POINT,
    Matter,
    Model,
    at_points,
    grid_points,
    is_positive_definite,
    require_physical,
    samples_in_four_dimensions,
)
from qgptables.export.format import (
    LIMIT_IN_FOUR_DIMENSIONS,
    MODEL_OPTIONS,
    Format,
    load_text,
    save_text,
)
from qgptables.export.reading import Answers, Reading, compare, node_faults, slope_faults
from qgptables.export.source import Source
from qgptables.export.transport_keys import ccake as transport_keys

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
# CCAKE's search gives up once a step leaves the table. It starts at T = 580 MeV and |mu| = 197 MeV,
# and overshoots in T, so the table must reach well past the hottest cell.
_AXES_MEV = (
    np.linspace(30, 1230, num=201),
    np.linspace(-600, 600, num=25),
    np.linspace(-400, 400, num=17),
    np.linspace(-500, 500, num=21),
)
# A matched model bends more near its switch, and needs finer axes of T and mu_B.
_MATCHED_AXES_MEV = (
    np.linspace(30, 1230, num=321),
    np.linspace(-600, 600, num=33),
    *_AXES_MEV[2:],
)
_SEARCH_STEPS = 20
_SEARCH_DAMPING = 0.5


def _write(source: Source, folder: Path) -> None:
    chosen = source.chosen(UNMATCHED)
    axes_mev = _MATCHED_AXES_MEV if chosen.switch_gev_fm3 else _AXES_MEV
    slabs = source.map(partial(_rows_at, chosen.model, axes_mev[1:]), list(axes_mev[0]))
    header = " ".join(str(len(axis)) for axis in axes_mev)
    save_text(folder / _FILE, np.vstack(list(slabs)), header=header)


def _rows_at(model: Model, mu_axes_mev: Sequence[Array], t_mev: float) -> Array:
    points_mev = grid_points(np.array([t_mev]), *mu_axes_mev).reshape(-1, 4)
    state = at_points(model, points_mev * GEV_PER_MEV)
    require_physical(np.isfinite(state.pressure_over_t4))
    columns = {
        **dict(zip(POINT, points_mev.T, strict=True)),
        **dict(zip(GRADIENT, state.gradient.T, strict=True)),
        **{name: state.hessian[:, i, j] for name, (i, j) in HESSIAN.items()},
        "pressure": state.pressure_over_t4,
        "energy_density": state.energy_over_t4,
        "cs2": state.cs2,
    }
    return np.stack([columns[name] for name in _COLUMNS], axis=-1, dtype="float32")


def _read(source: Source, folder: Path) -> Reading:
    """CCAKE interpolates dimensionful values, and searches for the T and mu of given densities."""
    with (folder / _FILE).open() as file:
        shape = [int(count) for count in file.readline().split()]
    rows = load_text(folder / _FILE, header_lines=1).reshape(*shape, -1)
    columns = dict(zip(_COLUMNS, np.moveaxis(rows, -1, 0), strict=True))
    nodes = rows[..., : len(POINT)] * GEV_PER_MEV
    axes = tuple(np.unique(axis) for axis in np.moveaxis(nodes, -1, 0))
    t_gev = nodes[..., 0]
    pressure = columns["pressure"] * t_gev**4
    scaled = np.stack([columns[name] for name in ("energy_density", *GRADIENT[1:])], axis=-1)
    densities = scaled * axes[0][:, None, None, None, None] ** DENSITY_DIMENSIONS
    model = source.chosen(UNMATCHED).model
    first, last = ([axis[end] for axis in axes] for end in (0, -1))

    def look_up(matter: Matter) -> Answers:
        exact = model(matter.points)
        table = RegularGridInterpolator(axes, densities)
        found = matter.points
        for _ in range(_SEARCH_STEPS):
            step = _SEARCH_DAMPING * exact.step_to(exact.densities - table(found))
            found = (found + exact.t_gev[:, None] * step.clip(-1, 1)).clip(first, last)
        pressure_gev4 = RegularGridInterpolator(axes, pressure)(found)
        return Answers(to_per_fm3(pressure_gev4), found[:, 0], found[:, 1:])

    energy = densities[..., 0]
    heat = energy + pressure - (nodes[..., 1:] * densities[..., 1:]).sum(axis=-1)
    faults = node_faults(energy, pressure, t_gev, heat)
    faults += slope_faults(columns["cs2"], energy[1:] / energy[:-1])
    faults += sum(source.map(_hessian_faults, list(rows)), Counter())
    samples = samples_in_four_dimensions(
        model, lambda matter: np.all(matter.points.clip(first, last) == matter.points, axis=1)
    )
    return compare(look_up, faults=faults, **samples)


def _hessian_faults(rows: Array) -> Counter[str]:
    hessian = np.empty((*rows.shape[:-1], 4, 4))
    for name, (i, j) in HESSIAN.items():
        hessian[..., i, j] = hessian[..., j, i] = rows[..., _COLUMNS.index(name)]
    return Counter({"a Hessian that is not positive": int(np.sum(~is_positive_definite(hessian)))})


def _explain(source: Source) -> str:
    chosen = source.chosen(UNMATCHED)
    t_mev, *mu_mev = _AXES_MEV
    mu_b, mu_q, mu_s = (axis[-1] for axis in mu_mev)
    return (
        "For CCAKE. In its input file set eos: {type: table, path: THIS_FOLDER/EoS/qgptables, "
        "online_inverter_enabled: true}, and leave normalize_by_T true. The table is "
        f"{chosen.description}, for T from {t_mev[0]:g} to {t_mev[-1]:g} MeV, |mu_B| to {mu_b:g}, "
        f"|mu_Q| to {mu_q:g} and |mu_S| to {mu_s:g} MeV.\n\n"
        f"The model's domain is {chosen.model.domain.description}. The other nodes continue it, "
        "to second order in mu and at a constant speed of sound in T. CCAKE's search needs them, "
        "since it gives up at any step off the table. They are not QCD, and CCAKE accepts a root "
        "there without a warning. A particle for which it finds no root, as for some that start "
        "below T = 80 MeV or above 800 MeV, falls back for good on CCAKE's conformal formulas."
        f"\n\n{transport_keys.paragraphs(source, chosen)}"
    )


CCAKE = Format(
    write=_write,
    read_back=_read,
    limit=LIMIT_IN_FOUR_DIMENSIONS,
    instructions=_explain,
    afterburners=(UNMATCHED,),
    options=(*MODEL_OPTIONS, "transport_variation"),
)
