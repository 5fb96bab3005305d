"""The lowest state or peak that the data need.

With the thermal kernel, peaks are those of rho/w, and one at w = 0 is transport and no state.
"""

from collections.abc import Sequence

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods import positive
from qgptables.spectra.methods.correlator import MIN_TIMES
from qgptables.spectra.methods.estimate import (
    FULL_WIDTH_OVER_SIGMA,
    NO_PEAK,
    Description,
    Estimate,
    Measured,
    Peak,
    pooled,
)
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.spec import PeakRule

_SHARPENING = 3  # a lobe's position is the centre of this power of it, which is near its top
_LOBE_WIDTH_ERROR = 0.6  # relative: a smooth spectrum draws even a sharp state with a width
_CLEAR_OF_LATE = 1.5  # what still makes the correlator at its last time is no distortion
_MAJORITY = 0.5
_CLEAR_IN_SIGMAS = 2  # of its error and of its width, between a peak and an end of the spectrum


def likeliest_peak(problem: Problem, estimate: Estimate, rule: PeakRule) -> Peak:
    """Return the mean of the descriptions' lowest peaks, if most have one.

    Where the descriptions with peaks of their own prevail, they alone count, since a smooth
    spectrum's lobe only imitates such a peak.
    """
    # Weights of opposite sign shift a peak, so none is given for a signed spectrum.
    if not estimate.is_positive or not problem.describes(estimate):
        return NO_PEAK
    if not estimate.descriptions:
        gain = np.linalg.lstsq(estimate.root, estimate.response)[0]
        return _first_lobe(problem, estimate.rho, estimate.root, gain, rule) or NO_PEAK
    voters = _voters(estimate.descriptions)
    found = [(each, peak) for each in voters if (peak := _first_peak(problem, each, rule))]
    if _total_share([each for each, _ in found]) < _MAJORITY * _total_share(voters):
        return NO_PEAK
    holders, peaks = zip(*found, strict=True)
    energies, weights, widths, ends = zip(*peaks, strict=True)
    factor = problem.whitening.error_factor
    energy, weight, width = (
        pooled([rival.widened(factor) for rival in rivals], holders)
        for rivals in (energies, weights, widths)
    )
    shares = [each.share for each in holders]
    return Peak(
        energy=energy,
        weight=weight,
        width=width._replace(error=float(np.hypot(width.error, rule.shape_error * width.value))),
        rises_again=float(np.quantile(ends, 0.5, weights=shares, method="inverted_cdf")),
    )


def if_needed(problem: Problem, estimate: Estimate, peak: Peak, rule: PeakRule) -> Peak:
    """Return NO_PEAK if it is at an end of the spectrum, or if the data can do without it."""
    is_at_end = peak.energy.value + _extent(estimate, peak) > problem.grid.end
    if peak is NO_PEAK or is_at_end or is_at_start(problem, estimate, peak):
        return NO_PEAK
    return peak if _is_needed(problem, estimate, peak, rule) else NO_PEAK


def is_at_start(problem: Problem, estimate: Estimate, peak: Peak) -> bool:
    return peak.energy.value - _extent(estimate, peak) < problem.grid.start


def _is_needed(problem: Problem, estimate: Estimate, peak: Peak, rule: PeakRule) -> bool:
    """Return whether the spectra that lack this very peak are unlikely, or fit clearly worse.

    In the plasma a state's survival is the very question, so there only the fit counts.
    """
    energy = peak.energy
    reach = rule.least_reach / problem.correlator.tau[-1]
    free_above = max(peak.rises_again, energy.value + reach)
    if problem.kernel.name == "thermal":
        free_above = min(free_above, _distorted_above(problem, rule))
    if energy.value + energy.error > free_above:
        return False
    voters = _voters(estimate.descriptions)
    peakless = [each for each in voters if not _first_peak(problem, each, rule)]
    is_likely = _total_share(peakless) < rule.unlikely_share * _total_share(voters)
    has_signal = np.sum(problem.size > rule.signal_sigmas * problem.correlator.error) >= MIN_TIMES
    if problem.seems_cold and is_likely and has_signal and _have_own_peaks(voters):
        return True
    least_chi2 = min(problem.least_positive_chi2, problem.chi2(estimate.correlator))
    return _chi2_without_peak(problem, free_above) - least_chi2 >= rule.least_gain


def _extent(estimate: Estimate, peak: Peak) -> float:
    """The lobe of a smooth spectrum lies within the grid, however wide it is."""
    is_free = _have_own_peaks(_voters(estimate.descriptions))
    sigma = is_free * peak.width.value / FULL_WIDTH_OVER_SIGMA
    return _CLEAR_IN_SIGMAS * float(np.hypot(peak.energy.error, sigma))


