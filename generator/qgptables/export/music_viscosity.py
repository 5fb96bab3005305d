"""MUSIC's tables of shear and bulk viscosity against temperature."""

from pathlib import Path

import numpy as np

from qgptables.constants import Array
from qgptables.errors import QgpTablesError
from qgptables.export.format import Format, Source, save_binary
from qgptables.quasiparticles.dqpm import T_C_GEV
from qgptables.quasiparticles.ensemble import physical
from qgptables.quasiparticles.settings import RECOMMENDED
from qgptables.quasiparticles.stages import ensemble_from
from qgptables.release.reading import open_models

_FILES = {"eta_over_s": "EOS/shear_1DGen.bin", "zeta_over_s": "EOS/bulk_1DGen.bin"}
_T_GEV = np.linspace(T_C_GEV, 0.5, 100)


def _viscosities(source: Source, t_gev: Array) -> dict[str, Array]:
    setup, setups = source.setup or RECOMMENDED, source.table("transport")["setup"].values.tolist()
    if setup not in setups:
        raise QgpTablesError(f"There is no setup {setup!r}. Choose from {', '.join(setups)}.")
    ensemble = ensemble_from(open_models(source.release), setup)
    values = ensemble(t_gev)
    if source.member > len(values["g2"]):
        raise QgpTablesError(f"Setup {setup} has no member {source.member}: its members are 0 to {len(values['g2'])}.")
    seed = source.member - 1 if source.member else ensemble.best
    if not physical(values, t_gev)[seed].all():
        raise QgpTablesError(f"Setup {setup} is unphysical at some temperatures. Use setup {RECOMMENDED}.")
    return {name: values[name][seed] for name in _FILES}


def _write(source: Source, folder: Path) -> None:
    for name, values in _viscosities(source, _T_GEV).items():
        save_binary(folder / _FILES[name], np.column_stack([_T_GEV, values]), "<f8")


def _read(source: Source, folder: Path) -> dict[str, float]:
    """Errors are relative to each curve's peak, since the bulk viscosity nearly vanishes at high T."""
    between = (_T_GEV[1:] + _T_GEV[:-1]) / 2
    errors = {}
    for name, exact in _viscosities(source, between).items():
        t_gev, values = np.fromfile(folder / _FILES[name], "<f8").reshape(len(_T_GEV), 2).T
        errors[name] = float(np.abs(np.interp(between, t_gev, values) - exact).max() / exact.max())
    return errors


MUSIC_VISCOSITY = Format(
    _write,
    _read,
    0.003,
    "For MUSIC's branch main: T_dependent_Shear_to_S_ratio 23 and T_dependent_Bulk_to_S_ratio 23, with "
    "Include_Shear_Visc_Yes_1_No_0 1 and Include_Bulk_Visc_Yes_1_No_0 1. "
    "MUSIC reads these "
    "files from EOS/ in its working directory, not under HYDROPROGRAMPATH. They hold eta_over_s and zeta_over_s of "
    "the table `transport`, from T = 0.158 to 0.5 GeV. MUSIC keeps the end values outside that range, so the "
    "hadronic phase gets the viscosities of Tc, and it caps eta/s at 0.5. With a mu_B-dependent mode on, it takes "
    "the number as eta T/(e + p). Member 0 is the best seed, and member K the K-th seed.",
    options=("setup",),
)
