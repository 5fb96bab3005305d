"""The input keys with which each hydro code's own formulas come closest to our transport.

Each function returns paragraphs for an export's text file. An indented one is for pasting.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from qgptables.core.arrays import Array, rms
from qgptables.core.errors import OutOfRangeError
from qgptables.eos.api import Model
from qgptables.export.source import Source
from qgptables.quasiparticles.api import calibrated

_HOTTEST_GEV = 0.35  # a collision spends little of its volume and time above
_TEMPERATURES = 20
_MU_B_GEV = np.linspace(0, 0.4, num=5)
_SHEAR = "eta_t_over_enthalpy"

_MUSIC_KNOTS_GEV = (0, 0.2, 0.4)
_VHLLE_MU_B_UNIT_GEV = 0.938
_VHLLE_BULK_FROM_GEV = 0.165  # its formula drops to zero at 0.16 GeV
_CCAKE_ORDER = "bsq"


class _Samples(NamedTuple):
    """The model's values, all as (temperatures, mu_B)."""

    t_gev: Array
    mu_b_gev: Array
    values: Mapping[str, Array]


def for_music(source: Source) -> str:
    return _paragraphs(source, _music)


def for_vhlle(source: Source, model: Model) -> str:
    return _paragraphs(source, lambda samples: _vhlle(samples, model))


def for_ccake(source: Source) -> str:
    return _paragraphs(source, _ccake)


def _paragraphs(source: Source, of_code: Callable[[_Samples], list[str]]) -> str:
    if calibrated.STAGE not in source.results:
        return f"{source.release} lacks the setup calibrated, so no transport keys are given."
    if source.member > calibrated.member_count(source.results):
        return (
            f"The setup calibrated has no member {source.member}, so no transport keys are given."
        )
    plasma = calibrated.plasma_from(source.results, source.member)
    t_c_gev = float(plasma.lines.crossover_gev(np.zeros(())))
    axis_gev = np.linspace(t_c_gev, _HOTTEST_GEV, _TEMPERATURES)
    t_gev, mu_b_gev = np.meshgrid(axis_gev, _MU_B_GEV, indexing="ij")
    try:
        values = plasma(t_gev.ravel(), mu_b_gev.ravel())
    except OutOfRangeError:
        return (
            f"The setup calibrated does not hold up to T = {_HOTTEST_GEV:g} GeV and mu_B = "
            f"{_MU_B_GEV[-1]:g} GeV, so no transport keys are given."
        )
    samples = _Samples(t_gev, mu_b_gev, {k: x.reshape(t_gev.shape) for k, x in values.items()})
    opening = (
        f"These keys are fitted to the setup calibrated, for T from {t_c_gev:g} to "
        f"{_HOTTEST_GEV:g} GeV and mu_B up to {_MU_B_GEV[-1]:g} GeV:"
    )
    return "\n\n".join([opening, *of_code(samples)])


def _music(samples: _Samples) -> list[str]:
    growth = samples.values[_SHEAR] / samples.values[_SHEAR][:, :1]
    factors = np.interp(_MUSIC_KNOTS_GEV, _MU_B_GEV, np.exp(np.log(growth).mean(axis=0)))
    its_growth = np.interp(samples.mu_b_gev, _MUSIC_KNOTS_GEV, factors)

    dense = samples.mu_b_gev > 0
    alpha = (samples.mu_b_gev / samples.t_gev)[dense]
    baryons = samples.values["baryon_density_over_t3"][dense]
    enthalpy = samples.values["entropy_over_t3"][dense] + alpha * baryons
    shape = baryons * (1 / (3 * np.tanh(alpha)) - baryons / enthalpy)
    coefficient, misfit = _scaled(shape, samples.values["kappa_bb"][dense])
    keys = _block(
        "muB_dependent_Shear_to_S_ratio 7",
        f"shear_muBf0p2 {factors[1]:.4f}",
        f"shear_muBf0p4 {factors[2]:.4f}",
        f"kappa_coefficient {coefficient:.4f}",
    )
    return [
        keys,
        f"The mu_B factors miss eta T/(e + p) by {_misfit(its_growth, growth)}. The baryon "
        f"diffusion, which needs turn_on_baryon_diffusion 1, misses kappa_bb by {misfit}: ours "
        "rises faster with T than MUSIC's formula. MUSIC's bulk table takes no mu_B factor.",
    ]


