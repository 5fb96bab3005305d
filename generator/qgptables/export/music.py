"""MUSIC's one- and two-dimensional equations of state."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON
from qgptables.export import surfaces
from qgptables.export.format import LIMIT, Format, Source, save_binary, save_text

# MUSIC has its own value of hbar c. An energy density in GeV fm^-3, times this, is its GeV^4.
MUSIC_GEV3_FM3 = 0.19733**3
FREEZE_OUT_BY_ENERGY = (
    "Freeze out by energy density (use_eps_for_freeze_out 1): by temperature, MUSIC writes an "
    "empty surface here."
)
POINT_MUSIC_HERE = "Set HYDROPROGRAMPATH to this folder, which holds EOS/."
_T_POWER = 5  # in EoS 9 and 14, MUSIC interpolates this power of T

_HOTQCD_FILE = "EOS/hotQCD/hrg_hotqcd_eos_binary.dat"
_HOTQCD_ROWS = 100_000
_HOTQCD_T_RANGE_GEV = (0.05, 1.0)

_GENERIC_FILE = "EOS/EoS_1DGen.bin"
_GENERIC_ROWS = 200
_GENERIC_FROM_GEV = 0.04

_NEOS_FILE = "EOS/neos_bqs/neos{number}qs_{quantity}.dat"
# Where each sub-table starts, in GeV fm^-3. The last one ends with the model.
_NEOS_STARTS = (0, 0.004, 0.03, 0.2, 1.2, 8, 70)
_NEOS_ENERGY_STEPS = 100
_NEOS_BARYON_STEPS = 150
_NEOS_BARYON_MARGIN = 1.02  # each sub-table reaches this far past the model's edge
_NEOS_HEADER_LINES = 2


def _write_1d(source: Source, folder: Path) -> None:
    coldest, hottest = surfaces.at_temperature(source.model, np.array(_HOTQCD_T_RANGE_GEV)).energy
    line = surfaces.at_energy(source.model, np.linspace(coldest, hottest, _HOTQCD_ROWS))
    rows = np.column_stack([line.energy, line.pressure, line.entropy, line.t_gev])
    save_binary(folder / _HOTQCD_FILE, rows, "<f8")


def _read_1d(source: Source, folder: Path) -> dict[str, float]:
    rows = np.fromfile(folder / _HOTQCD_FILE, "<f8").reshape(_HOTQCD_ROWS, -1)
    energy, pressure, _, t_gev = rows.T
    axis = energy[0] + (energy[1] - energy[0]) * np.arange(_HOTQCD_ROWS)
    matter = source.sample_at_zero_density()
    return matter.errors(
        pressure=np.interp(matter.energy, axis, pressure),
        t_gev=np.interp(matter.energy, axis, t_gev**_T_POWER) ** (1 / _T_POWER),
    )


def _explain_1d(source: Source) -> str:
    low, high = _HOTQCD_T_RANGE_GEV
    return (
        f"For MUSIC, any branch: EOS_to_use 9. {POINT_MUSIC_HERE} The file has the name of MUSIC's "
        f"HotQCD table, but holds our equation of state at zero density, from T = {low:g} to "
        f"{high:g} GeV. {surfaces.past_the_top(source.model.domain)} Below the first row MUSIC "
        "scales p and T^5 with e. Above the last it extrapolates linearly, but exits if it must "
        "convert an entropy or a temperature there. The hadron gas in it is the recipe's, not "
        "UrQMD's or SMASH's."
    )


def _write_generic(source: Source, folder: Path) -> None:
    ends_gev = np.array([_GENERIC_FROM_GEV, source.model.domain.t_range_gev[1]])
    ends_gev4 = surfaces.at_temperature(source.model, ends_gev).energy * MUSIC_GEV3_FM3
    first, last = ends_gev4**0.25
    root_gev = np.linspace(first, last, _GENERIC_ROWS)
    line = surfaces.at_energy(source.model, root_gev**4 / MUSIC_GEV3_FM3)
    rows = np.column_stack([root_gev, line.pressure * MUSIC_GEV3_FM3, line.t_gev])
    save_binary(folder / _GENERIC_FILE, rows, "<f8")


def _read_generic(source: Source, folder: Path) -> dict[str, float]:
    rows = np.fromfile(folder / _GENERIC_FILE, "<f8").reshape(_GENERIC_ROWS, -1)
    root_gev, pressure_gev4, t_gev = rows.T
    matter = source.sample_at_zero_density()
    wanted_gev = (matter.energy * MUSIC_GEV3_FM3) ** 0.25
    return matter.errors(
        pressure=np.interp(wanted_gev, root_gev, pressure_gev4) / MUSIC_GEV3_FM3,
        t_gev=np.interp(wanted_gev, root_gev, t_gev),
    )


def _explain_generic(source: Source) -> str:
    return (
        f"For MUSIC's branches main and chun_dev: EOS_to_use 42. {POINT_MUSIC_HERE} The table is "
        f"at zero density, from T = {_GENERIC_FROM_GEV:g} to "
        f"{source.model.domain.t_range_gev[1]:g} GeV. Below it MUSIC scales p and T with e^(1/4). "
        "Above it MUSIC continues p linearly in e^(1/4), without a warning, which is far too soft: "
        "use music-1d for hotter matter. Initialise with an energy density, since this reader "
        "cannot convert large entropies."
    )


def _neos_path(folder: Path, number: int, quantity: str) -> Path:
    return folder / _NEOS_FILE.format(number=number, quantity=quantity)


def _write_neos(source: Source, folder: Path) -> None:
    surface = surfaces.NeutralSurface(source.model, CHARGE_PER_BARYON)
    edges = (*_NEOS_STARTS, int(surface.top_energy))
    for number, (low, high) in enumerate(pairwise(edges), 1):
        # Steps of few digits, so that MUSIC lands exactly on the next sub-table's first row.
        energy_step = round((high - low) / _NEOS_ENERGY_STEPS, ndigits=9)
        most_baryons = _NEOS_BARYON_MARGIN * surface.most_baryons(high)
        baryon_step = float(f"{most_baryons / _NEOS_BARYON_STEPS:.3g}")
        matter = surface.on_grid(
            energies=low + energy_step * np.arange(_NEOS_ENERGY_STEPS + 1),
            baryons=baryon_step * np.arange(_NEOS_BARYON_STEPS + 1),
        )
        header = f"0 {low}\n{baryon_step} {energy_step} {_NEOS_BARYON_STEPS} {_NEOS_ENERGY_STEPS}"
        t_gev, mu_b, mu_q, mu_s = np.moveaxis(matter.points, -1, 0)
        fields = {"p": matter.pressure, "t": t_gev, "mub": mu_b, "muq": mu_q, "mus": mu_s}
        for quantity, values in fields.items():
            save_text(_neos_path(folder, number, quantity), values, header=header)


def _read_neos(source: Source, folder: Path) -> dict[str, float]:
    matter = source.neutral_sample(CHARGE_PER_BARYON)
    wanted = np.column_stack([matter.energy, matter.baryons])

    def look_up(quantity: str, power: int) -> Array:
        answers = np.full(len(wanted), np.nan)
        for number in range(1, len(_NEOS_STARTS) + 1):
            table = _neos_table(_neos_path(folder, number, quantity), power)
            energies, _ = table.grid
            here = (matter.energy >= energies[0]) & (matter.energy < energies[-1])
            answers[here] = table(wanted[here]) ** (1 / power)
        return answers

    return matter.errors(pressure=look_up("p", power=1), t_gev=look_up("t", power=_T_POWER))


def _neos_table(path: Path, power: int) -> "RegularGridInterpolator[np.float64]":
    """Return the interpolator, in e and n_B, of this power of a file's values."""
    lines = path.read_text().splitlines()
    header = " ".join(lines[:_NEOS_HEADER_LINES]).split()
    n_first, e_first, n_step, e_step, n_steps, e_steps = map(float, header)
    energies = e_first + e_step * np.arange(e_steps + 1)
    baryons = n_first + n_step * np.arange(n_steps + 1)
    values = np.loadtxt(lines[_NEOS_HEADER_LINES:])
    return RegularGridInterpolator((energies, baryons), values**power)


def _explain_neos(source: Source) -> str:
    domain = source.model.domain
    return (
        f"For MUSIC, any branch: EOS_to_use 14, with Include_Rhob_Yes_1_No_0 1. {POINT_MUSIC_HERE} "
        f"The tables hold matter with n_S = 0 and n_Q = {CHARGE_PER_BARYON} n_B, up to "
        f"T = {domain.t_range_gev[1]:g} GeV. {surfaces.past_the_edge(domain)} Past the last n_B of "
        "a sub-table MUSIC uses the edge's values, and past the last e it extrapolates linearly, "
        f"both without a warning. {FREEZE_OUT_BY_ENERGY}"
    )


MUSIC_1D = Format(write=_write_1d, read_back=_read_1d, limit=LIMIT, instructions=_explain_1d)
MUSIC_GENERIC = Format(
    write=_write_generic, read_back=_read_generic, limit=LIMIT, instructions=_explain_generic
)
MUSIC_NEOS = Format(
    write=_write_neos, read_back=_read_neos, limit=LIMIT, instructions=_explain_neos
)
