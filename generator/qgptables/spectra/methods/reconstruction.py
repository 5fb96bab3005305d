"""All that is reported of one measured correlator: for a user, and for the lattice table."""

from dataclasses import dataclass, replace

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods import algorithms, observables
from qgptables.spectra.methods.algorithms import Options
from qgptables.spectra.methods.names import Algorithm, Sign
from qgptables.spectra.methods.problem import Estimate, Problem
from qgptables.spectra.methods.spec import Analysis, Solvers

SPREAD = "rho_smeared_spread"


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a user asks for. Frequencies that are None follow from the window."""

    algorithm: Algorithm = "default"
    sign: Sign = "auto"
    smearing: float | None = None
    shape: float | None = None
    cutoff: int = algorithms.PICARD


@dataclass(frozen=True, kw_only=True)
class Reconstruction:
    """Frequencies are in the inverse of tau's unit."""

    method: str  # the algorithm, and the kind of spectrum that it chose
    curves: dict[str, Array]  # those of `observables.CURVES`, and SPREAD, in the window
    correlator_fit: Array
    smearing: float
    chi2: float
    positive_fits: bool
    lowest_peak: float  # NaN if there is none
    notes: tuple[str, ...]


def analyse(
    problem: Problem, request: Request, solvers: Solvers, analysis: Analysis
) -> Reconstruction:
    """Return the spectrum, and how far it is from the data and from other methods' spectra."""
    top = problem.grid.top
    width = request.smearing or analysis.smearing_share * top
    smearing = observables.smearing_matrix(problem.grid, width)

    untuned = Options(
        sign=request.sign, shape=analysis.rbf_shape_share * top, cutoff=algorithms.PICARD
    )
    options = replace(untuned, shape=request.shape or untuned.shape, cutoff=request.cutoff)
    estimate = algorithms.solve(problem, request.algorithm, solvers, options)

    rivals = [
        algorithms.solve(problem, algorithm, solvers, untuned)
        for algorithm in _rivals(problem, request, analysis)
    ]
    spread = _spread(problem, estimate, rivals, smearing)

    # Weights of opposite sign shift a peak, so none is named for a signed spectrum.
    lowest_peak = np.nan
    if problem.positive_fits:
        lowest_peak = observables.lowest_peak(problem, estimate, analysis.peak)

    chi2 = problem.chi2(estimate.rho)
    return Reconstruction(
        method=f"{request.algorithm} ({estimate.kind})" if estimate.kind else request.algorithm,
        curves=observables.curves(estimate, smearing) | {SPREAD: spread},
        correlator_fit=problem.response @ estimate.rho,
        smearing=width,
        chi2=chi2,
        positive_fits=problem.positive_fits,
        lowest_peak=lowest_peak,
        notes=_notes(problem, chi2),
    )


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
    fitting = [rival.rho for rival in rivals if problem.fits(problem.chi2(rival.rho))]
    return np.ptp(smearing @ np.transpose([estimate.rho, *fitting]), axis=1)


def _notes(problem: Problem, chi2: float) -> tuple[str, ...]:
    notes = [*problem.correlator.notes, *problem.whitening.notes]
    if not problem.positive_fits:
        notes.append(
            "No positive spectrum fits these data: "
            f"the best has chi-squared {problem.least_positive_chi2:.1f}."
        )
    if not problem.fits(chi2):
        notes.append(
            "This spectrum does NOT describe the data. "
            "Check the kernel, the period, the errors and tau_min."
        )
    return tuple(notes)
