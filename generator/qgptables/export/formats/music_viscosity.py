"""MUSIC's tables of shear and bulk viscosity against temperature."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError, require_choice
from qgptables.export import transport_keys
from qgptables.export.format import Format, save_binary
from qgptables.export.reading import Reading
from qgptables.export.source import Source
from qgptables.pipeline.recipe import default_section
from qgptables.quasiparticles.physics.ensemble import Ensemble, is_physical
from qgptables.quasiparticles.product import calibrated
from qgptables.quasiparticles.product.results import ensemble_from
from qgptables.quasiparticles.product.settings import (
    SECTION,
    QuasiparticleSettings,
    settings_of,
)

_FILES = {"eta_over_s": "EOS/shear_1DGen.bin", "zeta_over_s": "EOS/bulk_1DGen.bin"}
_ROWS = 100
_HOTTEST_GEV = 0.5  # for a setup that is fitted to no data with an earlier end
_HADRONIC_WIDTHS = 2.5  # so far below Tc, zeta has fallen to 0.2%
_LIMIT = 0.02  # MUSIC's rows are 4 MeV apart, and some members' zeta bends sharply near Tc
_MOST_SHEAR = 0.5  # MUSIC's cap


@dataclass(frozen=True)
class _Viscosities:
    """Those of one fit of one setup."""

    settings: QuasiparticleSettings
    setup: str
    ensemble: Ensemble
    place: int

    @classmethod
    def of(cls, source: Source) -> Self:
        settings, setup = _setup(source)
        members = _members(source, settings, setup)
        if source.member > members.size:
            raise QgpTablesError(
                f"Setup {setup} has no member {source.member}: its members are 0 to {members.size}."
            )
        if source.member:
            return cls(settings, setup, members, place=source.member - 1)
        seeds = ensemble_from(settings, source.results, setup)
        return cls(settings, setup, seeds, place=seeds.best)

    @property
    def t_c_gev(self) -> float:
        return self.ensemble.domain.t_c_gev

    def rows_gev(self) -> Array:
        """Return MUSIC's temperatures. One is Tc, and the last is the end of the setup's data."""
        high_gev = min(self.ensemble.data_end_gev, self.ensemble.domain.highest_gev, _HOTTEST_GEV)
        hadronic = self.settings.hadronic
        below_gev = _HADRONIC_WIDTHS * hadronic.bulk_width_gev if hadronic else 0
        above_gev = high_gev - self.t_c_gev
        rows_below = math.ceil((_ROWS - 1) * below_gev / (below_gev + above_gev))
        step_gev = above_gev / (_ROWS - 1 - rows_below)
        return np.minimum(self.t_c_gev + step_gev * (np.arange(_ROWS) - rows_below), high_gev)

    def __call__(self, t_gev: Array) -> dict[str, Array]:
        """Return them by the keys of _FILES, continued below Tc."""
        held_gev = np.maximum(t_gev, self.t_c_gev)
        values = self.ensemble(held_gev)
        if not is_physical(values, held_gev, self.settings.physical)[self.place].all():
            raise QgpTablesError(
                f"This fit of setup {self.setup} is unphysical at some temperatures. "
                f"Use another member, or setup {self.settings.recommended}."
            )
        found = {name: values[name][self.place] for name in _FILES}
        if hadronic := self.settings.hadronic:
            found["zeta_over_s"] *= hadronic.bulk_share(t_gev, self.t_c_gev)
        return found


def _setup(source: Source) -> tuple[QuasiparticleSettings, str]:
    if not any(name.startswith(SECTION) for name in source.results):
        raise QgpTablesError(f"{source.holder} holds no viscosities. Build it without --only.")
    if source.release:
        settings = settings_of(source.release)
    else:
        settings = QuasiparticleSettings.model_validate(default_section(SECTION))
    setup = source.setup or settings.recommended
    require_choice("setup", setup, settings.names)
    return settings, setup


def _members(source: Source, settings: QuasiparticleSettings, setup: str) -> Ensemble:
    """The paper's setups have only their seeds."""
    if settings.is_calibrated(setup):
        return calibrated.ensemble_from(source.results, "member")
    return ensemble_from(settings, source.results, setup)


