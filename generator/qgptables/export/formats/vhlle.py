"""vHLLE's equations of state of types 0 and 1."""

import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator, RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV
from qgptables.eos.api import Matter, Model, line, surface
from qgptables.export.format import LIMIT, MODEL_OPTIONS, Format, load_text, save_text
from qgptables.export.reading import Answers, Reading, compare, line_faults, plane_faults
from qgptables.export.source import Source
from qgptables.export.transport_keys import vhlle as transport_keys

_USUAL_AFTERBURNER = "smash33"
_USUAL_SWITCH_GEV_FM3 = 0.5  # vHLLE's default, and that of SMASH's hybrid
_OLDER = "stable_ebe"  # the folder for the versions that read the second column as mu_B itself
_QUARKS_PER_BARYON = 3
_FIT_ENERGIES = 200
_SPLINE_SAMPLES = 5000

_LAINE_FILE = "eos/Laine_nf3.dat"
_LAINE_TEMPERATURES = 1000
_RAMP_STEPS = 16
_ENERGY_UNIT = 0.146  # GeV fm^-3
_DENSITY_UNIT = 0.15  # fm^-3


class _ChiralTable(NamedTuple):
    """A file of type 1, with its last e and n_B in the units above. vHLLE fixes all of this."""

    file: str
    last_energy: float
    last_baryons: float
    energy_nodes: int
    baryon_nodes: int


class _ChiralColumns(NamedTuple):
    """In MeV and in the units above."""

    temperature: Array
    mu: Array  # mu_B/3, or mu_B for the older versions
    energy: Array
    pressure: Array
    baryons: Array
    entropy: Array
    mu_s: Array
    unused: Array


_LARGE = _ChiralTable(
    "eos/chiraleos.dat", last_energy=1000, last_baryons=40, energy_nodes=2001, baryon_nodes=401
)
_SMALL = _ChiralTable(
    "eos/chiralsmall.dat", last_energy=10, last_baryons=2, energy_nodes=201, baryon_nodes=201
)


def _write(source: Source, folder: Path) -> None:
    model = source.chosen(_USUAL_AFTERBURNER).model
    save_text(folder / _LAINE_FILE, _laine_rows(model), header="0 0 0", dtype="float64")
    shutil.copytree(folder / "eos", folder / _OLDER / "eos")

    neutral = surface.NeutralSurface(model, charge_per_baryon=None)
    for table in (_LARGE, _SMALL):
        energies = np.linspace(0, table.last_energy * _ENERGY_UNIT, table.energy_nodes)
        baryons = np.linspace(0, table.last_baryons * _DENSITY_UNIT, table.baryon_nodes)
        matter = neutral.on_grid(energies, baryons)
        matter.t_gev[0] = _vacuum_share(model, energies[1]) * matter.t_gev[1]
        columns = _chiral_columns(matter)
        rows = np.stack([column.T for column in columns], axis=-1, dtype="float32")
        rows = rows.reshape(-1, len(columns))  # n_B changes slowest
        save_text(folder / table.file, rows)
        rows[:, _ChiralColumns._fields.index("mu")] *= _QUARKS_PER_BARYON
        save_text(folder / _OLDER / table.file, rows)


def _laine_rows(model: Model) -> Array:
    """Return e, p and T. They start with a ramp, since one step from 0 would make a spline ring."""
    whole = line.whole_line(model, _LAINE_TEMPERATURES)
    rows = np.column_stack([whole.energy, whole.pressure, whole.t_gev])
    ramp = PchipInterpolator(np.r_[0, whole.energy], np.vstack([np.zeros(3), rows]))
    return np.vstack([ramp(np.linspace(0, whole.energy[0], _RAMP_STEPS + 1)[1:-1]), rows])


def _vacuum_share(model: Model, first_energy: float) -> float:
    """Return the T at e = 0, over that of the next node, with which a line between them fits best.

    T falls so steeply towards the vacuum that its true value, 0, would spoil the whole interval.
    """
    x = np.linspace(0, 1, _FIT_ENERGIES + 1)[1:]
    t_gev = line.at_energy(model, x * first_energy).t_gev
    return float((t_gev / t_gev[-1] - x) @ (1 - x) / np.sum((1 - x) ** 2))


def _chiral_columns(matter: Matter) -> _ChiralColumns:
    t_mev, mu_b_mev, _, mu_s_mev = np.moveaxis(matter.points, -1, 0) / GEV_PER_MEV
    return _ChiralColumns(
        temperature=t_mev,
        mu=mu_b_mev / _QUARKS_PER_BARYON,
        energy=matter.energy / _ENERGY_UNIT,
        pressure=matter.pressure / _ENERGY_UNIT,
        baryons=matter.baryons / _DENSITY_UNIT,
        entropy=matter.entropy / _DENSITY_UNIT,
        mu_s=mu_s_mev,
        unused=np.zeros_like(t_mev),
    )


