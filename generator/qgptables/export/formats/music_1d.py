"""MUSIC's equations of state at zero density."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.afterburner import USUAL_AFTERBURNER
from qgptables.eos.api import Matter, Model, line
from qgptables.export.format import LIMIT, MODEL_OPTIONS, Format, save_binary
from qgptables.export.formats.music import (
    MUSIC_GEV3_FM3,
    POINT_MUSIC_HERE,
    T_POWER,
)
from qgptables.export.reading import Answers, Reading, compare, line_faults
from qgptables.export.source import Source


class _HotQcdTable(NamedTuple):
    number: int
    afterburner: str  # iSS takes its hadron list from the number
    file: str


_HOTQCD_TABLES = (
    _HotQcdTable(9, "urqmd", "EOS/hotQCD/hrg_hotqcd_eos_binary.dat"),
    _HotQcdTable(91, "smash", "EOS/hotQCD/hrg_hotqcd_eos_SMASH_binary.dat"),
)
_HOTQCD_ROWS = 100_000
_HOTQCD_T_RANGE_GEV = (0.05, 1.0)

_GENERIC_FILE = "EOS/EoS_1DGen.bin"
_GENERIC_ROWS = 200
_GENERIC_T_RANGE_GEV = (0.04, 0.8)  # so few rows resolve no wider range


def _write_hotqcd(source: Source, folder: Path) -> None:
    for table in _HOTQCD_TABLES:
        model = source.chosen(table.afterburner).model
        coldest, hottest = line.at_temperature(model, np.array(_HOTQCD_T_RANGE_GEV)).energy
        matter = line.at_energy(model, np.linspace(coldest, hottest, _HOTQCD_ROWS))
        rows = np.column_stack([matter.energy, matter.pressure, matter.entropy, matter.t_gev])
        save_binary(folder / table.file, rows, "<f8")


def _read_hotqcd(source: Source, folder: Path) -> Reading:
    return Reading.of_parts(
        {
            f"EoS {table.number}": _read_hotqcd_file(
                source.chosen(table.afterburner).model, folder / table.file
            )
            for table in _HOTQCD_TABLES
        }
    )


def _read_hotqcd_file(model: Model, path: Path) -> Reading:
    energy, pressure, _, t_gev = np.fromfile(path, "<f8").reshape(_HOTQCD_ROWS, -1).T
    axis = energy[0] + (energy[1] - energy[0]) * np.arange(_HOTQCD_ROWS)

    def look_up(matter: Matter) -> Answers:
        return Answers(
            pressure=np.interp(matter.energy, axis, pressure),
            t_gev=np.interp(matter.energy, axis, t_gev**T_POWER) ** (1 / T_POWER),
        )

    faults = line_faults(axis, pressure, t_gev)
    return compare(look_up, faults=faults, **line.samples(model, _HOTQCD_T_RANGE_GEV))


def _explain_hotqcd(source: Source) -> str:
    low, high = _HOTQCD_T_RANGE_GEV
    held = "; ".join(
        f"EOS_to_use {table.number} is {source.chosen(table.afterburner).description}"
        for table in _HOTQCD_TABLES
    )
    past_the_top = line.past_the_top(source.chosen(USUAL_AFTERBURNER).model.domain, high)
    return (
        f"For MUSIC, any branch. {POINT_MUSIC_HERE} {held}. iSS takes its hadron list from that "
        "number, whatever afterburner_type says: UrQMD's for 9, and SMASH's for 91.\n\n"
        "The files have the names of MUSIC's HotQCD tables, but each holds our equation of state "
        f"at zero density, from T = {low:g} to {high:g} GeV. {past_the_top} Below the first row "
        "MUSIC scales p and T^5 with e. Above the last it extrapolates linearly, but exits if it "
        "must convert an entropy or a temperature there."
    )


def _generic_range_gev(model: Model) -> tuple[float, float]:
    low, high = _GENERIC_T_RANGE_GEV
    return low, min(high, model.domain.t_range_gev[1])


def _write_generic(source: Source, folder: Path) -> None:
    model = source.chosen(USUAL_AFTERBURNER).model
    ends = line.at_temperature(model, np.array(_generic_range_gev(model)))
    first, last = (ends.energy * MUSIC_GEV3_FM3) ** 0.25
    root_gev = np.linspace(first, last, _GENERIC_ROWS)
    matter = line.at_energy(model, root_gev**4 / MUSIC_GEV3_FM3)
    rows = np.column_stack([root_gev, matter.pressure * MUSIC_GEV3_FM3, matter.t_gev])
    save_binary(folder / _GENERIC_FILE, rows, "<f8")


def _read_generic(source: Source, folder: Path) -> Reading:
    rows = np.fromfile(folder / _GENERIC_FILE, "<f8").reshape(_GENERIC_ROWS, -1)
    root_gev, pressure_gev4, t_gev = rows.T

    def look_up(matter: Matter) -> Answers:
        wanted_gev = (matter.energy * MUSIC_GEV3_FM3) ** 0.25
        return Answers(
            pressure=np.interp(wanted_gev, root_gev, pressure_gev4) / MUSIC_GEV3_FM3,
            t_gev=np.interp(wanted_gev, root_gev, t_gev),
        )

    model = source.chosen(USUAL_AFTERBURNER).model
    faults = line_faults(root_gev**4, pressure_gev4, t_gev)
    return compare(look_up, faults=faults, **line.samples(model, _generic_range_gev(model)))


def _explain_generic(source: Source) -> str:
    chosen = source.chosen(USUAL_AFTERBURNER)
    low, high = _generic_range_gev(chosen.model)
    return (
        f"For MUSIC's branches main and chun_dev: EOS_to_use 42. {POINT_MUSIC_HERE} The table is "
        f"{chosen.description}, at zero density, from T = {low:g} to {high:g} GeV. Below it MUSIC "
        "scales p and T with e^(1/4). Above it MUSIC continues p linearly in e^(1/4), without a "
        "warning, which is far too soft: use music-1d for hotter matter. Initialise with an energy "
        "density, since this reader cannot convert large entropies."
    )


MUSIC_1D = Format(
    write=_write_hotqcd,
    read_back=_read_hotqcd,
    limit=LIMIT,
    instructions=_explain_hotqcd,
    afterburners=tuple(table.afterburner for table in _HOTQCD_TABLES),
    options=MODEL_OPTIONS,
)
MUSIC_GENERIC = Format(
    write=_write_generic,
    read_back=_read_generic,
    limit=LIMIT,
    instructions=_explain_generic,
    afterburners=(USUAL_AFTERBURNER,),
    options=MODEL_OPTIONS,
)
