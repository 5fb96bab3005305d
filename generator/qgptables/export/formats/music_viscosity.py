"""MUSIC's tables of shear and bulk viscosity against temperature."""

import math
from pathlib import Path

import numpy as np

from qgptables.core.arrays import Array
from qgptables.export.format import Format, save_binary
from qgptables.export.reading import Reading
from qgptables.export.source import Source
from qgptables.export.transport_keys import music as transport_keys
from qgptables.quasiparticles.api import Viscosities

_FILES = {"eta_over_s": "EOS/shear_1DGen.bin", "zeta_over_s": "EOS/bulk_1DGen.bin"}
_ROWS = 100
_HOTTEST_GEV = 0.5  # for a setup that is fitted to no data with an earlier end
_HADRONIC_WIDTHS = 2.5  # so far below Tc, zeta has fallen to 0.2%
_LIMIT = 0.02  # MUSIC's rows are 4 MeV apart, and some members' zeta bends sharply near Tc
_MOST_SHEAR = 0.5  # MUSIC's cap


def _viscosities(source: Source) -> Viscosities:
    return Viscosities(
        source.release, source.results, source.setup, source.member, source.transport_variation
    )


def _rows_gev(viscosities: Viscosities) -> Array:
    """Return MUSIC's temperatures. One is Tc, and the last is the end of the setup's data."""
    t_c_gev = viscosities.t_c_gev
    high_gev = min(viscosities.highest_gev, _HOTTEST_GEV)
    below_gev = _HADRONIC_WIDTHS * viscosities.hadronic.bulk_width_gev
    above_gev = high_gev - t_c_gev
    rows_below = math.ceil((_ROWS - 1) * below_gev / (below_gev + above_gev))
    step_gev = above_gev / (_ROWS - 1 - rows_below)
    return np.minimum(t_c_gev + step_gev * (np.arange(_ROWS) - rows_below), high_gev)


def _write(source: Source, folder: Path) -> None:
    viscosities = _viscosities(source)
    t_gev = _rows_gev(viscosities)
    for name, values in viscosities(t_gev).items():
        save_binary(folder / _FILES[name], np.column_stack([t_gev, values]), "<f8")


def _read(source: Source, folder: Path) -> Reading:
    """Errors are relative to each curve's peak, since zeta nearly vanishes at high T."""
    viscosities = _viscosities(source)
    rows_gev = _rows_gev(viscosities)
    between_gev = (rows_gev[:-1] + rows_gev[1:]) / 2
    # Below Tc the rows are the continuation: there is no model to compare them with.
    between_gev = between_gev[between_gev > viscosities.t_c_gev]
    errors = {}
    for name, exact in viscosities(between_gev).items():
        t_gev, values = np.fromfile(folder / _FILES[name], "<f8").reshape(_ROWS, -1).T
        found = np.interp(between_gev, t_gev, values)
        errors[name] = float(np.abs(found - exact).max() / exact.max())
    return Reading(errors)


def _explain(source: Source) -> str:
    viscosities = _viscosities(source)
    t_gev = _rows_gev(viscosities)
    is_capped = viscosities(t_gev)["eta_over_s"] > _MOST_SHEAR
    capped = f", which these pass at {t_gev[is_capped][0]:.2f} GeV" if is_capped.any() else ""
    paragraphs = [
        "For MUSIC's branch main: T_dependent_Shear_to_S_ratio 23 and T_dependent_Bulk_to_S_ratio "
        "23, with Include_Shear_Visc_Yes_1_No_0 1 and Include_Bulk_Visc_Yes_1_No_0 1. MUSIC reads "
        "these files from EOS/ in its working directory, not under HYDROPROGRAMPATH. The branch "
        "public_stable ignores the tables without a word, and takes its constant eta/s.",
        f"They hold eta_over_s and zeta_over_s of the setup {viscosities.fits.setup} in the table "
        f"`transport`, from Tc = {viscosities.t_c_gev:g} to {t_gev[-1]:g} GeV. Past their ends "
        f"MUSIC keeps the end values. It caps eta/s at {_MOST_SHEAR:g}{capped}. It always reads "
        "the bulk number as zeta T/(e + p), and with a mu_B mode on the shear number as "
        "eta T/(e + p). At zero density these are the ratios to s.",
        _below_the_crossover(viscosities.hadronic.bulk_width_gev),
    ]
    if viscosities.fits.is_series:
        members = "Member K goes with member K of the equation of state."
        return "\n\n".join(
            [*paragraphs, members, transport_keys.paragraphs(source, viscosities.fits)]
        )
    members = (
        "Member 0 is the best seed, and member K the K-th seed. The paper's setups are not "
        "converged, and their zeta is no result: further training moves it by factors of up to 4."
    )
    return "\n\n".join([*paragraphs, members])


def _below_the_crossover(width_gev: float) -> str:
    if not width_gev:
        return (
            "This release has no continuation below Tc, so the hadronic phase gets the viscosities "
            "of Tc. That makes the bulk pressure at freeze-out too large, about -20% of p."
        )
    return (
        "The rows below Tc are not our model's, but its continuation. There eta/s levels off, and "
        f"zeta/s falls as a Gaussian of width {width_gev:g} GeV. The recipe key "
        "quasiparticles.hadronic.bulk_width_gev sets the width."
    )


MUSIC_VISCOSITY = Format(
    write=_write,
    read_back=_read,
    limit=_LIMIT,
    instructions=_explain,
    options=("setup", "transport_variation"),
    member_count=lambda source: 1 + _viscosities(source).fits.members.size,
)
