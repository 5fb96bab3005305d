"""MUSIC's tables of shear and bulk viscosity against temperature."""

from pathlib import Path

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.export.format import Format, Source, save_binary
from qgptables.quasiparticles.product.defaults import RECOMMENDED, T_C_GEV, ensemble_from, physical
from qgptables.store.models import open_models

_FILES = {"eta_over_s": "EOS/shear_1DGen.bin", "zeta_over_s": "EOS/bulk_1DGen.bin"}
_ROWS = 100


def _viscosities(source: Source, fractions: Array) -> tuple[Array, dict[str, Array]]:
    """The range ends with the setup's data: beyond, the prior makes zeta rise, and MUSIC would keep that value."""
    setup, setups = source.setup or RECOMMENDED, source.table("transport")["setup"].values.tolist()
    if setup not in setups:
        raise QgpTablesError(f"There is no setup {setup!r}. Choose from {', '.join(setups)}.")
    ensemble = ensemble_from(open_models(source.release), setup)
    t_gev = T_C_GEV + fractions * (min(ensemble.data_end_gev, 0.5) - T_C_GEV)
    values = ensemble(t_gev)
    if source.member > len(values["g2"]):
        raise QgpTablesError(
            f"Setup {setup} has no member {source.member}: its members are 0 to {len(values['g2'])}."
        )
    seed = source.member - 1 if source.member else ensemble.best
    if not physical(values, t_gev)[seed].all():
        raise QgpTablesError(
            f"Setup {setup} is unphysical at some temperatures. Use setup {RECOMMENDED}."
        )
    return t_gev, {name: values[name][seed] for name in _FILES}


def _write(source: Source, folder: Path) -> None:
    t_gev, viscosities = _viscosities(source, np.linspace(0, 1, _ROWS))
    for name, values in viscosities.items():
        save_binary(folder / _FILES[name], np.column_stack([t_gev, values]), "<f8")


def _read(source: Source, folder: Path) -> dict[str, float]:
    """Errors are relative to each curve's peak, since the bulk viscosity nearly vanishes at high T."""
    between, viscosities = _viscosities(source, np.arange(0.5, _ROWS - 1) / (_ROWS - 1))
    errors = {}
    for name, exact in viscosities.items():
        t_gev, values = np.fromfile(folder / _FILES[name], "<f8").reshape(_ROWS, 2).T
        errors[name] = float(np.abs(np.interp(between, t_gev, values) - exact).max() / exact.max())
    return errors


MUSIC_VISCOSITY = Format(
    _write,
    _read,
    0.003,
    "For MUSIC's branch main: T_dependent_Shear_to_S_ratio 23 and T_dependent_Bulk_to_S_ratio 23, with "
    "Include_Shear_Visc_Yes_1_No_0 1 and Include_Bulk_Visc_Yes_1_No_0 1. "
    "MUSIC reads these files from EOS/ in its working directory, not under HYDROPROGRAMPATH. "
    "They hold eta_over_s and zeta_over_s of the table `transport`, from T = 0.158 GeV to the end of the data that "
    "the setup is fitted to, which is 0.4 GeV for A and B. MUSIC keeps the end values outside that range, so the "
    "hadronic phase gets the viscosities of Tc, and it caps eta/s at 0.5. With a mu_B-dependent mode on, it takes "
    "the number as eta T/(e + p). Member 0 is the best seed, and member K the K-th seed.",
    options=("setup",),
)
