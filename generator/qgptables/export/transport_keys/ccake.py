"""CCAKE's keys for constant viscosities, and for a diffusion matrix that is causal in that code."""

from functools import partial

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import from_per_fm3
from qgptables.eos.api import Chosen, Model, grid_points
from qgptables.export.source import Source
from qgptables.export.transport_keys.fitting import (
    BULK,
    SHEAR,
    Samples,
    best_factor,
    block,
    fitted,
    kinetic_diffusion,
    misfit,
)
from qgptables.quasiparticles.api import charge_matrix, diffusion_front

_ORDER = [0, 2, 1]  # B, S, Q
_TIME_TIMES_T = 0.2  # of its diffusion, which no key changes in this mode
_LOWEST_SWITCH_GEV_FM3 = 0.25  # a little below its usual freeze-out, at T = 0.15 GeV
_FASTEST = 0.9  # the squared speed that is allowed, which leaves room for states between ours
# Where the speed is looked at. Hotter matter has larger susceptibilities, and so slower signals.
_T_GEV = np.arange(0.07, 0.2, 0.001)
_MU_GEV = (np.linspace(0, 0.8, 9), np.linspace(-0.1, 0.1, 3), np.linspace(-0.25, 0.25, 11))


def paragraphs(source: Source, chosen: Chosen) -> str:
    switch = min(chosen.switch_gev_fm3 or np.inf, _LOWEST_SWITCH_GEV_FM3)
    return fitted(source, partial(_paragraphs, chosen.model, switch))


def _paragraphs(model: Model, switch_gev_fm3: float, samples: Samples) -> list[str]:
    values = samples.values
    shear = best_factor(1, values[SHEAR])
    bulk = best_factor(1, values[BULK])
    # A weighted mean of positive matrices is positive. These weights favour no temperature.
    mean = np.average(charge_matrix(values), axis=(0, 1), weights=1 / values["kappa_qq"])
    excess = max(_fastest(mean, model, switch_gev_fm3) / _FASTEST, 1)
    matrix = (mean / excess)[np.ix_(_ORDER, _ORDER)]
    coefficient, baryon_misfit = kinetic_diffusion(samples)
    rows = ", ".join("[" + ", ".join(f"{each:.6f}" for each in row) + "]" for row in matrix)
    keys = block(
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
        f"CCAKE takes only constants. They miss eta T/(e + p) by {misfit(shear, values[SHEAR])}, "
        f"and zeta T/(e + p) by {misfit(bulk, values[BULK])}. Its default relaxation times keep "
        "both causal. Its bulk mode cs2_dependent would fit better, but turns negative or NaN in "
        "cells with cs2 > 1/3.",
        f"The matrix is in CCAKE's order B, S, Q, and is ours divided by {excess:.1f}. CCAKE fixes "
        f"the currents' relaxation time at {_TIME_TIMES_T:g}/T, far below ours. A larger matrix "
        f"would send signals faster than light above e = {switch_gev_fm3:g} GeV/fm^3, and no "
        "constant one is causal in all colder cells. So CCAKE has much less diffusion than our "
        f"model, and misses kappa_bb by {misfit(matrix[0, 0], values['kappa_bb'])}.",
        "A run with baryons alone, in which strange_charge_enabled and electric_charge_enabled are "
        "false, can take the mode kappaB_coth, with relaxation_mode cb_over_T and C_B "
        f"{coefficient:.4f}. That is causal too, and misses kappa_bb by {baryon_misfit}.",
    ]


def _fastest(kappa: Array, model: Model, switch_gev_fm3: float) -> float:
    """Return the largest squared speed of diffusion in the model's states above the switch."""
    points = grid_points(_T_GEV, *_MU_GEV).reshape(-1, 4)
    states = model.unchecked(points[model.domain.contains(points)])
    is_fluid = states.is_physical & (states.densities[:, 0] >= from_per_fm3(switch_gev_fm3))
    return float(diffusion_front(kappa, _TIME_TIMES_T, states.hessian[is_fluid, 1:, 1:]).max())