def _write(source: Source, folder: Path) -> None:
    viscosities = _Viscosities.of(source)
    t_gev = viscosities.rows_gev()
    for name, values in viscosities(t_gev).items():
        save_binary(folder / _FILES[name], np.column_stack([t_gev, values]), "<f8")


def _read(source: Source, folder: Path) -> Reading:
    """Errors are relative to each curve's peak, since zeta nearly vanishes at high T.

    Below Tc the rows are the continuation: there is no model to compare them with.
    """
    viscosities = _Viscosities.of(source)
    rows_gev = viscosities.rows_gev()
    between_gev = (rows_gev[:-1] + rows_gev[1:]) / 2
    between_gev = between_gev[between_gev > viscosities.t_c_gev]
    errors = {}
    for name, exact in viscosities(between_gev).items():
        t_gev, values = np.fromfile(folder / _FILES[name], "<f8").reshape(_ROWS, -1).T
        found = np.interp(between_gev, t_gev, values)
        errors[name] = float(np.abs(found - exact).max() / exact.max())
    return Reading(errors)


def _explain(source: Source) -> str:
    viscosities = _Viscosities.of(source)
    t_gev = viscosities.rows_gev()
    is_capped = viscosities(t_gev)["eta_over_s"] > _MOST_SHEAR
    capped = f", which these pass at {t_gev[is_capped][0]:.2f} GeV" if is_capped.any() else ""
    paragraphs = [
        "For MUSIC's branch main: T_dependent_Shear_to_S_ratio 23 and T_dependent_Bulk_to_S_ratio "
        "23, with Include_Shear_Visc_Yes_1_No_0 1 and Include_Bulk_Visc_Yes_1_No_0 1. MUSIC reads "
        "these files from EOS/ in its working directory, not under HYDROPROGRAMPATH. The branch "
        "public_stable ignores the tables without a word, and takes its constant eta/s.",
        f"They hold eta_over_s and zeta_over_s of the setup {viscosities.setup} in the table "
        f"`transport`, from Tc = {viscosities.t_c_gev:g} to {t_gev[-1]:g} GeV. Past their ends "
        f"MUSIC keeps the end values. It caps eta/s at {_MOST_SHEAR:g}{capped}. It always reads "
        "the bulk number as zeta T/(e + p), and with a mu_B mode on the shear number as "
        "eta T/(e + p). At zero density these are the ratios to s.",
        _below_the_crossover(viscosities.settings),
    ]
    if viscosities.settings.is_calibrated(viscosities.setup):
        members = "Member K goes with member K of the equation of state."
        return "\n\n".join([*paragraphs, members, transport_keys.for_music(source)])
    members = (
        "Member 0 is the best seed, and member K the K-th seed. The paper's setups are not "
        "converged, and their zeta is no result: further training moves it by factors of up to 4."
    )
    return "\n\n".join([*paragraphs, members])


def _below_the_crossover(settings: QuasiparticleSettings) -> str:
    if settings.hadronic is None:
        return (
            "This release has no continuation below Tc, so the hadronic phase gets the viscosities "
            "of Tc. That makes the bulk pressure at freeze-out too large, about -20% of p."
        )
    return (
        "The rows below Tc are not our model's. There eta/s keeps its value, and zeta/s falls as a "
        f"Gaussian of width {settings.hadronic.bulk_width_gev:g} GeV, the shape of MUSIC's bulk "
        "modes 7 to 10. The recipe key quasiparticles.hadronic.bulk_width_gev sets the width."
    )


MUSIC_VISCOSITY = Format(
    write=_write,
    read_back=_read,
    limit=_LIMIT,
    instructions=_explain,
    options=("setup",),
    member_count=lambda source: 1 + _members(source, *_setup(source)).size,
)
