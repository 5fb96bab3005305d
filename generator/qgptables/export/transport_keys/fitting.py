"""What the codes' keys are fitted to, and how their misfit is told."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

import numpy as np

from qgptables.core.arguments import checked_variation
from qgptables.core.arrays import Array, rms
from qgptables.core.errors import QgpTablesError
from qgptables.export.source import Source
from qgptables.quasiparticles.api import WITHOUT_STRANGENESS, Fits, Plasma, dense_fits_of

SHEAR = "eta_t_over_enthalpy"
BULK = "zeta_t_over_enthalpy"
MU_B_GEV = np.linspace(0, 0.4, num=5)
_HOTTEST_GEV = 0.35  # a collision spends little of its volume and time above
_TEMPERATURES = 40


class Samples(NamedTuple):
    """The model's values, all as (temperatures, mu_B)."""

    plasma: Plasma
    t_gev: Array
    mu_b_gev: Array
    values: Mapping[str, Array]

    @classmethod
    def of(cls, plasma: Plasma, below_gev: float = 0) -> Self:
        """They start this far below the crossover, and are even in 1/T, to favour cooler cells."""
        mu_gev = np.outer(MU_B_GEV, WITHOUT_STRANGENESS)
        coldest_gev = plasma.crossover_gev(mu_gev) - below_gev
        t_gev = 1 / np.linspace(1 / coldest_gev, 1 / _HOTTEST_GEV, _TEMPERATURES)
        all_mu_gev = np.tile(mu_gev, (_TEMPERATURES, 1))
        values = plasma(np.column_stack([t_gev.ravel(), all_mu_gev]))
        shaped = {name: each.reshape(t_gev.shape) for name, each in values.items()}
        return cls(plasma, t_gev, all_mu_gev[:, 0].reshape(t_gev.shape), shaped)


def fitted(
    source: Source, of_code: Callable[[Samples], list[str]], fits: Fits | None = None
) -> str:
    """Return a code's paragraphs on these fits, or else on those of `Transport`."""
    fits = fits or dense_fits_of(source.release, source.results)
    if fits is None:
        if source.transport_variation is not None:
            raise QgpTablesError(
                f"{source.release} has no transport to vary. Leave the option out."
            )
        return f"{source.release} has no transport at finite density, so no keys are given for it."
    if source.member > fits.members.size:
        return (
            f"The setup {fits.setup} has no member {source.member}, so no transport keys are given."
        )
    samples = Samples.of(fits.plasma(source.member, source.transport_variation))
    span = f"{_HOTTEST_GEV:g} GeV and mu_B up to {MU_B_GEV[-1]:g} GeV"
    if np.isnan(samples.values[BULK]).any():
        return f"The setup {fits.setup} does not hold up to {span}, so no transport keys are given."
    opening = (
        f"These keys are fitted to {described(source, fits)}, in matter without net "
        f"strangeness, for T from the crossover ({samples.t_gev[0, 0]:g} GeV at mu_B = 0) to "
        f"{span}. Each misfit is over all of that range."
    )
    return "\n\n".join([opening, *of_code(samples)])


def described(source: Source, fits: Fits) -> str:
    normals = checked_variation(source.transport_variation, source.member)
    varied = f" with the transport variation {list(normals)}" if normals else ""
    return f"the setup {fits.setup}{varied}"


def kinetic_diffusion(samples: Samples) -> tuple[float, str]:
    """Fit C in kappa_BB = (C/T) n_B (coth(mu_B/T)/3 - n_B T/(e + p)), and tell the misfit.

    Its relaxation time is C/T, so the speed of its signals does not depend on C.
    """
    dense = samples.mu_b_gev > 0
    alpha = (samples.mu_b_gev / samples.t_gev)[dense]
    baryons = samples.values["baryon_density_over_t3"][dense]
    enthalpy = samples.values["entropy_over_t3"][dense] + alpha * baryons
    shape = baryons * (1 / (3 * np.tanh(alpha)) - baryons / enthalpy)
    ours = samples.values["kappa_bb"][dense]
    coefficient = best_factor(shape, ours)
    return coefficient, misfit(coefficient * shape, ours)


def best_factor(shape: Array | float, ours: Array) -> float:
    """Return the factor that takes a code's formula closest to our values."""
    return float(np.exp(np.log(ours / shape).mean()))


def misfit(its: Array | float, ours: Array) -> str:
    logs = np.log(its / ours)
    return (
        f"a factor of {np.exp(rms(logs)):.2f} (rms), and {np.exp(np.abs(logs).max()):.2f} at worst"
    )


def block(*lines: str) -> str:
    return "\n".join(f"  {line}" for line in lines)
