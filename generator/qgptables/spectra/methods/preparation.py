"""What is done to a correlator before a fit: its times are folded and cut, its noise whitened."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods.correlator import MIN_TIMES, Correlator, correlation_matrix
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.sample_count import sample_count

# Times are printed with few digits, so they are compared with these tolerances.
_PERIOD_ROUNDING = 1e-6
_CUT_ROUNDING = 1e-9
_SAME_TIME_IN_STEPS = 0.05

_FALSE_ALARM = 1e-7  # the chance that two honest mirror images are refused as unequal
_SAMPLES_IF_UNKNOWN = 10**6  # so many that Student's t is a Gaussian
_LEAST_VARIANCE_SHARE = 1e-6  # for the difference of two images that are fully correlated

# Each combination of the times that a fit leaves over is weighed by a noisy covariance.
_FITTED_COMBINATIONS = 4
_NOTABLE_SCALE = 1.05  # of chi-squared
_EIGENVALUE_ROUNDING = 1e-12
_ABOVE_NEGATIVE = 10  # a negative eigenvalue shows how large the matrix's rounding is


class Whitening(NamedTuple):
    matrix: Array  # matrix @ noise is standard normal
    notes: tuple[str, ...]  # says so if the covariance had to be mended
    spare_samples: int  # the samples, less the eigenvalues that they had to give
    error_factor: float  # on the errors of a fit, for the noise in the covariance
    partners: Array | None = None  # takes a fit's residuals to their oscillating part


def prepare(
    correlator: Correlator,
    kernel: Kernel,
    *,
    tau_min: float | None = None,
    tau_max: float | None = None,
) -> Correlator:
    """Return it sorted, from `tau_min` to `tau_max`. With a period, mirror images are averaged."""
    notes = list(correlator.notes)
    folded = _folded_times(correlator.tau, kernel.period)
    signs = np.where(folded < correlator.tau, kernel.mirror_sign, 1)
    correlator = correlator.scaled(signs)
    averages = _averaging_matrix(correlator, folded)
    if len(averages) < len(folded):
        notes.append("Points beyond half the period were averaged with their mirror images.")

    tau = averages @ folded
    keep = tau >= (tau_min or 0) * (1 - _CUT_ROUNDING)
    keep &= tau <= (tau_max or np.inf) * (1 + _CUT_ROUNDING)
    if kernel.period and tau_min is None and tau[0] < _PERIOD_ROUNDING * kernel.period:
        keep[0] = False
        notes.append(
            "tau = 0 was left out: with a continuum it diverges, "
            "and on a lattice it holds contact terms."
        )
    if kernel.period and kernel.mirror_sign < 0:
        half = kernel.period / 2
        keep &= tau < half - _SAME_TIME_IN_STEPS * np.diff(tau).min(initial=half)  # G is 0 there
    if keep.sum() < MIN_TIMES:
        raise QgpTablesError(
            f"Only {keep.sum()} distinct times are left, and at least {MIN_TIMES} are needed."
        )

    averages = averages[keep]
    prepared = _counted(replace(correlator.mapped(averages, tau[keep]), notes=tuple(notes)))
    _require_equal_images(replace(correlator, samples=prepared.samples), averages)
    return prepared


def whitening_of(correlator: Correlator, trusted_share: float) -> Whitening:
    """Return the matrix that makes the correlator's noise standard normal.

    Few samples underestimate the small eigenvalues of the correlation matrix, or leave them zero.
    So only the largest are trusted. The others are raised to the least of those, which only widens
    errors. Even so, chi-squared follows Hotelling's distribution, whose scale is divided out here.
    """
    eigenvalues, vectors = np.linalg.eigh(correlation_matrix(correlator.covariance))
    trusted = _count_trusted(eigenvalues, correlator.samples, trusted_share)
    raised = np.maximum(eigenvalues, eigenvalues[-trusted])
    samples = correlator.samples or _SAMPLES_IF_UNKNOWN
    hotelling = np.sqrt((samples - 1) / (samples - trusted)) if correlator.samples else 1.0
    weighed_by_noise = max(trusted - _FITTED_COMBINATIONS, 0)
    notes = []
    if trusted < len(eigenvalues):
        notes.append(
            f"The covariance is singular or from few samples: its {len(eigenvalues) - trusted} "
            "smallest correlation eigenvalues were raised to the next."
        )
    if hotelling**2 > _NOTABLE_SCALE:
        notes.append(f"With {samples} samples, chi-squared was divided by {hotelling**2:.2f}.")
    return Whitening(
        matrix=(vectors / np.sqrt(raised)).T / correlator.error / hotelling,
        notes=tuple(notes),
        spare_samples=samples - trusted,
        error_factor=np.sqrt((samples - 2) / (samples - 2 - weighed_by_noise)),
    )


def _count_trusted(eigenvalues: Array, samples: int | None, share: float) -> int:
    rank = _rank(eigenvalues)
    trusted = rank if rank == len(eigenvalues) else int(share * rank)
    if samples:
        trusted = min(trusted, int(share * (samples - 1)))
    return max(trusted, 1)


def _rank(eigenvalues: Array) -> int:
    rounding = max(_EIGENVALUE_ROUNDING, -_ABOVE_NEGATIVE * eigenvalues[0])
    return int((eigenvalues > rounding).sum())


def _counted(correlator: Correlator) -> Correlator:
    """Neither a matrix nor bootstrap samples say how many configurations are behind them."""
    if correlator.is_counted or not correlator.is_correlated:
        return correlator
    correlation = correlation_matrix(correlator.covariance)
    count = sample_count(correlation, _rank(np.linalg.eigvalsh(correlation)))
    if count is None or count >= (correlator.samples or np.inf):
        return correlator
    note = (
        f"The covariance has the noise of about {count} configurations, and is treated so. "
        "If you know their number, give it as configurations."
    )
    return replace(correlator, samples=count, notes=(*correlator.notes, note))


def _folded_times(tau: Array, period: float | None) -> Array:
    """Return the times, with those beyond half the period replaced by their mirror images."""
    if not period:
        return tau
    if tau.max() > period * (1 + _PERIOD_ROUNDING):
        raise QgpTablesError(
            f"tau = {tau.max():g} is beyond the period 1/T = {period:g}. Give both in one unit."
        )
    return np.minimum(tau, np.abs(period - tau))


def _averaging_matrix(correlator: Correlator, folded: Array) -> Array:
    """Return (distinct times, points). Each row averages the points at one time; times rise."""
    order = np.argsort(folded)
    least_step = np.diff(np.sort(correlator.tau)).min()
    is_later = np.diff(folded[order]) > _SAME_TIME_IN_STEPS * least_step
    row_of_point = np.r_[0, np.cumsum(is_later)]
    members = row_of_point == np.arange(row_of_point[-1] + 1)[:, None]
    # Mirror images with equal values were symmetrised already: they are one measurement, not two.
    members[:, 1:] &= is_later | (np.diff(correlator.value[order]) != 0)
    unsort = np.eye(len(folded))[order]
    return (members / members.sum(axis=1, keepdims=True)) @ unsort


def _require_equal_images(correlator: Correlator, averages: Array) -> None:
    """An average would hide a wrong period, or a correlator that is not symmetric."""
    degrees_of_freedom = (correlator.samples or _SAMPLES_IF_UNKNOWN) - 1
    most_pull = -stdtrit(degrees_of_freedom, _FALSE_ALARM)
    pairs = [np.flatnonzero(row) for row in averages if np.count_nonzero(row) == 2]
    for pair in pairs:
        block = correlator.covariance[np.ix_(pair, pair)]
        variance = max(block.trace() - 2 * block[0, 1], _LEAST_VARIANCE_SHARE * block.trace())
        pull = np.ptp(correlator.value[pair]) / np.sqrt(variance)
        if pull > most_pull:
            first, second = correlator.tau[pair]
            raise QgpTablesError(
                f"G at tau = {first:g} and {second:g} differs by {pull:.0f} errors, but this "
                "kernel makes them equal, or opposite if it is antiperiodic. Check the period and "
                "that sign; a correlator that is not symmetric needs the kernel zero, on its first "
                "half."
            )
