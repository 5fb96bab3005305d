"""MUSIC's equation of state at finite baryon density: seven tables in e and n_B.

Those are in GeV fm^-3 and fm^-3.
"""

import math
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.afterburner import USUAL_AFTERBURNER
from qgptables.core.arrays import Array
from qgptables.eos.api import CHARGE_PER_BARYON, Matter, surface
from qgptables.export.format import LIMIT, MODEL_OPTIONS, Format, load_text, save_text
from qgptables.export.formats.music import (
    FREEZE_OUT_BY_ENERGY,
    POINT_MUSIC_HERE,
    T_POWER,
)
from qgptables.export.reading import Answers, Reading, compare, plane_faults
from qgptables.export.source import Source

_FILE = "EOS/neos_bqs/neos{number}qs_{quantity}.dat"
_QUANTITIES = ("p", "t", "mub", "muq", "mus")
_HEADER_LINES = 2
_MUSICS_CHARGE_PER_BARYON = 0.4  # in its entropy, whatever the table holds

# Where each sub-table starts, and its steps in e. The last one ends with the model.
_STARTS = (0, 0.004, 0.024, 0.144, 0.864, 8, 120)
_ENERGY_STEPS = (50, 200, 200, 240, 320, 200, 320)
# At its first e, a sub-table reaches the model's edge in about so many steps of n_B. Each step is a
# multiple of the one below, so that both can hold the same line where they meet.
_STEPS_TO_THE_EDGE = (60, 44, 40, 40, 36, 28, 24)
_SEAM_LIMIT = 0.005
_SEAM_SAMPLES = 2000


class _SubTable(NamedTuple):
    energies: Array
    baryons: Array
    pressure: Array
    t_gev: Array
    mu_gev: Array  # (energies, baryons, 3)

    @classmethod
    def read(cls, folder: Path, number: int) -> Self:
        paths = [_path(folder, number, quantity) for quantity in _QUANTITIES]
        with paths[0].open() as file:
            header = " ".join(file.readline() for _ in range(_HEADER_LINES))
        n_first, e_first, n_step, e_step, n_steps, e_steps = map(float, header.split())
        pressure, t_gev, *mu_gev = (load_text(path, header_lines=_HEADER_LINES) for path in paths)
        return cls(
            energies=e_first + e_step * np.arange(e_steps + 1),
            baryons=n_first + n_step * np.arange(n_steps + 1),
            pressure=pressure,
            t_gev=t_gev,
            mu_gev=np.stack(mu_gev, axis=-1),
        )

    def look_up(self, energy: Array, baryons: Array) -> Array:
        """Return p, T and the three mu (n, 5). MUSIC keeps the last column's values past it."""
        values = np.dstack([self.pressure, self.t_gev**T_POWER, self.mu_gev])
        wanted = [energy.clip(*self.energies[[0, -1]]), baryons.clip(max=self.baryons[-1])]
        found = RegularGridInterpolator((self.energies, self.baryons), values)(tuple(wanted))
        found[:, 1] **= 1 / T_POWER
        return found


def _path(folder: Path, number: int, quantity: str) -> Path:
    return folder / _FILE.format(number=number, quantity=quantity)


def _charge_per_baryon(source: Source) -> float:
    return CHARGE_PER_BARYON if source.charge_per_baryon is None else source.charge_per_baryon


def _write(source: Source, folder: Path) -> None:
    model = source.chosen(USUAL_AFTERBURNER).model
    neutral = surface.NeutralSurface(model, _charge_per_baryon(source))
    ends = list(pairwise((*_STARTS, int(neutral.top_energy))))
    baryon_steps = _baryon_steps(neutral, ends)
    above = None
    for index in reversed(range(len(ends))):
        low, high = ends[index]
        energy_count = _ENERGY_STEPS[index]
        # A step of few digits, so that MUSIC lands exactly on the next sub-table's first row.
        energy_step = round((high - low) / energy_count, ndigits=9)
        baryon_step = baryon_steps[index]
        step_above = baryon_steps[min(index + 1, len(ends) - 1)]
        most_baryons = step_above * math.ceil(neutral.level_from(high) / step_above)
        baryon_count = round(most_baryons / baryon_step)
        baryons = baryon_step * np.arange(baryon_count + 1)
        matter = neutral.on_grid(
            energies=low + energy_step * np.arange(energy_count + 1),
            baryons=baryons,
            last_row=None if above is None else _first_row(above, baryons),
        )
        above = matter
        # MUSIC keeps this column for any n_B, and only with mu = 0 does s stay positive.
        matter.points[:, -1, 1:] = 0
        header = f"0 {low}\n{baryon_step} {energy_step} {baryon_count} {energy_count}"
        fields = [matter.pressure, *np.moveaxis(matter.points, -1, 0)]
        for quantity, values in zip(_QUANTITIES, fields, strict=True):
            save_text(_path(folder, index + 1, quantity), values, header=header)


