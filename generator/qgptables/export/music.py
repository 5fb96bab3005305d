"""MUSIC's one- and two-dimensional equations of state."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON
from qgptables.export import surfaces
from qgptables.export.format import Format, Source, save_binary, save_text

HBARC_GEV_FM = 0.19733  # MUSIC's own value, which it converts GeV^4 with
FREEZE_OUT_BY_ENERGY = "Freeze out by energy density (use_eps_for_freeze_out 1): by temperature, MUSIC writes an empty surface here."
POINT_MUSIC_HERE = "Set HYDROPROGRAMPATH to this folder, which holds EOS/."

_HOTQCD = ("EOS/hotQCD/hrg_hotqcd_eos_binary.dat", 100_000)
_GENERIC = ("EOS/EoS_1DGen.bin", 200)
_NEOS = "EOS/neos_bqs/neos{}qs_{}.dat"
_NEOS_EDGES = (0, 0.004, 0.03, 0.2, 1.2, 8, 70)  # GeV fm^-3; the last sub-table ends with the model
_NEOS_INTERVALS = (100, 150)  # in e and n_B


def _write_1d(source: Source, folder: Path) -> None:
    name, rows = _HOTQCD
    coldest, hottest = surfaces.at_temperature(source.model, np.array([0.05, 1.0])).energy
    energy = np.linspace(coldest, hottest, rows)
    pressure, t_gev = surfaces.at_energy(source.model, energy)
    save_binary(
        folder / name,
        np.column_stack([energy, pressure, (energy + pressure) / t_gev, t_gev]),
        "<f8",
    )


def _read_1d(source: Source, folder: Path) -> dict[str, float]:
    name, rows = _HOTQCD
    energy, pressure, _, t_gev = np.fromfile(folder / name, "<f8").reshape(rows, 4).T
    axis, matter = energy[0] + (energy[1] - energy[0]) * np.arange(rows), source.at_zero_density()
    return matter.errors(
        np.interp(matter.energy, axis, pressure), np.interp(matter.energy, axis, t_gev**5) ** 0.2
    )


def _write_generic(source: Source, folder: Path) -> None:
    name, rows = _GENERIC
    coldest, hottest = (
        surfaces.at_temperature(source.model, np.array([0.04, 0.8])).energy * HBARC_GEV_FM**3
    )
    root = np.linspace(coldest**0.25, hottest**0.25, rows)
    pressure, t_gev = surfaces.at_energy(source.model, root**4 / HBARC_GEV_FM**3)
    save_binary(folder / name, np.column_stack([root, pressure * HBARC_GEV_FM**3, t_gev]), "<f8")


def _read_generic(source: Source, folder: Path) -> dict[str, float]:
    name, rows = _GENERIC
    root, pressure, t_gev = np.fromfile(folder / name, "<f8").reshape(rows, 3).T
    matter = source.at_zero_density()
    at = (matter.energy * HBARC_GEV_FM**3) ** 0.25
    return matter.errors(
        np.interp(at, root, pressure) / HBARC_GEV_FM**3, np.interp(at, root, t_gev)
    )


def _write_neos(source: Source, folder: Path) -> None:
    surface = surfaces.NeutralSurface(source.model, CHARGE_PER_BARYON)
    e_intervals, n_intervals = _NEOS_INTERVALS
    for tag, (low, high) in enumerate(pairwise((*_NEOS_EDGES, int(surface.top_energy))), 1):
        # Steps of few digits, so that MUSIC lands exactly on the next sub-table's first row.
        e_step, n_step = (
            round((high - low) / e_intervals, 9),
            float(f"{1.02 * surface.most_baryons(high) / n_intervals:.3g}"),
        )
        matter = surface.on_grid(
            low + e_step * np.arange(e_intervals + 1), n_step * np.arange(n_intervals + 1)
        )
        header = f"0 {low}\n{n_step} {e_step} {n_intervals} {e_intervals}"
        fields = (matter.pressure, *np.moveaxis(matter.points, -1, 0))
        for quantity, values in zip(("p", "t", "mub", "muq", "mus"), fields, strict=True):
            save_text(folder / _NEOS.format(tag, quantity), values, header=header)


def _read_neos(source: Source, folder: Path) -> dict[str, float]:
    matter = source.neutral(CHARGE_PER_BARYON)
    answers = np.full((2, len(matter.energy)), np.nan)
    for tag in range(1, len(_NEOS_EDGES) + 1):
        n_0, e_0, n_step, e_step, n_intervals, e_intervals = map(
            float, (folder / _NEOS.format(tag, "p")).read_text().split()[:6]
        )
        axes = (
            e_0 + e_step * np.arange(e_intervals + 1),
            n_0 + n_step * np.arange(n_intervals + 1),
        )
        here = (matter.energy >= axes[0][0]) & (matter.energy < axes[0][-1])
        for answer, quantity, power in zip(answers, "pt", (1, 5), strict=True):
            table = RegularGridInterpolator(
                axes, np.loadtxt(folder / _NEOS.format(tag, quantity), skiprows=2) ** power
            )
            answer[here] = table((matter.energy[here], matter.charges[here, 0])) ** (1 / power)
    return matter.errors(answers[0], answers[1])


MUSIC_1D = Format(
    _write_1d,
    _read_1d,
    0.003,
    f"For MUSIC, any branch: EOS_to_use 9. {POINT_MUSIC_HERE} The file has the name of MUSIC's HotQCD table, but "
    f"holds our equation of state at zero density, from T = 0.05 to 1 GeV. {surfaces.PAST_THE_TOP} Below the first "
    "row MUSIC scales p and T^5 with e. Above the last it extrapolates linearly, but exits if it must convert an "
    "entropy or a temperature there. The hadron gas in it is the recipe's, not UrQMD's or SMASH's.",
)
MUSIC_GENERIC = Format(
    _write_generic,
    _read_generic,
    0.003,
    f"For MUSIC's branches main and chun_dev: EOS_to_use 42. {POINT_MUSIC_HERE} The table is at zero density, from "
    "T = 0.04 to 0.8 GeV. Below it MUSIC scales p and T with e^(1/4). Above it MUSIC continues p linearly in "
    "e^(1/4), without a warning, which is far too soft: use music-1d for hotter matter. Initialise with an energy "
    "density, since this reader cannot convert large entropies.",
)
MUSIC_NEOS = Format(
    _write_neos,
    _read_neos,
    0.003,
    f"For MUSIC, any branch: EOS_to_use 14, with Include_Rhob_Yes_1_No_0 1. {POINT_MUSIC_HERE} The tables hold "
    f"matter with n_S = 0 and n_Q = 0.4 n_B, up to T = 0.8 GeV. {surfaces.PAST_THE_EDGE} Past the last n_B of a "
    "sub-table MUSIC uses the edge's values, and past the last e it extrapolates linearly, both without a warning. "
    + FREEZE_OUT_BY_ENERGY,
)
