"""MUSIC's four-dimensional equation of state, on evenly spaced tilde axes."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.afterburner import USUAL_AFTERBURNER
from qgptables.core.arrays import Array
from qgptables.core.units import from_per_fm3
from qgptables.eos.api import (
    Matter,
    Model,
    grid_points,
    line,
    samples_in_four_dimensions,
    tilde,
    tilde_grid,
)
from qgptables.export.format import LIMIT_IN_FOUR_DIMENSIONS, MODEL_OPTIONS, Format, save_binary
from qgptables.export.formats.music import (
    FREEZE_OUT_BY_ENERGY,
    MUSIC_GEV3_FM3,
    POINT_MUSIC_HERE,
)
from qgptables.export.reading import Answers, Reading, compare, node_faults, slope_faults
from qgptables.export.source import Source


class TildeAxis(NamedTuple):
    """A column of the header, which has one for each of mu_B~, mu_Q~, mu_S~ and T~."""

    origin_gev: float
    step_gev: float
    steps: float

    def nodes(self) -> Array:
        return self.origin_gev + self.step_gev * np.arange(round(self.steps) + 1)


_FILE = "EOS/neos4D/neos4d_{quantity}_b.dat"
_HEADER_SHAPE = (len(TildeAxis._fields), 4)
_QUANTITIES = ("t", "mub", "muq", "mus", "p", "cs")
_MU_AXES = (
    TildeAxis(origin_gev=-0.6, step_gev=0.01875, steps=64),
    TildeAxis(origin_gev=-0.33, step_gev=0.033, steps=20),
    TildeAxis(origin_gev=-0.54, step_gev=0.018, steps=60),
)
_LONGEST_T_AXIS = TildeAxis(origin_gev=0.005, step_gev=0.005, steps=186)
_FILE_ORDER = (0, 3, 2, 1)  # of (T~, mu_B~, mu_Q~, mu_S~), from the slowest axis to the fastest
# MUSIC keeps the first row down to the vacuum, so p must be next to nothing there, and mu 0.
_FIRST_PRESSURE_OVER_ENERGY = 1e-12
# Our GeV^4 for one of MUSIC's. Its hbar c differs from ours by 1e-5, and so do its tilde axes.
_OURS_PER_MUSIC = from_per_fm3(1 / MUSIC_GEV3_FM3)


def _t_axis(model: Model) -> TildeAxis:
    """Return the axis of T~, cut short if the model ends sooner."""
    hottest = model(np.array([[model.domain.t_range_gev[1], 0, 0, 0]]))
    top_gev = tilde.tilde_of(hottest.densities / _OURS_PER_MUSIC)[0, 0]
    return _LONGEST_T_AXIS._replace(steps=np.sum(_LONGEST_T_AXIS.nodes()[1:] <= top_gev))


def _write(source: Source, folder: Path) -> None:
    model = source.chosen(USUAL_AFTERBURNER).model
    t_axis = _t_axis(model)
    our_t = t_axis.nodes() * _OURS_PER_MUSIC**0.25
    grid = tilde_grid.TildeGrid(model, [axis.nodes() * _OURS_PER_MUSIC**0.5 for axis in _MU_AXES])
    rows = np.empty((len(_QUANTITIES), len(our_t), *grid.shape), dtype="float32")
    for index, row in enumerate(source.map(grid.row, list(our_t))):
        rows[:, index] = row
    t_gev, *_, pressure_over_energy, cs2 = rows
    tilde_grid.keep_temperature_rising(t_gev, our_t, grid.mu_tildes)
    rows[1:4, 0] = 0
    pressure_over_energy[0] = _FIRST_PRESSURE_OVER_ENERGY
    energy = tilde.energy_at(t_axis.nodes()) / MUSIC_GEV3_FM3
    fields = [*rows[:4], pressure_over_energy * energy[:, None, None, None], np.sqrt(cs2)]

    header = np.transpose([*_MU_AXES, t_axis]).ravel()
    for quantity, values in zip(_QUANTITIES, fields, strict=True):
        numbers = np.concatenate([header, values.transpose(_FILE_ORDER).ravel()], dtype="<f4")
        save_binary(folder / _FILE.format(quantity=quantity), numbers, "<f4")


def _read(source: Source, folder: Path) -> Reading:
    fields = {}
    for quantity in _QUANTITIES:
        numbers = np.fromfile(folder / _FILE.format(quantity=quantity), "<f4")
        header, values = np.split(numbers, [np.prod(_HEADER_SHAPE)])
        columns = header.reshape(_HEADER_SHAPE).T.astype(float)
        *mu_tildes, t_tilde = (TildeAxis(*column).nodes() for column in columns)
        shape = [len(axis) for axis in (t_tilde, *reversed(mu_tildes))]
        fields[quantity] = values.reshape(shape).transpose(_FILE_ORDER)
    axes = (t_tilde, *mu_tildes)

    def look_up(matter: Matter) -> Answers:
        wanted = tilde.tilde_of(np.column_stack([matter.energy, matter.charges]) * MUSIC_GEV3_FM3)
        t_gev, *mu_gev, pressure = (
            RegularGridInterpolator(axes, fields[quantity], bounds_error=False)(wanted)
            for quantity in _QUANTITIES[:-1]
        )
        return Answers(pressure, t_gev, np.column_stack(mu_gev))

    def row_faults(index: int) -> Counter[str]:
        row = {quantity: values[index] for quantity, values in fields.items()}
        densities = tilde.densities_at(grid_points(t_tilde[[index]], *mu_tildes)[0])
        energy, n_b, n_q, n_s = np.moveaxis(densities / MUSIC_GEV3_FM3, -1, 0)
        heat = energy + row["p"] - row["mub"] * n_b - row["muq"] * n_q - row["mus"] * n_s
        above = min(index + 1, len(t_tilde) - 1)
        ratio = t_tilde[index] / t_tilde[above]
        hotter = tilde_grid.along_equal_charges(fields["t"][above], ratio, mu_tildes)
        slopes = slope_faults(row["cs"] * np.abs(row["cs"]), hotter / row["t"])
        return node_faults(energy, row["p"], row["t"], heat) + slopes

    faults: Counter[str] = sum(source.map(row_faults, range(len(t_tilde))), Counter())
    model = source.chosen(USUAL_AFTERBURNER).model
    samples = samples_in_four_dimensions(model, lambda matter: np.isfinite(look_up(matter).t_gev))
    return compare(look_up, faults=faults, **samples)


def _explain(source: Source) -> str:
    chosen = source.chosen(USUAL_AFTERBURNER)
    top_gev = _t_axis(chosen.model).nodes()[-1]
    top_energy = float(tilde.energy_at(top_gev)) / MUSIC_GEV3_FM3
    hottest_gev = line.temperature_at(chosen.model, top_energy)
    mu_b, mu_q, mu_s = (axis.nodes()[-1] for axis in _MU_AXES)
    return (
        "For MUSIC's branch XSCAPE: EOS_to_use 20, with Include_Rhob_Yes_1_No_0 1 and "
        f"Include_QS_Yes_1_No_0 1. {POINT_MUSIC_HERE} {FREEZE_OUT_BY_ENERGY} Initialise with an "
        "energy density: this reader cannot convert entropies. The sampler iSS needs its own "
        "hadron-gas table, which is not written here.\n\n"
        f"The files hold {chosen.description}. The axes reach T~ = {top_gev:g} GeV, which is "
        f"e = {top_energy:.0f} GeV/fm^3 and T = {hottest_gev:.2f} GeV, and |mu~| = {mu_b:g}, "
        f"{mu_q:g} and {mu_s:g} GeV in B, Q and S. MUSIC clamps on all four without a warning, so "
        "above the top p stops rising. Even axes cannot resolve mu below T = 0.12 GeV. Nodes with "
        "more charge than any state of the model, which are most of those below T~ = 0.1 GeV, hold "
        "its continuation, with a smaller T where that would fall with e. They are not QCD.\n\n"
        "At commit 9a304fbc MUSIC has two faults, whatever the table. EOS::get_pressure drops n_Q "
        "and n_S, which changes p by 1% at n_S = 0 and n_Q = 0.4 n_B, and by up to 19% with three "
        "free charges. getThermalVariables swaps mu_Q and mu_S in the entropy, by 1.4% and 13%."
    )


MUSIC_4D = Format(
    write=_write,
    read_back=_read,
    limit=LIMIT_IN_FOUR_DIMENSIONS,
    instructions=_explain,
    afterburners=(USUAL_AFTERBURNER,),
    options=MODEL_OPTIONS,
)
