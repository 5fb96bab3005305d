"""Fits the potential to measured R_AA, and to mock data whose potential is known."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor

from qgptables.heavy_quark.forward.cold_matter import Ingredients
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_MOCK, Potential, Ranges
from qgptables.heavy_quark.inference import sampling
from qgptables.heavy_quark.inference.design import Solved
from qgptables.heavy_quark.inference.importance import importance_means
from qgptables.heavy_quark.inference.likelihood import Likelihood
from qgptables.heavy_quark.inference.posterior import Closure, FittedSet, Posterior
from qgptables.heavy_quark.inference.space import Space
from qgptables.heavy_quark.inference.spec import (
    Ascent,
    Assumptions,
    FitAssumptions,
    Sampling,
    Tempering,
)
from qgptables.heavy_quark.inference.wilson_lines import WilsonLines

# How much of the closure tests' chains is kept. It is plenty for a rank and for a median.
_MOST_CLOSURE_DRAWS = 500
_PAPER_MOCK_CHAINS = 8
_PAPER_MOCK_THINNING = 4

Report = Callable[[float], None]


def fit(
    likelihood: Likelihood, space: Space, spec: Sampling, report: Report
) -> tuple[Posterior, float]:
    """Return the posterior, and the effective size of the importance sample that checks it."""
    target = target_of(likelihood, space, likelihood.observed)
    run = sampling.Run(chains=spec.chains, steps=spec.steps, draws=spec.draws, seed=spec.seed)
    if spec.method == "sgld":
        draws = sampling.paper_sgld(target, run, report)
    else:
        draws = sampling.metropolis_langevin(target, run, spec.tempering, report)
    best_unit = best_point(likelihood, space, draws, spec.ascent)
    best = space.potential_at(best_unit.double().numpy())
    weighted = importance_means(
        target, spec.importance, count=spec.importance_points, seed=spec.seed
    )
    best_ingredients = space.point(best_unit).ingredients
    exact = likelihood.predict_exactly(Potential(*best), best_ingredients)
    chi2, chi2_by_set = likelihood.chi2(exact)

    points = space.point(draws.points)
    ingredients = points.ingredients._asdict().items()
    shifts = likelihood.draw_shifts(likelihood.predict(points), np.random.default_rng(spec.seed))
    posterior = Posterior(
        draws=space.potential_at(draws.points.double().numpy()),
        extras={name: values.numpy() for name, values in ingredients} | shifts,
        log_likelihood=draws.log_likelihood.numpy(),
        best=best,
        importance_means=space.potential_at(weighted.means),
        chi2=chi2 + float(space.penalty(best_ingredients)),
        sets=_fitted_sets(likelihood, chi2_by_set),
    )
    return posterior, weighted.effective_size


def best_point(
    likelihood: Likelihood, space: Space, draws: sampling.Draws, ascent: Ascent
) -> Tensor:
    """Return the point of the unit cube that the Schroedinger equation finds most likely."""

    def exact_log_likelihood(unit: Tensor) -> float:
        potential = Potential(*space.potential_at(unit.double().numpy()))
        ingredients = space.point(unit).ingredients
        predicted = likelihood.predict_exactly(potential, ingredients)
        other_chi2 = space.penalty(ingredients) + space.lattice_chi2(unit)
        return float(likelihood.of_prediction(predicted) - other_chi2 / 2)

    ascended = sampling.most_likely(
        target_of(likelihood, space, likelihood.observed), draws, ascent
    )
    return max([ascended, *draws.best(ascent.solved)], key=exact_log_likelihood)


def closure(
    joint: Likelihood,
    paper: Likelihood,
    held_out: Mapping[str, Solved],
    tempering: Tempering,
    *,
    assumptions: FitAssumptions,
    paper_prior: Ranges,
    steps: int,
    seed: int,
    report: Report,
) -> Closure:
    """Fit noisy mock data of each held-out potential by `joint`, and the paper's mock by `paper`.

    The first prior is the whole design, since the held-out potentials were drawn from that. They
    are the same in every system. The ingredients of the mock data are drawn from their prior.
    Those data are R_AA alone, since the Wilson lines need no emulator.
    """
    design = _design_ranges(joint)
    truth = next(iter(held_out.values())).scaled
    draws = min(steps // 2, _MOST_CLOSURE_DRAWS)

    rng = np.random.default_rng(seed)
    space = space_of(joint, design, assumptions.joint)
    parts = {name: solved.raa for name, solved in held_out.items()}
    exact = joint.bin(parts, space.draw_ingredients(len(truth), rng))
    noisy = target_of(joint, space, joint.mock(exact, rng))
    run = sampling.Run(chains=len(truth), steps=steps, draws=draws, seed=seed)
    unit = sampling.metropolis_langevin(noisy, run, tempering, report, one_posterior=False).points
    ranks = (space.point(unit).scaled.numpy() < truth[:, None]).mean(axis=1)

    space = space_of(paper, paper_prior, assumptions.paper)
    nothing = Ingredients(torch.zeros(()), torch.zeros(()))
    noiseless = target_of(paper, space, paper.predict_exactly(PAPER_MOCK, nothing))
    run = run._replace(chains=_PAPER_MOCK_CHAINS)
    unit = sampling.metropolis_langevin(noiseless, run, tempering, report).points
    thinned = unit.flatten(0, 1)[::_PAPER_MOCK_THINNING]
    return Closure(ranks=ranks, paper_draws=space.potential_at(thinned.double().numpy()))


def _design_ranges(likelihood: Likelihood) -> Ranges:
    (ranges,) = {model.emulator.ranges for model in likelihood.models.values()}
    return ranges


def space_of(
    likelihood: Likelihood,
    prior: Ranges,
    assumptions: Assumptions,
    lattice: WilsonLines | None = None,
) -> Space:
    (vacuum,) = {model.forward.bottomonium.vacuum for model in likelihood.models.values()}
    design = _design_ranges(likelihood)
    return Space(
        prior=prior, design=design, assumptions=assumptions, vacuum=vacuum, lattice=lattice
    )


def target_of(likelihood: Likelihood, space: Space, observed: Tensor) -> sampling.Target:
    """Return the likelihood of these data, those on p+A and the lattice, on the unit cube."""

    def log_likelihood(unit: Tensor) -> Tensor:
        point = space.point(unit)
        other_chi2 = space.penalty(point.ingredients) + space.lattice_chi2(unit)
        return likelihood(point, observed) - other_chi2 / 2

    return sampling.Target(log_likelihood, space.dimension)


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