def _baryon_steps(neutral: surface.NeutralSurface, ends: list[tuple[float, float]]) -> list[float]:
    pairs = zip(ends, _STEPS_TO_THE_EDGE, strict=True)
    first, *wanted = (neutral.most_baryons(low or high) / count for (low, high), count in pairs)
    steps = [float(f"{first:.4g}")]
    for step in wanted:
        steps.append(float(f"{steps[-1] * max(step // steps[-1], 1):.12g}"))
    return steps


def _first_row(matter: Matter, baryons: Array) -> Array:
    """Return the p and T (2, n) that MUSIC finds along the first row of a sub-table."""
    known = matter.baryons[0]
    t_gev = np.interp(baryons, known, matter.t_gev[0] ** T_POWER) ** (1 / T_POWER)
    return np.array([np.interp(baryons, known, matter.pressure[0]), t_gev])


def _read(source: Source, folder: Path) -> Reading:
    tables = [_SubTable.read(folder, number) for number in range(1, len(_STARTS) + 1)]

    def look_up(matter: Matter) -> Answers:
        found = np.empty((len(matter.energy), len(_QUANTITIES)))
        for table in tables:
            here = matter.energy >= table.energies[0]
            found[here] = table.look_up(matter.energy[here], matter.baryons[here])
        return Answers(found[:, 0], found[:, 1], found[:, 2:])

    faults: Counter[str] = Counter()
    for table in tables:
        mu_gev = table.mu_gev @ [1, _MUSICS_CHARGE_PER_BARYON, 0]
        faults += plane_faults(table.energies, table.baryons, table.pressure, table.t_gev, mu_gev)
    jumps = [_jump(below, above) for below, above in pairwise(tables)]
    faults[f"a seam at which p or T jumps by {_SEAM_LIMIT:.1%}"] = sum(
        jump > _SEAM_LIMIT for jump in jumps
    )

    samples = surface.samples(source.chosen(USUAL_AFTERBURNER).model, _charge_per_baryon(source))
    everywhere = samples["everywhere"]
    samples["everywhere"] = everywhere.where(everywhere.energy < tables[-1].energies[-1])
    reading = compare(look_up, faults=faults, **samples)
    remarks = (
        f"Where two sub-tables meet, p and T jump by at most {max(jumps):.2%}.",
        f"MUSIC's n_Q = {_MUSICS_CHARGE_PER_BARYON} n_B puts its entropy off by at most "
        f"{_entropy_error(everywhere):.2%}.",
    )
    return Reading(reading.errors, reading.faults, reading.remarks + remarks)


def _jump(below: _SubTable, above: _SubTable) -> float:
    """Return the largest relative jump of p and T at a seam."""
    baryons = np.linspace(0, 2 * below.baryons[-1], _SEAM_SAMPLES)
    energy = np.full(_SEAM_SAMPLES, above.energies[0])
    ratio = above.look_up(energy, baryons)[:, :2] / below.look_up(energy, baryons)[:, :2]
    return float(np.abs(ratio - 1).max())


def _entropy_error(matter: Matter) -> float:
    ignored_charge = matter.charges[:, 1] - _MUSICS_CHARGE_PER_BARYON * matter.baryons
    return float(np.abs(matter.points[:, 2] * ignored_charge / matter.t_gev / matter.entropy).max())


def _explain(source: Source) -> str:
    chosen = source.chosen(USUAL_AFTERBURNER)
    domain = chosen.model.domain
    return (
        f"For MUSIC, any branch: EOS_to_use 14, with Include_Rhob_Yes_1_No_0 1. {POINT_MUSIC_HERE} "
        f"{FREEZE_OUT_BY_ENERGY}\n\n"
        f"The tables hold {chosen.description}, with n_S = 0 and n_Q = "
        f"{_charge_per_baryon(source):g} n_B, up to T = {domain.t_range_gev[1]:g} GeV. Their mu_Q "
        "is the true one, which a sampler needs, although MUSIC's entropy always takes "
        f"n_Q = {_MUSICS_CHARGE_PER_BARYON} n_B. {surface.past_the_edge(domain)} Past the last n_B "
        "of a sub-table MUSIC keeps its last column, which has mu = 0. Past the last e it "
        "extrapolates linearly. It warns of neither."
    )


MUSIC_NEOS = Format(
    write=_write,
    read_back=_read,
    limit=LIMIT,
    instructions=_explain,
    afterburners=(USUAL_AFTERBURNER,),
    options=(*MODEL_OPTIONS, "charge_per_baryon"),
)
