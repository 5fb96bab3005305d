"""MUSIC's four-dimensional equation of state, on evenly spaced tilde axes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator, RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.core.units import from_per_fm3
from qgptables.eos.physics import inverse, tilde
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.model import Model
from qgptables.export import surfaces
from qgptables.export.format import LIMIT_IN_FOUR_DIMENSIONS, Format, Source, save_binary
from qgptables.export.music import FREEZE_OUT_BY_ENERGY, MUSIC_GEV3_FM3, POINT_MUSIC_HERE


class TildeAxis(NamedTuple):
    """A column of the header, which has one for each of mu_B~, mu_Q~, mu_S~ and T~."""

    origin_gev: float
    step_gev: float
    steps: float

    def nodes(self) -> Array:
        return self.origin_gev + self.step_gev * np.arange(round(self.steps) + 1)


_FILE = "EOS/neos4D/neos4d_{quantity}_b.dat"
_HEADER_SHAPE = (len(TildeAxis._fields), 4)
_MU_AXES = (
    TildeAxis(origin_gev=-0.66, step_gev=0.03, steps=44),
    TildeAxis(origin_gev=-0.18, step_gev=0.03, steps=12),
    TildeAxis(origin_gev=-0.33, step_gev=0.03, steps=22),
)
_LONGEST_T_AXIS = TildeAxis(origin_gev=0.009, step_gev=0.003, steps=242)
_FILE_ORDER = (0, 3, 2, 1)  # of (T~, mu_B~, mu_Q~, mu_S~), from the slowest axis to the fastest

# The solution is smooth in T~, so only some rows are solved: every third of the dilute gas, and
# then even steps in ln T~.
_DILUTE_ROWS = 14
_DILUTE_EVERY = 3
_SOLVED_ABOVE = 50
# Our GeV^4 for one of MUSIC's. Its hbar c differs from ours by 1e-5, and so do its tilde axes.
_OURS_PER_MUSIC = from_per_fm3(1 / MUSIC_GEV3_FM3)


def _t_axis(model: Model) -> TildeAxis:
    """Return the axis of T~, cut short if the model ends sooner."""
    hottest = model(at_zero_density(np.array(model.domain.t_range_gev[1:])))
    top_gev = tilde.tilde_of(hottest.densities / _OURS_PER_MUSIC)[0, 0]
    return _LONGEST_T_AXIS._replace(steps=np.sum(_LONGEST_T_AXIS.nodes()[1:] <= top_gev))


def _write(source: Source, folder: Path) -> None:
    t_axis = _t_axis(source.model)
    t_tilde = t_axis.nodes()
    dilute = t_tilde[:_DILUTE_ROWS:_DILUTE_EVERY]
    solved_at = np.r_[dilute, np.geomspace(t_tilde[_DILUTE_ROWS], t_tilde[-1], _SOLVED_ABOVE)]
    solver = inverse.Solver(source.model)
    rows = np.array([_solve_row(solver, each) for each in source.track(solved_at)])
    on_axis = PchipInterpolator(solved_at, rows)(t_tilde)
    t_gev, mu_b, mu_q, mu_s, pressure_over_energy, cs2 = np.moveaxis(on_axis, -1, 0)
    energy = tilde.energy_at(t_tilde[:, None, None, None]) / MUSIC_GEV3_FM3
    fields = {
        "t": t_gev,
        "mub": mu_b,
        "muq": mu_q,
        "mus": mu_s,
        "p": pressure_over_energy * energy,
        "cs": np.sqrt(cs2),
    }
    header = np.transpose([*_MU_AXES, t_axis]).ravel()
    for quantity, values in fields.items():
        numbers = np.concatenate([header, values.transpose(_FILE_ORDER).ravel()])
        save_binary(folder / _FILE.format(quantity=quantity), numbers, "<f4")


def _solve_row(solver: inverse.Solver, t_tilde: float) -> Array:
    """Return T, the three mu, p/e and cs2 along the last axis, at one of MUSIC's T~."""
    our_t = t_tilde * _OURS_PER_MUSIC**0.25
    our_mu = [axis.nodes() * _OURS_PER_MUSIC**0.5 for axis in _MU_AXES]
    found = inverse.solve_on_grid(solver, our_t, our_mu)
    ratios = np.stack([found.pressure_over_energy, found.cs2], axis=-1)
    return np.concatenate([found.points, ratios], axis=-1)


def _read(source: Source, folder: Path) -> dict[str, float]:
    matter = source.sample()
    densities = np.column_stack([matter.energy, matter.charges]) * MUSIC_GEV3_FM3
    wanted = tilde.tilde_of(densities)[:, _FILE_ORDER]

    def look_up(quantity: str) -> Array:
        numbers = np.fromfile(folder / _FILE.format(quantity=quantity), "<f4").astype(float)
        header, values = np.split(numbers, [np.prod(_HEADER_SHAPE)])
        columns = header.reshape(_HEADER_SHAPE).T
        axes = tuple(TildeAxis(*column).nodes() for column in reversed(columns))
        return RegularGridInterpolator(axes, values.reshape([len(axis) for axis in axes]))(wanted)

    return matter.errors(pressure=look_up("p"), t_gev=look_up("t"))


def _explain(source: Source) -> str:
    top_gev = _t_axis(source.model).nodes()[-1]
    top_energy = float(tilde.energy_at(top_gev)) / MUSIC_GEV3_FM3
    hottest_gev = surfaces.temperature_at(source.model, top_energy)
    mu_b, mu_q, mu_s = (axis.nodes()[-1] for axis in _MU_AXES)
    return (
        "For MUSIC's branch XSCAPE: EOS_to_use 20, with Include_Rhob_Yes_1_No_0 1 and "
        f"Include_QS_Yes_1_No_0 1. {POINT_MUSIC_HERE} The axes reach T~ = {top_gev:g} GeV, which "
        f"is T = {hottest_gev:.2f} GeV, and |mu~| = {mu_b:g}, {mu_q:g} and {mu_s:g} GeV in B, Q "
        "and S. MUSIC clamps on all four without a warning, so above the top p stops rising. "
        "Initialise with an energy density: this reader cannot convert entropies. Nodes whose "
        "densities no state of the model has, which are most of those below T~ = 0.1 GeV, hold "
        "smooth stand-ins taken from the solved nodes of equal energy density; those do not obey "
        "the first law. The sampler iSS needs its own hadron-gas table, which is not written here. "
        f"{FREEZE_OUT_BY_ENERGY}\n\n"
        "At commit 9a304fbc MUSIC has two faults, whatever the table. EOS::get_pressure drops n_Q "
        "and n_S, which changes p by 1% at n_S = 0 and n_Q = 0.4 n_B, and by up to 19% with three "
        "free charges. getThermalVariables swaps mu_Q and mu_S in the entropy, by 1.4% and 13%."
    )


MUSIC_4D = Format(
    write=_write, read_back=_read, limit=LIMIT_IN_FOUR_DIMENSIONS, instructions=_explain
)
