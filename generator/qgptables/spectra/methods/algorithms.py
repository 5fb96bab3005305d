"""The methods by name, and the default, which chooses among them."""

from dataclasses import dataclass, replace

from qgptables.spectra.methods.names import Algorithm, Sign
from qgptables.spectra.methods.problem import Estimate, Problem
from qgptables.spectra.methods.solvers.entropy import maximum_entropy
from qgptables.spectra.methods.solvers.gaussian_process import smooth_spectrum
from qgptables.spectra.methods.solvers.linear import Basis, tikhonov, truncated_svd
from qgptables.spectra.methods.spec import DefaultSolver, Solvers

PICARD = 0  # the cutoff that leaves the choice to the Picard criterion
TRUNCATED: dict[str, Basis] = {  # the methods that take a cutoff, each with its basis
    "rbf_gaussian": "gaussian",
    "rbf_multiquadric": "multiquadric",
    "tsvd": "points",
}
ONLY_POSITIVE = ("mem",)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a user may tell a method."""

    sign: Sign  # what the default method assumes of rho
    shape: float  # the RBF network's a, in the unit of omega
    cutoff: int  # how many singular values are kept, or PICARD


def solve(problem: Problem, algorithm: Algorithm, spec: Solvers, options: Options) -> Estimate:
    match algorithm:
        case "default":
            return solve_by_default(problem, spec.default, options.sign)
        case "rbf_gaussian" | "rbf_multiquadric" | "tsvd":
            return truncated_svd(
                problem,
                TRUNCATED[algorithm],
                shape=options.shape,
                cutoff=None if options.cutoff == PICARD else options.cutoff,
                picard_sigmas=spec.picard_sigmas,
            )
        case "tikhonov":
            return tikhonov(problem)
        case "mem":
            return maximum_entropy(problem, spec.default.entropy, positive=True)


def solve_by_default(problem: Problem, spec: DefaultSolver, sign: Sign = "auto") -> Estimate:
    """Return a smooth spectrum if that fits, else a sharp one; positive if that can fit."""
    positive = problem.positive_fits if sign == "auto" else sign == "positive"
    sign_word = "positive" if positive else "signed"
    smooth = smooth_spectrum(problem, spec.smooth, positive=positive)
    smooth_chi2 = problem.chi2(smooth.rho)
    if not problem.fits(smooth_chi2):
        sharp = maximum_entropy(problem, spec.entropy, positive=positive)
        if problem.chi2(sharp.rho) < smooth_chi2 - spec.sharp_gain:
            return replace(sharp, kind=f"sharp, {sign_word}")
    return replace(smooth, kind=f"smooth, {sign_word}")
