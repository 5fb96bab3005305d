"""vHLLE's keys for its shear and bulk viscosity."""

from functools import partial

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from qgptables.core.arrays import Array
from qgptables.eos.api import Model
from qgptables.export.source import Source
from qgptables.export.transport_keys.fitting import (
    BULK,
    SHEAR,
    Samples,
    best_factor,
    block,
    fitted,
    misfit,
)

_MU_B_UNIT_GEV = 0.938
_BULK_EDGE_GEV = 0.16  # its bulk mode 0 drops to zero here
_BULK_EDGE_WIDTH_GEV = 0.001


def paragraphs(source: Source, model: Model) -> str:
    return fitted(source, partial(_paragraphs, model))


def _paragraphs(model: Model, samples: Samples) -> list[str]:
    t_c_gev = samples.plasma.t_c_gev
    shear = samples.values[SHEAR]

    def its_shear(keys: Array) -> Array:
        least, slope_per_gev, shift_gev, scale = keys
        mu_b = samples.mu_b_gev / _MU_B_UNIT_GEV
        above_gev = np.maximum(samples.t_gev - (t_c_gev + shift_gev * mu_b), 0)
        return (least + slope_per_gev * above_gev) * (1 + scale * mu_b)

    def misfits(keys: Array) -> Array:
        return (its_shear(keys) / shear - 1).ravel()

    shear_keys = least_squares(misfits, np.array([shear.min(), 0, 0, 0])).x
    least, slope_per_gev, shift_gev, scale = shear_keys

    t_gev, bulk = samples.t_gev[:, 0], samples.values[BULK][:, 0]
    softness = 1 / 3 - model(np.outer(t_gev, [1, 0, 0, 0])).cs2
    size = best_factor(softness, bulk)
    its_bulk = size * softness * expit((t_gev - _BULK_EDGE_GEV) / _BULK_EDGE_WIDTH_GEV)
    constant = best_factor(1, samples.values[BULK])
    keys = block(
        "etaSparam 3",
        f"T0 {t_c_gev:g}",
        f"etaSMin {least:.4f}",
        "al 0",
        f"ah {slope_per_gev:.4f}",
        f"etaSShiftMuB {shift_gev:.4f}",
        f"etaSScaleMuB {scale:.4f}",
        "zetaSparam 0",
        f"zetaS {size:.4f}",
    )
    return [
        keys,
        f"They miss eta T/(e + p) by {misfit(its_shear(shear_keys), shear)}. The bulk keys are for "
        f"eosType 0, and so for zero density. They miss zeta/s by {misfit(its_bulk, bulk)}: "
        f"vHLLE's formula drops to zero below {_BULK_EDGE_GEV:g} GeV.",
        "With eosType 1 that mode gives no bulk viscosity. Take a constant there, by zetaSparam 4 "
        f"with zetaS {constant:.4f} and both zetaSSigmaMinus and zetaSSigmaPlus 0. It misses "
        f"zeta T/(e + p) by {misfit(constant, samples.values[BULK])}. Other widths would make that "
        "mode rise away from its peak, at 3ae575a1.",
        "vHLLE's relaxation times grow with the viscosities, so they are causal for any keys, up "
        "to cs2 = 0.56. The hybrid's tag has no etaSparam 3, and vHLLE has no diffusion.",
    ]
