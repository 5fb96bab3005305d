"""All that is reported of one measured correlator: for a user, and for the tables."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods import algorithms, partners
from qgptables.spectra.methods.algorithms import Options
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.estimate import NO_PEAK, UNKNOWN, Estimate, Measured, Peak
from qgptables.spectra.methods.figures import bound, observables, peaks, transport
from qgptables.spectra.methods.figures.effective_mass import effective_mass
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.names import Algorithm, Sign
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.spec import Analysis, MethodSpec, Solvers
from qgptables.spectra.methods.window import Window

SPREAD = "rho_smeared_spread"
PEAK_FIGURES = {
    "lowest_peak": "position of the lowest state or peak that the data need",
    "lowest_peak_error": "its error: one sigma, with the dependence on the model",
    "lowest_peak_weight": "its integral of rho",
    "lowest_peak_weight_error": "that integral's error",
    "lowest_peak_width": "its full width at half maximum, from its variance as for a Gaussian",
    "lowest_peak_width_error": "that width's error, with the dependence on the peak's shape",
}
TRANSPORT_FIGURES = {
    "transport": "mean of rho/omega under a half Gaussian at omega = 0",
    "transport_error": "its error: one sigma, with the dependence on the model",
    "transport_smearing": "standard deviation of that half Gaussian",
}
FIGURES = PEAK_FIGURES | TRANSPORT_FIGURES
_LEAST_TRANSPORT_SMEARING_OVER_T = 0.5
_FAINT_SHARE = 0.05  # of G at its first time
_LEVEL_SHARE = 0.35  # of the decay rate at the middle time
_SURE_SIGMAS = 2
_BELOW_ZERO = (
    "G needs a faint peak near or below omega = 0, as a periodic lattice's does with the kernel "
    "zero. Choose the kernel periodic, or give a negative omega_min if rho does reach there."
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a user asks for. Frequencies that are None follow from the window or the period."""

    algorithm: Algorithm = "default"
    sign: Sign = "auto"
    uv_power: float | None = None
    oscillating: bool = False
    sharp: bool = False
    smearing: float | None = None
    transport_smearing: float | None = None
    shape: float | None = None
    cutoff: int = algorithms.PICARD


@dataclass(frozen=True, kw_only=True)
class Reconstruction:
    """Frequencies are in the inverse of tau's unit."""

    problem: Problem
    omega: Array  # the window
    method: str  # the algorithm, and the kind of spectrum that it chose
    shares: list[tuple[str, float]]  # of the default method's kinds of description
    curves: dict[str, Array]  # those of `observables.CURVES`, and SPREAD, in the window
    smeared_response: Array  # (omega, tau): the slopes of rho_smeared by the problem's data
    correlator_fit: Array
    smearing: float
    chi2: float
    describes_data: bool
    positive_fits: bool
    lowest_peak: Peak
    upper_bound: float  # on the lowest energy. NaN if a peak is named
    is_cut_below: bool  # whether the lowest peak reaches past the window's start
    partner_peak: Peak  # the lowest oscillating one
    transport: Measured
    transport_smearing: float  # NaN unless the kernel is thermal
    transport_resolution: Array | None  # in the window
    notes: tuple[str, ...]

    @property
    def figures(self) -> dict[str, float]:
        """Return each of `FIGURES`, or NaN where the data give none."""
        peak = self.lowest_peak
        measured = (peak.energy, peak.weight, peak.width, self.transport)
        values = [part for each in measured for part in (each.value, each.error)]
        return dict(zip(FIGURES, map(float, [*values, self.transport_smearing]), strict=True))


def reconstruction_of(
    correlator: Correlator, kernel: Kernel, window: Window, request: Request, spec: MethodSpec
) -> Reconstruction:
    """Return `analyse` in this window, or in one that starts below zero if the data need that."""

    def posed(window: Window) -> Problem:
        return window.problem(correlator, kernel, spec, oscillating=request.oscillating)

    def analysed(problem: Problem) -> Reconstruction:
        return analyse(problem, request, spec.solvers, spec.analysis)

    problem = posed(window)
    may_be_lowered = not kernel.period and window.omega_min is None and request.sign != "signed"
    lowered = may_be_lowered and window.lowered(correlator, spec.window.reach_below_times_last_tau)
    if not lowered:
        return analysed(problem)
    from_zero = cache(lambda: analysed(problem))
    if problem.positive_fits and not from_zero().is_cut_below:
        return from_zero()
    if not (lower := posed(lowered)).positive_fits:
        return from_zero()
    found = analysed(lower)
    if _is_faint(found.lowest_peak, correlator, kernel):
        # On a periodic lattice, each state has a faint image at minus its energy.
        return replace(from_zero(), notes=(_BELOW_ZERO, *from_zero().notes))
    return found if found.describes_data or not from_zero().describes_data else from_zero()


