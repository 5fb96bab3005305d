"""All that is reported of one measured correlator: for a user, and for the tables."""

from dataclasses import dataclass, replace

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods import algorithms, partners
from qgptables.spectra.methods.algorithms import Options
from qgptables.spectra.methods.estimate import NO_STATE, UNKNOWN, Estimate, Measured, State
from qgptables.spectra.methods.figures import observables, peaks, transport
from qgptables.spectra.methods.names import Algorithm, Sign
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.spec import Analysis, Solvers

SPREAD = "rho_smeared_spread"
PEAK_FIGURES = {
    "lowest_peak": "position of the lowest state or peak that the data need",
    "lowest_peak_error": "its error: one sigma, with the dependence on the model",
    "lowest_peak_weight": "its integral of rho",
    "lowest_peak_weight_error": "that integral's error",
}
TRANSPORT_FIGURES = {
    "transport": "mean of rho/omega under a half Gaussian at omega = 0",
    "transport_error": "its error: one sigma, with the dependence on the model",
    "transport_smearing": "standard deviation of that half Gaussian",
}
FIGURES = PEAK_FIGURES | TRANSPORT_FIGURES
_LEAST_TRANSPORT_SMEARING_OVER_T = 0.5


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a user asks for. Frequencies that are None follow from the window or the period."""

    algorithm: Algorithm = "default"
    sign: Sign = "auto"
    uv_power: float | None = None
    smearing: float | None = None
    transport_smearing: float | None = None
    shape: float | None = None
    cutoff: int = algorithms.PICARD


@dataclass(frozen=True, kw_only=True)
class Reconstruction:
    """Frequencies are in the inverse of tau's unit."""

    method: str  # the algorithm, and the kind of spectrum that it chose
    shares: list[tuple[str, float]]  # of the default method's kinds of description
    curves: dict[str, Array]  # those of `observables.CURVES`, and SPREAD, in the window
    correlator_fit: Array
    smearing: float
    chi2: float
    describes_data: bool
    positive_fits: bool
    lowest_peak: State
    partner_peak: State  # the lowest oscillating one
    transport: Measured
    transport_smearing: float  # NaN unless the kernel is thermal
    transport_resolution: Array | None  # in the window
    notes: tuple[str, ...]

    @property
    def figures(self) -> dict[str, float]:
        """Return each of `FIGURES`, or NaN where the data give none."""
        energy, weight = self.lowest_peak
        values = (*energy, *weight, *self.transport, self.transport_smearing)
        return dict(zip(FIGURES, map(float, values), strict=True))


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
    lowest_peak = partner_peak = NO_STATE
    coefficient = UNKNOWN
    resolution = None
    if describes_data:
        lowest_peak = peaks.lowest_peak(problem, default, analysis.peak)
        partner_peak = _partner_peak(problem, solvers, analysis)
    if describes_data and problem.kernel.name == "thermal":
        coefficient = _transport(problem, estimate, default, transport_width)
        resolution = transport.resolution(problem, default, transport_width)[: grid.nodes]

    root = problem.whitening.error_factor * estimate.root
    curves = observables.curves(replace(estimate, root=root), smearing)
    return Reconstruction(
        method=f"{request.algorithm} ({estimate.kind})" if estimate.kind else request.algorithm,
        shares=algorithms.shares_by_kind(estimate),
        curves=curves | {SPREAD: _spread(problem, estimate, list(rivals.values()), smearing)},
        correlator_fit=problem.with_partners(estimate.correlator),
        smearing=width,
        chi2=problem.chi2(estimate.correlator),
        describes_data=describes_data,
        positive_fits=problem.positive_fits,
        lowest_peak=lowest_peak,
        partner_peak=partner_peak,
        transport=coefficient,
        transport_smearing=transport_width,
        transport_resolution=resolution,
        notes=_notes(problem, estimate, describes_data),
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
    value, error = transport.smeared_transport(problem, estimate, width)
    return Measured(value, float(np.hypot(max(error, usual.error), value - usual.value)))


def _partner_peak(problem: Problem, solvers: Solvers, analysis: Analysis) -> State:
    """The partners are found as plain states are, once the signs are alternated."""
    if problem.whitening.partners is None:
        return NO_STATE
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
        return NO_STATE
    estimate = algorithms.solve_by_default(exchanged, solvers.default)
    return peaks.lowest_peak(exchanged, estimate, analysis.peak)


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


def _notes(problem: Problem, estimate: Estimate, describes_data: bool) -> tuple[str, ...]:
    notes = [*problem.correlator.notes, *problem.whitening.notes]
    if not problem.positive_fits:
        notes.append(
            "No positive spectrum fits these data as a signed one can: "
            f"the best has chi-squared {problem.least_positive_chi2:.1f}. If rho must be positive, "
            "check the kernel, the period and G's overall sign."
        )
    if not describes_data:
        notes.append(
            "This spectrum does NOT describe the data. Check the kernel, the period, the errors "
            "and tau_min. A staggered correlator needs the option oscillating, and bootstrap "
            "samples or a covariance from few configurations need the option configurations."
        )
    elif estimate.kind and not (estimate.is_positive and estimate.descriptions):
        notes.append("The band is only a rough guide for a signed or a sharp spectrum.")
    return tuple(notes)
