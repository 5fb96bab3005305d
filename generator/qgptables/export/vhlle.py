"""vHLLE's equations of state of types 0 and 1."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline, RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV
from qgptables.export import surfaces
from qgptables.export.format import LIMIT, Format, Source, save_text
from qgptables.export.matter import Matter

_LAINE_FILE = "eos/Laine_nf3.dat"
_LAINE_TEMPERATURES = 1000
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
    quark_mu: Array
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
    line = surfaces.whole_line(source.model, _LAINE_TEMPERATURES)
    rows = np.column_stack([line.energy, line.pressure, line.t_gev])
    save_text(folder / _LAINE_FILE, np.vstack([np.zeros(3), rows]), digits=12)

    surface = surfaces.NeutralSurface(source.model, charge_per_baryon=None)
    for table in (_LARGE, _SMALL):
        matter = surface.on_grid(
            energies=np.linspace(0, table.last_energy * _ENERGY_UNIT, table.energy_nodes),
            baryons=np.linspace(0, table.last_baryons * _DENSITY_UNIT, table.baryon_nodes),
        )
        columns = _chiral_columns(matter)
        rows = np.transpose(columns).reshape(-1, len(columns))  # n_B changes slowest
        save_text(folder / table.file, rows, digits=6)


def _chiral_columns(matter: Matter) -> _ChiralColumns:
    t_mev, mu_b_mev, _, mu_s_mev = np.moveaxis(matter.points, -1, 0) / GEV_PER_MEV
    with np.errstate(invalid="ignore"):  # at e = 0
        entropy = np.nan_to_num(matter.entropy).clip(min=0)
    return _ChiralColumns(
        temperature=t_mev,
        quark_mu=mu_b_mev / 3,
        energy=matter.energy / _ENERGY_UNIT,
        pressure=matter.pressure / _ENERGY_UNIT,
        baryons=matter.baryons / _DENSITY_UNIT,
        entropy=entropy / _DENSITY_UNIT,
        mu_s=mu_s_mev,
        unused=np.zeros_like(t_mev),
    )


def _read(source: Source, folder: Path) -> dict[str, float]:
    by_type = {0: _read_laine(source, folder), 1: _read_chiral(source, folder)}
    return {
        f"{quantity} of type {number}": error
        for number, errors in by_type.items()
        for quantity, error in errors.items()
    }


def _read_laine(source: Source, folder: Path) -> dict[str, float]:
    rows = np.loadtxt(folder / _LAINE_FILE)
    matter = source.sample_at_zero_density()
    pressure, t_gev = CubicSpline(rows[:, 0], rows[:, 1:], bc_type="natural")(matter.energy).T
    return matter.errors(pressure=pressure, t_gev=t_gev)


def _read_chiral(source: Source, folder: Path) -> dict[str, float]:
    matter = source.neutral_sample(charge_per_baryon=None)
    wanted = np.column_stack([matter.baryons / _DENSITY_UNIT, matter.energy / _ENERGY_UNIT])
    answers = np.full((len(wanted), len(_ChiralColumns._fields)), np.nan)
    for table in (_LARGE, _SMALL):  # the small one comes last, and so wins
        rows = np.loadtxt(folder / table.file)
        columns = _ChiralColumns(*rows.T)
        baryons = np.linspace(columns.baryons[0], columns.baryons[-1], table.baryon_nodes)
        energies = np.linspace(columns.energy[0], columns.energy[-1], table.energy_nodes)
        values = rows.reshape(table.baryon_nodes, table.energy_nodes, -1)
        here = (wanted < [table.last_baryons, table.last_energy]).all(axis=1)
        answers[here] = RegularGridInterpolator((baryons, energies), values)(wanted[here])
    found = _ChiralColumns(*answers.T)
    return matter.errors(
        pressure=found.pressure * _ENERGY_UNIT, t_gev=found.temperature * GEV_PER_MEV
    )


def _explain(source: Source) -> str:
    domain = source.model.domain
    last_energy = _LARGE.last_energy * _ENERGY_UNIT
    last_baryons = _LARGE.last_baryons * _DENSITY_UNIT
    last_t_gev = surfaces.temperature_at(source.model, last_energy)
    return (
        "For vHLLE, run in this folder, which holds eos/. The files have the names of vHLLE's own "
        "tables, but hold our equation of state. vHLLE also needs its own hadronic table for "
        "particlisation (eosTypeHadron), which is not written here.\n\n"
        f"eosType 0 is at zero density, from T = {domain.t_range_gev[0]:g} to "
        f"{surfaces.HOTTEST_GEV:g} GeV. {surfaces.past_the_top(domain)} Past the last row vHLLE "
        "aborts. Its warning of a non-monotonic table concerns a row past the end, and is "
        "harmless.\n\n"
        f"eosType 1 has n_S = 0 and mu_Q = 0. {surfaces.past_the_edge(domain)} Past "
        f"e = {last_energy:g} GeV/fm^3, near T = {last_t_gev:.2f} GeV, or n_B = {last_baryons:g} "
        "fm^-3, vHLLE switches without a warning to a formula of its own. zetaSparam 0 gives no "
        "bulk viscosity with this type."
    )


VHLLE = Format(write=_write, read_back=_read, limit=LIMIT, instructions=_explain)