def _is_faint(peak: Peak, correlator: Correlator, kernel: Kernel) -> bool:
    first_value = peak.weight.value * kernel(correlator.tau[:1], np.array([peak.energy.value]))
    return bool(first_value.item() < _FAINT_SHARE * correlator.value[0])


def analyse(
    problem: Problem, request: Request, solvers: Solvers, analysis: Analysis
) -> Reconstruction:
    """Return the spectrum, and how far it is from the data and from other methods' spectra."""
    grid = problem.grid
    width = request.smearing or analysis.smearing_share * grid.top
    smearing = observables.smearing_matrix(grid, width)
    transport_width = _transport_width(problem, request, analysis)

    untuned = Options(
        sign=request.sign,
        uv_power=request.uv_power,
        sharp=request.sharp,
        shape=analysis.rbf_shape_share * grid.top,
        cutoff=algorithms.PICARD,
    )
    options = replace(untuned, shape=request.shape or untuned.shape, cutoff=request.cutoff)
    estimate = algorithms.solve(problem, request.algorithm, solvers, options)
    rivals = {
        algorithm: algorithms.solve(problem, algorithm, solvers, untuned)
        for algorithm in _rivals(problem, request, analysis)
    }
    # Only the default method's errors hold the dependence on the model.
    default = rivals.get("default", estimate)

    describes_data = problem.describes(estimate)
    likeliest = lowest_peak = partner_peak = NO_PEAK
    upper_bound = np.nan
    coefficient = UNKNOWN
    resolution = None
    if describes_data:
        likeliest = peaks.likeliest_peak(problem, default, analysis.peak)
        lowest_peak = peaks.if_needed(problem, default, likeliest, analysis.peak)
        partner_peak = _partner_peak(problem, solvers, analysis)
        if lowest_peak is NO_PEAK and default.is_positive and problem.kernel.name != "thermal":
            upper_bound = bound.upper_bound(problem)
    if describes_data and problem.kernel.name == "thermal":
        coefficient = _transport(problem, estimate, default, transport_width)
        resolution = transport.resolution(problem, default, transport_width)[: grid.nodes]

    root = problem.whitening.error_factor * estimate.root
    curves = observables.curves(replace(estimate, root=root), smearing)
    is_cut_below = peaks.is_at_start(problem, default, likeliest)
    fit = problem.with_partners(estimate.correlator)
    return Reconstruction(
        problem=problem,
        omega=problem.origin + grid.window,
        method=f"{request.algorithm} ({estimate.kind})" if estimate.kind else request.algorithm,
        shares=algorithms.shares_by_kind(estimate),
        curves=curves | {SPREAD: _spread(problem, estimate, list(rivals.values()), smearing)},
        smeared_response=smearing @ estimate.response,
        correlator_fit=fit * np.exp(-problem.origin * problem.correlator.tau),
        smearing=width,
        chi2=problem.chi2(estimate.correlator),
        describes_data=describes_data,
        positive_fits=problem.positive_fits,
        lowest_peak=lowest_peak.shifted(problem.origin),
        upper_bound=problem.origin + upper_bound,
        is_cut_below=is_cut_below,
        partner_peak=partner_peak.shifted(problem.origin),
        transport=coefficient,
        transport_smearing=transport_width,
        transport_resolution=resolution,
        notes=_notes(problem, estimate, describes_data, is_cut_below),
    )


def _transport_width(problem: Problem, request: Request, analysis: Analysis) -> float:
    if problem.kernel.name != "thermal" or not problem.kernel.period:
        return np.nan
    temperature = 1 / problem.kernel.period
    width = request.transport_smearing or analysis.transport_smearing_over_t * temperature
    least = _LEAST_TRANSPORT_SMEARING_OVER_T * temperature
    if width < least:
        raise QgpTablesError(
            f"transport_smearing = {width:g} is far finer than any correlator resolves. "
            f"Give at least {least:.3g}, in the inverse of tau's unit."
        )
    return width