def _vhlle(samples: _Samples, model: Model) -> list[str]:
    t_c_gev = samples.t_gev.min()
    shear = samples.values[_SHEAR]

    def its_shear(keys: Array) -> Array:
        least, slope_per_gev, by_mu_b = keys
        line = least + slope_per_gev * (samples.t_gev - t_c_gev)
        return line * (1 + by_mu_b * samples.mu_b_gev / _VHLLE_MU_B_UNIT_GEV)

    def misfits(keys: Array) -> Array:
        return (its_shear(keys) / shear - 1).ravel()

    fit = least_squares(misfits, np.array([shear.min(), 0, 0]))
    least, slope_per_gev, by_mu_b = fit.x

    has_bulk = (samples.mu_b_gev == 0) & (samples.t_gev >= _VHLLE_BULK_FROM_GEV)
    points = np.outer(samples.t_gev[has_bulk], [1, 0, 0, 0])
    bulk, misfit = _scaled(1 / 3 - model(points).cs2, samples.values["zeta_over_s"][has_bulk])
    keys = _block(
        "etaSparam 3",
        f"T0 {t_c_gev:g}",
        f"etaSMin {least:.4f}",
        "al 0",
        f"ah {slope_per_gev:.4f}",
        "etaSShiftMuB 0",
        f"etaSScaleMuB {by_mu_b:.4f}",
        "zetaSparam 0",
        f"zetaS {bulk:.4f}",
    )
    return [
        keys,
        f"They miss eta T/(e + p) by {_misfit(its_shear(fit.x), shear)}, and zeta/s at zero "
        f"density by {misfit}. This bulk mode needs eosType 0, and gives no bulk viscosity with "
        "type 1. The other mode with free keys, zetaSparam 4, cannot fall away from its peak at "
        "3ae575a1. The hybrid's tag has no etaSparam 3, and vHLLE has no diffusion.",
    ]


def _ccake(samples: _Samples) -> list[str]:
    values = samples.values
    shear, shear_misfit = _scaled(1.0, values[_SHEAR])
    bulk, bulk_misfit = _scaled(1.0, values["zeta_t_over_enthalpy"])

    def kappa(a: str, b: str) -> Array:
        return values["kappa_" + "".join(sorted(a + b))]

    # A weighted mean of positive matrices is positive. These weights favour no temperature.
    weights = 1 / values["kappa_qq"]
    matrix = [
        [np.average(kappa(a, b), weights=weights) for b in _CCAKE_ORDER] for a in _CCAKE_ORDER
    ]
    baryon_misfit = _misfit(float(matrix[0][0]), values["kappa_bb"])
    rows = ", ".join("[" + ", ".join(f"{each:.5f}" for each in row) + "]" for row in matrix)
    keys = _block(
        "hydro:",
        "  viscous_parameters:",
        f"    shear: {{mode: constant, constant_eta_over_s: {shear:.4f}}}",
        f"    bulk: {{mode: constant, constant_zeta_over_s: {bulk:.4f}}}",
        "    diffusion:",
        "      mode: constant_over_T2",
        f"      constant_kappa_over_T2: [{rows}]",
    )
    return [
        keys,
        f"CCAKE takes only constants. They miss eta T/(e + p) by {shear_misfit}, zeta T/(e + p) by "
        f"{bulk_misfit}, and kappa_bb by {baryon_misfit}. The matrix is in CCAKE's order B, S, Q. "
        "Its bulk mode cs2_dependent would fit better, but turns negative or NaN in cells with "
        "cs2 > 1/3.",
    ]


def _scaled(shape: Array | float, ours: Array) -> tuple[float, str]:
    """Return the factor that takes a code's formula closest to our values, and the misfit."""
    factor = float(np.exp(np.log(ours / shape).mean()))
    return factor, _misfit(factor * shape, ours)


def _misfit(its: Array | float, ours: Array) -> str:
    logs = np.log(its / ours)
    return (
        f"a factor of {np.exp(rms(logs)):.2f} (rms), and {np.exp(np.abs(logs).max()):.2f} at worst"
    )


def _block(*lines: str) -> str:
    return "\n".join(f"  {line}" for line in lines)
