"""MUSIC's keys for finite density, and for its relaxation times, on the branch main."""

import numpy as np
from scipy.optimize import least_squares

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.units import from_fm
from qgptables.export.source import Source
from qgptables.export.transport_keys.fitting import (
    BULK,
    MU_B_GEV,
    SHEAR,
    Samples,
    block,
    fitted,
    kinetic_diffusion,
    misfit,
)
from qgptables.quasiparticles.api import Fits

_KNOTS_GEV = (0, 0.2, 0.4)  # its factors are linear in mu_B between these
# The bulk keys are fitted from so many of our own widths below the crossover, for their cold side.
_BULK_WIDTHS = 1.5
_LOW_ENERGIES_GEV = 0.22
_SHEAR_TIME_FACTOR = 5.0  # its default, in tau = factor eta/(e + p)
_LONGEST_TIME_FM = 10.0
# Its bulk time is factor zeta/((1/3 - cs2)^2 (e + p)). Its default factor is causal only from
# cs2 = 0.13, and the matched models' dense hadron gas has less.
_LEAST_CS2 = 0.08
_SHEAR_SHARE = 4 / 3 / _SHEAR_TIME_FACTOR  # of the squared speed of the fastest signal
_BULK_TIME_FACTOR = (1 / 3 - _LEAST_CS2) ** 2 / (1 - _LEAST_CS2 - _SHEAR_SHARE)


def paragraphs(source: Source, fits: Fits) -> str:
    return fitted(source, _paragraphs, fits)


def _paragraphs(samples: Samples) -> list[str]:
    _require_causal(samples)
    growth = samples.values[SHEAR] / _at_zero_density(samples, SHEAR)
    factors = np.interp(_KNOTS_GEV, MU_B_GEV, np.exp(np.log(growth).mean(axis=0)))
    factors /= factors[0]
    its_growth = np.interp(samples.mu_b_gev, _KNOTS_GEV, factors)

    cold = Samples.of(samples.plasma, _BULK_WIDTHS * samples.plasma.hadronic.bulk_width_gev)
    bulk_keys = _fit_bulk(cold)
    *heights, peak_gev, curvature, cold_gev, hot_gev = bulk_keys
    coefficient, diffusion_misfit = kinetic_diffusion(samples)
    keys = block(
        "muB_dependent_Shear_to_S_ratio 7",
        f"shear_muBf0p2 {factors[1]:.4f}",
        f"shear_muBf0p4 {factors[2]:.4f}",
        "T_dependent_Bulk_to_S_ratio 10",
        f"bulk_viscosity_10_max {heights[0]:.5f}",
        f"bulk_viscosity_10_max_muB0p2 {heights[1]:.5f}",
        f"bulk_viscosity_10_max_muB0p4 {heights[2]:.5f}",
        f"bulk_viscosity_10_T_peak {peak_gev:.4f}",
        f"bulk_viscosity_10_T_peak_muBcurv {curvature:.4f}",
        f"bulk_viscosity_10_width_low {cold_gev:.4f}",
        f"bulk_viscosity_10_width_high {hot_gev:.4f}",
        f"kappa_coefficient {coefficient:.4f}",
        f"shear_relax_time_factor {_SHEAR_TIME_FACTOR:g}",
        "Bulk_relaxation_time_type 0",
        f"bulk_relax_time_factor {_BULK_TIME_FACTOR:.4f}",
    )
    return [
        keys,
        "The last three are for every run. They keep MUSIC's own relaxation times causal wherever "
        f"cs2 is above {_LEAST_CS2:g}, which its default factor for the bulk does not. The others "
        "are for runs with net baryons.",
        _bulk_choice(bulk_keys, samples, cold),
        f"The shear table with these factors misses eta T/(e + p) by {misfit(its_growth, growth)}. "
        "The baryon diffusion, which needs turn_on_baryon_diffusion 1, misses kappa_bb by "
        f"{diffusion_misfit}: ours rises faster with T than MUSIC's formula. That formula is "
        "causal for any coefficient.",
    ]


def _at_zero_density(samples: Samples, name: str) -> Array:
    points = np.outer(samples.t_gev, [1, 0, 0, 0])
    return samples.plasma(points)[name].reshape(samples.t_gev.shape)


def _bulk(keys: Array, samples: Samples) -> Array:
    """Return mode 10: a Gaussian in T with two widths, whose height and place follow mu_B."""
    *heights, peak_gev, curvature, cold_gev, hot_gev = keys
    above_gev = samples.t_gev - (peak_gev + curvature * samples.mu_b_gev**2)
    width_gev = np.where(above_gev > 0, hot_gev, cold_gev)
    return np.interp(samples.mu_b_gev, _KNOTS_GEV, heights) * np.exp(
        -((above_gev / width_gev) ** 2)
    )


def _bulk_choice(keys: Array, above: Samples, cold: Samples) -> str:
    def misfits(samples: Samples, highest_gev: float) -> tuple[str, ...]:
        kept = samples.t_gev <= highest_gev
        theirs = (_bulk(keys, samples), _at_zero_density(samples, BULK))
        return tuple(misfit(each[kept], samples.values[BULK][kept]) for each in theirs)

    of_mode, of_table = misfits(above, np.inf)
    cold_of_mode, cold_of_table = misfits(cold, _LOW_ENERGIES_GEV)
    below_gev = above.t_gev[0, 0] - cold.t_gev[0, 0]
    return (
        f"Mode 10 misses zeta T/(e + p) by {of_mode}. The bulk table misses it by {of_table}, but "
        f"it does not follow the crossover down. From {below_gev:.2g} GeV below that to "
        f"{_LOW_ENERGIES_GEV:g} GeV, where collisions of low energy take place, mode 10 misses by "
        f"{cold_of_mode}, and the table by {cold_of_table}. So take mode 10 where mu_B passes "
        "0.2 GeV, and else keep T_dependent_Bulk_to_S_ratio 23."
    )


def _fit_bulk(samples: Samples) -> Array:
    plasma = samples.plasma
    cold_gev = plasma.hadronic.bulk_width_gev
    ours = samples.values[BULK]
    height = ours.max()

    def misfits(keys: Array) -> Array:
        """Weighted between absolute errors, which ignore the tails, and relative ones."""
        return ((_bulk(keys, samples) - ours) / np.sqrt(ours * height)).ravel()

    hot_gev = np.ptp(samples.t_gev) / 2
    start = np.array([height, height, height, plasma.t_c_gev, 0, cold_gev or hot_gev, hot_gev])
    return least_squares(misfits, start, x_scale="jac").x


def _require_causal(samples: Samples) -> None:
    """MUSIC cuts its relaxation times off, so a large zeta outruns light whatever the keys."""
    share = samples.values[BULK] / (samples.t_gev * from_fm(_LONGEST_TIME_FM))
    if share.max() > 1 - 1 / 3 - _SHEAR_SHARE:
        raise QgpTablesError(
            f"With zeta T/(e + p) up to {samples.values[BULK].max():.3g}, MUSIC is not causal, "
            f"since its relaxation times end at {_LONGEST_TIME_FM:g} fm. Take a smaller "
            "--transport-variation; each number is a unit normal."
        )