def _read(source: Source, folder: Path) -> Reading:
    model = source.chosen(_USUAL_AFTERBURNER).model
    return Reading.of_parts(
        {"type 0": _read_laine(model, folder), "type 1": _read_chiral(model, folder)}
    )


def _read_laine(model: Model, folder: Path) -> Reading:
    rows = np.loadtxt(folder / _LAINE_FILE)
    spline = CubicSpline(rows[:, 0], rows[:, 1:], bc_type="natural")
    energy = np.geomspace(rows[1, 0], rows[-1, 0], _SPLINE_SAMPLES)
    return compare(
        lambda matter: Answers(*spline(matter.energy).T),
        faults=line_faults(energy, *spline(energy).T),
        **line.samples(model, model.domain.t_range_gev),
    )


def _read_chiral(model: Model, folder: Path) -> Reading:
    interpolators = []
    faults: Counter[str] = Counter()
    for table in (_LARGE, _SMALL):
        rows = load_text(folder / table.file).reshape(table.baryon_nodes, table.energy_nodes, -1)
        columns = _ChiralColumns(*rows.T)
        energies = _even(columns.energy[:, 0]) * _ENERGY_UNIT
        baryons = _even(columns.baryons[0]) * _DENSITY_UNIT
        pressure = columns.pressure * _ENERGY_UNIT
        t_gev = columns.temperature * GEV_PER_MEV
        mu_b_gev = columns.mu * _QUARKS_PER_BARYON * GEV_PER_MEV
        faults += plane_faults(energies, baryons, pressure, t_gev, mu_b_gev)
        fields = [pressure, t_gev, mu_b_gev, columns.unused, columns.mu_s * GEV_PER_MEV]
        grid = (energies, baryons)
        interpolators.append(RegularGridInterpolator(grid, np.dstack(fields), bounds_error=False))

    def look_up(matter: Matter) -> Answers:
        large, small = (each((matter.energy, matter.baryons)) for each in interpolators)
        found = np.where(np.isnan(small), large, small)
        return Answers(found[:, 0], found[:, 1], found[:, 2:])

    samples = surface.samples(model, charge_per_baryon=None)
    everywhere = samples["everywhere"]
    samples["everywhere"] = everywhere.where(np.isfinite(look_up(everywhere).pressure))
    return compare(look_up, faults=faults, **samples)


def _even(axis: Array) -> Array:
    """vHLLE takes only an axis's ends from the file."""
    return np.linspace(axis[0], axis[-1], len(axis))


_CHOICE = (
    "Choose by your version of vHLLE. From commit 3ae575a1 of main on, use eos/. For stable_ebe, "
    f"the tag vhlle-smash-hybrid-1 and all older ones, use {_OLDER}/eos/."
)


def _explain(source: Source) -> str:
    chosen = source.chosen(_USUAL_AFTERBURNER)
    domain = chosen.model.domain
    last_energy = _LARGE.last_energy * _ENERGY_UNIT
    last_baryons = _LARGE.last_baryons * _DENSITY_UNIT
    last_t_gev = line.temperature_at(chosen.model, last_energy)
    first_energy = _SMALL.last_energy * _ENERGY_UNIT / (_SMALL.energy_nodes - 1)
    return (
        f"For vHLLE, run in the folder that holds eos/. {_CHOICE} The first reads the second "
        "column of type 1 as mu_B/3 and the others as mu_B, so no one file suits both. The wrong "
        "one spoils mu_B and the entropy, and with it the viscosities.\n\n"
        f"The files have the names of vHLLE's own tables, but hold {chosen.description}. vHLLE "
        "also needs its own hadronic table for particlisation (eosTypeHadron), which is not "
        "written here.\n\n"
        f"eosType 0 is at zero density, from T = {domain.t_range_gev[0]:g} to "
        f"{line.HOTTEST_GEV:g} GeV. {line.past_the_top(domain, line.HOTTEST_GEV)} Past the last "
        "row vHLLE aborts. Its warning of a non-monotonic table concerns a row past the end, and "
        "is harmless.\n\n"
        f"eosType 1 has n_S = 0 and mu_Q = 0. {surface.past_the_edge(domain)} Its grid is fixed, "
        f"and has no node between e = 0 and {first_energy:g} GeV/fm^3. T at e = 0 is therefore the "
        f"value that fits that interval best, and not 0. Past e = {last_energy:g} GeV/fm^3, near "
        f"T = {last_t_gev:.2f} GeV, or n_B = {last_baryons:g} fm^-3, vHLLE switches without a "
        "warning to a formula of its own.\n\n"
        f"{transport_keys.paragraphs(source, chosen.model)}"
    )


VHLLE = Format(
    write=_write,
    read_back=_read,
    limit=LIMIT,
    instructions=_explain,
    afterburners=(_USUAL_AFTERBURNER,),
    switch_gev_fm3=_USUAL_SWITCH_GEV_FM3,
    options=(*MODEL_OPTIONS, "transport_variation"),
    notice=_CHOICE,
)
