"""The methods by name, and the default, which chooses among them."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.entropy import maximum_entropy
from qgptables.spectra.gaussian_process import smooth
from qgptables.spectra.linear import CUTOFF, TruncatedSvd, tikhonov
from qgptables.spectra.problem import NODES, Estimate, Problem

Sign = Literal["auto", "positive", "signed"]
ALGORITHMS = ("default", "rbf_gaussian", "rbf_multiquadric", "tsvd", "tikhonov", "mem")
SMEARING = 0.05  # of the window, unless a width is given
_SIGMAS = 1.96
_SHARPER_BY = 10.0  # in chi-squared


class Options(NamedTuple):
    sign: Sign = "auto"
    shape: float | None = None  # of the radial basis functions
    cutoff: int | None = CUTOFF  # None leaves it to the Picard criterion


def positive_fits(problem: Problem) -> bool:
    return problem.fits(problem.least_positive_chi2)


def default(problem: Problem, sign: Sign = "auto") -> tuple[Estimate, str]:
    """Return the estimate and its kind: smooth if that fits, else sharp; positive if that can fit, else signed."""
    positive = positive_fits(problem) if sign == "auto" else sign == "positive"
    estimate, kind = smooth(problem, positive=positive), "smooth"
    if not problem.fits(problem.chi2(estimate.rho)):
        sharp = maximum_entropy(problem, positive=positive)
        if problem.chi2(sharp.rho) < problem.chi2(estimate.rho) - _SHARPER_BY:
            estimate, kind = sharp, "sharp"
    return estimate, f"{kind}, {'positive' if positive else 'signed'}"


def solve(problem: Problem, algorithm: str, options: Options) -> Estimate:
    solvers: dict[str, Callable[[], Estimate]] = {
        "default": lambda: default(problem, options.sign)[0],
        "rbf_gaussian": lambda: TruncatedSvd(problem, "gaussian", options.shape).solve(
            options.cutoff
        ),
        "rbf_multiquadric": lambda: TruncatedSvd(problem, "multiquadric", options.shape).solve(
            options.cutoff
        ),
        "tsvd": lambda: TruncatedSvd(problem, "points").solve(options.cutoff),
        "tikhonov": lambda: tikhonov(problem),
        "mem": lambda: maximum_entropy(problem),
    }
    return solvers[algorithm]()


def smearing_matrix(omega: Array, cells: Array, width: float) -> Array:
    """Return S: S @ rho is Int_0^inf dw' rho(w') times a Gaussian of unit area and this standard deviation."""
    distance = (omega[:NODES, None] - omega) / width
    return np.exp(-(distance**2) / 2) * cells / (np.sqrt(2 * np.pi) * width)


def curves(problem: Problem, estimate: Estimate, width: float) -> dict[str, Array]:
    """Return `rho` and `rho_smeared` in the window, each with the two edges of its 95% band."""
    smearing = smearing_matrix(problem.omega, problem.widths, width)
    found: dict[str, Array] = {}
    for name, value, root in [
        ("rho", estimate.rho[:NODES], estimate.root[:NODES]),
        ("rho_smeared", smearing @ estimate.rho, smearing @ estimate.root),
    ]:
        half = _SIGMAS * np.linalg.norm(root, axis=1)
        found |= {name: value, f"{name}_low": value - half, f"{name}_high": value + half}
    return found


def lowest_peak(problem: Problem, estimate: Estimate) -> float:
    """Return the centre of weight of the first peak that the data need; NaN if the window holds none.

    A peak runs from one minimum of |rho| to the next. It is needed if its weight is three times its error, it reaches
    2% of the highest, and it makes up 5% of G at some well-measured time.
    """
    size, correlator = np.abs(estimate.rho[:NODES]), problem.correlator
    rising = np.diff(size) > 0
    noise = np.sqrt(correlator.covariance.diagonal())
    for peak in np.split(np.arange(NODES), np.flatnonzero(~rising[:-1] & rising[1:]) + 1):
        part = problem.kernel[:, peak] @ size[peak]
        matters = np.any(part > np.maximum(0.05 * np.abs(correlator.value), 10 * noise))
        significant = size[peak].sum() > 3 * np.linalg.norm(estimate.root[peak].sum(axis=0))
        if (
            matters
            and significant
            and size[peak].max() > 0.02 * size.max()
            and size[peak].argmax() < len(peak) - 1
        ):
            core = peak[size[peak] > size[peak].max() / 10]
            return float(np.average(problem.positions[core], weights=size[core]))
    return np.nan
