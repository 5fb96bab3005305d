"""Fits the potential to measured R_AA, and to mock data whose potential is known."""

from collections.abc import Callable, Mapping

import numpy as np
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.potential import PAPER_MOCK, PARAMETERS, Potential, Ranges
from qgptables.heavy_quark.inference import sampling
from qgptables.heavy_quark.inference.design import Solved, to_scaled
from qgptables.heavy_quark.inference.importance import importance_means
from qgptables.heavy_quark.inference.likelihood import Likelihood
from qgptables.heavy_quark.inference.posterior import Closure, FittedSet, Posterior
from qgptables.heavy_quark.inference.spec import Sampling, Tempering
from qgptables.heavy_quark.inference.training import tensor

# How much of the closure tests' chains is kept. It is plenty for a rank and for a median.
_MOST_CLOSURE_DRAWS = 500
_PAPER_MOCK_CHAINS = 8
_PAPER_MOCK_THINNING = 4

Report = Callable[[float], None]


def fit(
    likelihood: Likelihood, prior: Ranges, spec: Sampling, report: Report
) -> tuple[Posterior, float]:
    """Return the posterior, and the effective size of the importance sample that checks it."""
    target = _target(likelihood, prior, likelihood.observed)
    run = sampling.Run(chains=spec.chains, steps=spec.steps, draws=spec.draws, seed=spec.seed)
    if spec.method == "sgld":
        draws = sampling.paper_sgld(target, run, report)
    else:
        draws = sampling.metropolis_langevin(target, run, spec.tempering, report)
    best = _parameters(sampling.most_likely(target, draws, spec.ascent), prior)
    weighted = importance_means(
        target, spec.importance, count=spec.importance_points, seed=spec.seed
    )
    chi2, chi2_by_set = likelihood.chi2(likelihood.predict_exactly(Potential(*best)))
    posterior = Posterior(
        draws=_parameters(draws.points, prior),
        log_likelihood=draws.log_likelihood.numpy(),
        best=best,
        importance_means=prior.from_unit_cube(weighted.means),
        chi2=chi2,
        sets=_fitted_sets(likelihood, chi2_by_set),
    )
    return posterior, weighted.effective_size


def closure(
    joint: Likelihood,
    paper: Likelihood,
    held_out: Mapping[str, Solved],
    tempering: Tempering,
    *,
    steps: int,
    seed: int,
    report: Report,
) -> Closure:
    """Fit noisy mock data of each held-out potential by `joint`, and the paper's mock by `paper`.

    The prior is the whole design, since the held-out potentials were drawn from that. They are the
    same in every system.
    """
    design = _design_ranges(joint)
    truth = next(iter(held_out.values())).scaled
    draws = min(steps // 2, _MOST_CLOSURE_DRAWS)

    exact = joint.bin({name: solved.raa for name, solved in held_out.items()})
    noisy = _target(joint, design, joint.mock(exact, np.random.default_rng(seed)))
    run = sampling.Run(chains=len(truth), steps=steps, draws=draws, seed=seed)
    unit = sampling.metropolis_langevin(noisy, run, tempering, report, one_posterior=False).points
    ranks = (2 * unit.numpy() - 1 < truth[:, None]).mean(axis=1)

    noiseless = _target(paper, design, paper.predict_exactly(PAPER_MOCK))
    run = run._replace(chains=_PAPER_MOCK_CHAINS)
    unit = sampling.metropolis_langevin(noiseless, run, tempering, report).points
    paper_draws = _parameters(unit.flatten(0, 1)[::_PAPER_MOCK_THINNING], design)
    return Closure(ranks=ranks, paper_draws=paper_draws)


def _design_ranges(likelihood: Likelihood) -> Ranges:
    (ranges,) = {model.emulator.ranges for model in likelihood.models.values()}
    return ranges


def _target(likelihood: Likelihood, prior: Ranges, observed: Tensor) -> sampling.Target:
    """Return the likelihood of these data, as a function on the prior's unit cube."""
    low, high = tensor(to_scaled(prior.bounds(), _design_ranges(likelihood)))
    width = high - low
    return sampling.Target(lambda unit: likelihood(low + unit * width, observed), len(PARAMETERS))


def _parameters(unit: Tensor, prior: Ranges) -> Array:
    return prior.from_unit_cube(unit.double().numpy())


def _fitted_sets(likelihood: Likelihood, chi2_by_set: list[float]) -> list[FittedSet]:
    return [
        FittedSet(
            name=data.name,
            system=data.system,
            state=data.state,
            points=len(data.raa),
            coverage=data.coverage(likelihood.models[data.system].system),
            chi2=chi2,
        )
        for data, chi2 in zip(likelihood.sets, chi2_by_set, strict=True)
    ]