def _transport(problem: Problem, estimate: Estimate, default: Estimate, width: float) -> Measured:
    """Another method's error gains its distance from the default, as a measure of its bias."""
    usual = transport.smeared_transport(problem, default, width)
    if estimate is default:
        return usual
    own = transport.smeared_transport(problem, estimate, width)
    error = np.hypot(max(own.error, usual.error), own.value - usual.value)
    return own._replace(error=float(error))


def _partner_peak(problem: Problem, solvers: Solvers, analysis: Analysis) -> Peak:
    """The partners are found as plain states are, once the signs are alternated."""
    if problem.whitening.partners is None:
        return NO_PEAK
    either_sign = [
        Problem.on_nodes(
            partners.exchanged(problem.correlator, problem.kernel, sign),
            problem.kernel,
            problem.grid,
            problem.rules,
            oscillating=True,
        ).with_sharp_states_placed()
        for sign in (1, -1)
    ]
    exchanged = min(either_sign, key=lambda each: each.least_positive_chi2)
    if not (exchanged.positive_fits and exchanged.best_positive.any()):
        return NO_PEAK
    estimate = algorithms.solve_by_default(exchanged, solvers.default)
    likeliest = peaks.likeliest_peak(exchanged, estimate, analysis.peak)
    return peaks.if_needed(exchanged, estimate, likeliest, analysis.peak)


def _rivals(problem: Problem, request: Request, analysis: Analysis) -> list[Algorithm]:
    may_be_positive = problem.positive_fits and request.sign != "signed"
    rivals = [
        algorithm
        for algorithm in analysis.rivals
        if may_be_positive or algorithm not in algorithms.ONLY_POSITIVE
    ]
    return rivals if request.algorithm == "default" else ["default", *rivals]


def _spread(problem: Problem, estimate: Estimate, rivals: list[Estimate], smearing: Array) -> Array:
    """A rival that does not describe the data says nothing of what they allow, so is left out."""
    fitting = [rival.rho for rival in rivals if problem.describes(rival)]
    return np.ptp(smearing @ np.transpose([estimate.rho, *fitting]), axis=1)


def _notes(
    problem: Problem, estimate: Estimate, describes_data: bool, is_cut_below: bool
) -> tuple[str, ...]:
    notes = [*problem.correlator.notes, *problem.whitening.notes]
    if problem.origin:
        notes.append(
            f"The window starts at omega = {problem.origin:.4g}. On a periodic lattice, weight "
            "below 0 means that the kernel is wrong."
        )
    if _levels_off(problem):
        notes.append(
            "G levels off at its last time, as in the middle of a periodic lattice. If yours is "
            "periodic, these results are wrong: give the kernel periodic."
        )
    if is_cut_below and not problem.kernel.period:
        notes.append(
            "The lowest peak is at the window's edge, so it is not named. Give a lower omega_min."
        )
    if not problem.positive_fits:
        notes.append(
            "No positive spectrum fits these data as a signed one can: "
            f"the best has chi-squared {problem.least_positive_chi2:.1f}. If rho must be positive, "
            "check the kernel, the period and G's overall sign."
        )
    if not describes_data:
        notes.append(
            f"This spectrum does NOT describe the data. {_first_advice(problem)}Check "
            "the kernel, the period, the errors and tau_min. A staggered correlator needs the "
            "option oscillating."
        )
    elif estimate.kind and not (estimate.is_positive and estimate.descriptions):
        notes.append("The band is only a rough guide for a signed or a sharp spectrum.")
    return tuple(notes)


def _levels_off(problem: Problem) -> bool:
    if problem.kernel.period or problem.whitening.partners is not None:
        return False
    mass, error = effective_mass(problem.correlator, problem.kernel, stride=1)
    mass += problem.origin
    highest_at_end = mass[-2] + _SURE_SIGMAS * error[-2]
    return bool(0 < highest_at_end < _LEVEL_SHARE * mass[len(mass) // 2])


def _first_advice(problem: Problem) -> str:
    correlator = problem.correlator
    advice = ""
    if correlator.is_correlated and not correlator.is_counted:
        advice += "If the covariance is from few configurations, give the option configurations. "
    if correlator.resampling:
        advice += "If the chain has a slow mode, make the samples from larger bins. "
    if not problem.kernel.period:
        advice += "A periodic lattice needs the kernel periodic. "
        advice += "If the zero of energy is arbitrary, omega_min and the window must suit it. "
    return advice
