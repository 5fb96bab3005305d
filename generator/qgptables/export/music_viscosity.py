"""MUSIC's tables of shear and bulk viscosity against temperature."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.export.format import LIMIT, Format, save_binary
from qgptables.export.reading import Reading
from qgptables.export.source import Source
from qgptables.pipeline.recipe import default_section
from qgptables.quasiparticles.physics.ensemble import Ensemble, is_physical
from qgptables.quasiparticles.product.results import ensemble_from, setup_stage
from qgptables.quasiparticles.product.settings import (
    PLAIN,
    SECTION,
    QuasiparticleSettings,
    settings_of,
)

_FILES = {"eta_over_s": "EOS/shear_1DGen.bin", "zeta_over_s": "EOS/bulk_1DGen.bin"}
_ROWS = 100
_ROW_FRACTIONS = np.linspace(0, 1, _ROWS)
_HOTTEST_GEV = 0.5  # for a setup that is fitted to no data with an earlier end


class _Curves(NamedTuple):
    setup: str
    t_gev: Array
    viscosities: dict[str, Array]  # by the keys of _FILES


def _setup(source: Source) -> tuple[QuasiparticleSettings, str, Ensemble]:
    if source.release:
        settings = settings_of(source.release)
    else:
        settings = QuasiparticleSettings.model_validate(default_section(SECTION))
    trained = [name for name in settings.setups if setup_stage(name) in source.results]
    if not trained:
        raise QgpTablesError(f"{source.holder} holds no viscosities. Build it without --only.")
    setups = [*trained, PLAIN]
    setup = source.setup or settings.recommended
    if setup not in setups:
        raise QgpTablesError(f"There is no setup {setup!r}. Choose from {', '.join(setups)}.")
    return settings, setup, ensemble_from(settings, source.results, setup)


def _member_count(source: Source) -> int:
    *_, ensemble = _setup(source)
    return 1 + len(ensemble(np.array([ensemble.domain.t_c_gev]))["eta_over_s"])


def _curves(source: Source, fractions: Array) -> _Curves:
    """Return the viscosities at these fractions of the way from Tc to the end of the setup's data.

    Beyond that end the prior makes zeta rise, and MUSIC would keep the last value.
    """
    settings, setup, ensemble = _setup(source)
    low_gev = ensemble.domain.t_c_gev
    high_gev = min(ensemble.data_end_gev, ensemble.domain.highest_gev, _HOTTEST_GEV)
    t_gev = np.minimum(low_gev + fractions * (high_gev - low_gev), high_gev)
    values = ensemble(t_gev)

    seeds = len(values["eta_over_s"])
    if source.member > seeds:
        raise QgpTablesError(
            f"Setup {setup} has no member {source.member}: its members are 0 to {seeds}."
        )
    seed = source.member - 1 if source.member else ensemble.best
    if not is_physical(values, t_gev, settings.physical)[seed].all():
        raise QgpTablesError(
            f"Setup {setup} is unphysical at some temperatures. Use setup {settings.recommended}."
        )
    return _Curves(setup, t_gev, {name: values[name][seed] for name in _FILES})


def _write(source: Source, folder: Path) -> None:
    curves = _curves(source, _ROW_FRACTIONS)
    for name, values in curves.viscosities.items():
        save_binary(folder / _FILES[name], np.column_stack([curves.t_gev, values]), "<f8")


def _read(source: Source, folder: Path) -> Reading:
    """Errors are relative to each curve's peak, since zeta nearly vanishes at high T."""
    between_rows = _curves(source, (_ROW_FRACTIONS[:-1] + _ROW_FRACTIONS[1:]) / 2)
    errors = {}
    for name, exact in between_rows.viscosities.items():
        t_gev, values = np.fromfile(folder / _FILES[name], "<f8").reshape(_ROWS, -1).T
        found = np.interp(between_rows.t_gev, t_gev, values)
        errors[name] = float(np.abs(found - exact).max() / exact.max())
    return Reading(errors)


def _explain(source: Source) -> str:
    setup, (low_gev, high_gev), _ = _curves(source, np.array([0.0, 1.0]))
    return (
        "For MUSIC's branch main: T_dependent_Shear_to_S_ratio 23 and T_dependent_Bulk_to_S_ratio "
        "23, with Include_Shear_Visc_Yes_1_No_0 1 and Include_Bulk_Visc_Yes_1_No_0 1. MUSIC reads "
        "these files from EOS/ in its working directory, not under HYDROPROGRAMPATH. They hold "
        f"eta_over_s and zeta_over_s of the table `transport`, from T = {low_gev:g} GeV to the end "
        f"of the data that the setup is fitted to, which is {high_gev:g} GeV for {setup}. MUSIC "
        "keeps the end values outside that range, so the hadronic phase gets the viscosities of "
        "Tc, and it caps eta/s at 0.5. With a mu_B-dependent mode on, it takes the number as "
        "eta T/(e + p). Member 0 is the best seed, and member K the K-th seed."
    )


MUSIC_VISCOSITY = Format(
    write=_write,
    read_back=_read,
    limit=LIMIT,
    instructions=_explain,
    options=("setup",),
    member_count=_member_count,
)
