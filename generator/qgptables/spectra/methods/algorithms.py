"""The methods by name, and the default, which chooses among them."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from qgptables.spectra.methods.descriptions.batch import Batch
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.ladders.priors import ladder_batches
from qgptables.spectra.methods.descriptions.mixture import weighed
from qgptables.spectra.methods.descriptions.smooth import bell_batch, rising_batch, smooth_batch
from qgptables.spectra.methods.descriptions.spec import Descriptions
from qgptables.spectra.methods.estimate import Estimate
from qgptables.spectra.methods.names import Algorithm, Sign
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.solvers.entropy import maximum_entropy
from qgptables.spectra.methods.solvers.hlt import hansen_lupo_tantalo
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
    uv_power: float | None = None  # that of rho at high frequencies, for the default method
    sharp: bool = False  # whether the lowest state is known to have no width


def solve(problem: Problem, algorithm: Algorithm, spec: Solvers, options: Options) -> Estimate:
    match algorithm:
        case "default":
            return solve_by_default(
                problem, spec.default, options.sign, options.uv_power, sharp=options.sharp
            )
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
        case "hlt":
            return hansen_lupo_tantalo(problem)
        case "mem":
            return maximum_entropy(problem, spec.default.entropy, positive=True)


def solve_by_default(
    problem: Problem,
    spec: DefaultSolver,
    sign: Sign = "auto",
    uv_power: float | None = None,
    *,
    sharp: bool = False,
) -> Estimate:
    """Return the weighed descriptions, positive if that can fit; maximum entropy if they fail."""
    positive = problem.positive_fits if sign == "auto" else sign == "positive"
    sign_word = "positive" if positive else "signed"
    frame = Frame(problem)
    if positive:
        batches = positive_batches(frame, spec.descriptions, uv_power, sharp=sharp)
    else:
        batches = [smooth_batch(frame, spec.descriptions.smooth, uv_power, signed=True)]
    mean = weighed(batches, spec.descriptions)
    if not problem.describes(mean) and uv_power is None:
        spiky = maximum_entropy(problem, spec.entropy, positive=positive)
        if problem.chi2(spiky.correlator) < problem.chi2(mean.correlator) - spec.sharp_gain:
            # Its own errors are far too small, so it keeps those of the descriptions too.
            root = np.column_stack([spiky.root, mean.root, spiky.rho - mean.rho])
            return replace(spiky, root=root, kind=f"sharp, {sign_word}")
    return replace(mean, kind=f"{_leading_kind(mean)}, {sign_word}", is_positive=positive)


def positive_batches(
    frame: Frame, spec: Descriptions, uv_power: float | None, *, sharp: bool = False
) -> list[Batch]:
    if sharp:
        return [*ladder_batches(frame, spec.ladders, uv_power, wide_log_odds=-np.inf)]
    wide_log_odds = spec.cold_log_odds if frame.problem.seems_cold else 0.0
    batches: list[Batch] = [
        *ladder_batches(frame, spec.ladders, uv_power, wide_log_odds=wide_log_odds)
    ]
    if spec.bell.amplitudes and uv_power is None and frame.resolves(*frame.first_moments):
        batches.append(bell_batch(frame, spec.bell))
    smooth = [rising_batch(frame, spec.rising, uv_power)] if spec.rising.shapes else []
    smooth.append(smooth_batch(frame.from_its_edge(), spec.smooth, uv_power, signed=False))
    return batches + [replace(each, log_odds=each.log_odds + wide_log_odds) for each in smooth]


def shares_by_kind(estimate: Estimate) -> list[tuple[str, float]]:
    """Return each kind of description with its share, the largest first."""
    shares: Counter[str] = Counter()
    for description in estimate.descriptions:
        shares.update({description.kind: description.share})
    return list(shares.most_common())


def _leading_kind(estimate: Estimate) -> str:
    return shares_by_kind(estimate)[0][0]