def _voters(descriptions: Sequence[Description]) -> Sequence[Description]:
    with_own_peaks = [each for each in descriptions if each.peaks is not None]
    return with_own_peaks if _total_share(with_own_peaks) > _MAJORITY else descriptions


def _have_own_peaks(descriptions: Sequence[Description]) -> bool:
    return bool(descriptions) and all(each.peaks is not None for each in descriptions)


def _total_share(descriptions: Sequence[Description]) -> float:
    return sum(each.share for each in descriptions)


def _chi2_without_peak(problem: Problem, free_above: float) -> float:
    """Return the best fit of any rho that never falls below this frequency: a sum of steps up.

    A thermal one may have a rho/w that first falls.
    """
    is_free = problem.grid.omega > free_above
    bound = problem.design[:, ~is_free]
    columns = [_from_each_cell_on(bound), problem.design[:, is_free]]
    if problem.kernel.name == "thermal":
        by_slope = bound * problem.positions[~is_free]
        columns += [_from_each_cell_on(by_slope), by_slope.cumsum(axis=1)]
    return positive.least_chi2(np.hstack(columns), problem.data) + problem.unseen_chi2


def _from_each_cell_on(design: Array) -> Array:
    return design[:, ::-1].cumsum(axis=1)


def _distorted_above(problem: Problem, rule: PeakRule) -> float:
    late = problem.response[-1] * problem.best_positive
    late_energy = late @ problem.positions / late.sum() if late.any() else 0
    return max(rule.thermal_top_share * problem.grid.scale, _CLEAR_OF_LATE * late_energy)


def _lowest_energy(problem: Problem, rule: PeakRule) -> float:
    kernel = problem.kernel
    is_thermal = kernel.name == "thermal"
    return rule.least_over_t / kernel.period if is_thermal and kernel.period else -np.inf


def _first_peak(problem: Problem, description: Description, rule: PeakRule) -> Peak | None:
    if description.peaks is None:
        return _first_lobe(problem, description.rho, description.root, description.gain, rule)
    floor = _lowest_energy(problem, rule)
    return next((each for each in description.peaks if each.energy.value > floor), None)


def _first_lobe(
    problem: Problem, rho: Array, root: Array, gain: Array, rule: PeakRule
) -> Peak | None:
    """A lobe runs from one minimum to the next."""
    grid = problem.grid
    curve = (rho / grid.omega if problem.kernel.name == "thermal" else rho)[: grid.nodes]
    rising = np.diff(curve) > 0
    minima = np.flatnonzero(~rising[:-1] & rising[1:]) + 1
    least_signal = np.maximum(
        rule.least_signal * problem.size, rule.signal_sigmas * problem.correlator.error
    )
    for cells in np.split(np.arange(grid.nodes), minima):
        lobe = curve[cells]
        falls_again = curve[min(cells[-1] + 1, grid.nodes - 1)] < (1 - rule.least_dip) * lobe.max()
        top = cells[lobe.argmax()]
        is_transport = top == 0 or grid.omega[top] < _lowest_energy(problem, rule)
        shows_in_data = np.any(problem.response[:, cells] @ rho[cells] > least_signal)
        if falls_again and shows_in_data and not is_transport:
            omega = problem.positions[cells]
            return _lobe_as_peak(omega, grid.step, rho[cells], root[cells], gain, rule)
    return None


def _lobe_as_peak(
    omega: Array, step: float, rho: Array, root: Array, gain: Array, rule: PeakRule
) -> Peak:
    height = rho / rho.max()
    core = height**_SHARPENING
    centre = float(np.average(omega, weights=core))
    core_sigma = max(np.sqrt(np.average((omega - centre) ** 2, weights=core)), step)
    slopes = _SHARPENING * height ** (_SHARPENING - 1) * (omega - centre) / (core.sum() * rho.max())
    energy = Measured.of(centre, slopes @ root, gain)
    width = FULL_WIDTH_OVER_SIGMA * np.sqrt(_SHARPENING) * core_sigma
    return Peak(
        energy=energy._replace(error=np.hypot(energy.error, rule.width_share * core_sigma)),
        weight=Measured.of(rho.sum() * step, root.sum(axis=0) * step, gain),
        width=Measured(width, _LOBE_WIDTH_ERROR * width, np.zeros(gain.shape[1])),
        rises_again=omega[-1],
    )
