"""The default method: the phases in which the terms of its loss are minimised."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from qgptables.eos.training.least_squares import Term, minimise
from qgptables.eos.training.loss import finite_density, likeness, penalties, zero_density
from qgptables.eos.training.loss.cumulants import cumulants
from qgptables.eos.training.loss.points import Problem
from qgptables.eos.training.loss.spec import Loss, LossOfMember
from qgptables.eos.training.network import Weights
from qgptables.eos.training.spec import MassConstraints, Schedule
from qgptables.lattice.hadrons.gas import HadronGas


def train(
    start: Weights,
    problem: Problem,
    loss: Loss,
    constraints: MassConstraints,
    schedule: Schedule,
    *,
    steps: int,
    is_random: bool,
    start_gas: HadronGas,
    on_step: Callable[[], None],
) -> Weights:
    """Return the trained weights. Only a start that `is_random` needs the coarse phase.

    A member starts from the central model, whose shape it must keep. `start_gas` is that one's gas.
    """

    def phase(
        weights: Weights, terms: list[Term], steps: int, density: float, **more: Any
    ) -> Weights:
        return minimise(
            weights,
            terms,
            steps=steps,
            decay=schedule.weight_decay * density,
            damping=schedule.first_damping,
            on_step=on_step,
            **more,
        )

    coarse_steps = int(steps * schedule.coarse_share) if is_random else 0
    stability_steps = int(steps * schedule.stability_share)
    weights = start
    if coarse_steps:
        coarse = replace(problem, density=schedule.coarse_density * problem.density)
        weights = phase(weights, fit_terms(coarse, loss, constraints), coarse_steps, coarse.density)

    terms = fit_terms(problem, loss, constraints)
    outskirts = problem.sample_outskirts(loss.outskirts) if isinstance(loss, LossOfMember) else None
    stability = penalties.stability(problem, loss.stability, outskirts)
    if stability_steps:
        weights = phase(weights, [*terms, stability], stability_steps, problem.density)

    # Smoothness comes last: it inverts the Hessian, so it could not pass through an unstable state.
    smoothness = [penalties.smoothness(problem, loss.smoothness)]
    if isinstance(loss, LossOfMember):
        central = likeness.Central(start, start_gas)
        smoothness.append(likeness.sound_shape(problem, central, loss.sound_shape))
        smoothness.append(likeness.kurtosis_shape(problem, central, loss.kurtosis_shape))

    search = loss.stability.search
    last_steps = steps - coarse_steps - stability_steps

    def with_unstable_points(step: int, weights: Weights) -> list[Term] | None:
        nonlocal stability
        if step % search.every != search.every - 1:
            return None
        finer = replace(
            problem, density=search.density * problem.density, seed=problem.seed + step + 1
        )
        edges = None
        if search.edge_points:
            edges = problem.model.domain.sample_edges(
                problem.count(search.edge_points), seed=finer.seed
            )
        fresh = penalties.stability(finer, loss.stability, edges)
        if step >= last_steps and penalties.is_slow_enough(fresh, weights, loss.stability):
            return []
        judged = penalties.SOUND if search.rank_by == "sound" else slice(None)
        stability = stability.with_worst_of(fresh, weights, search.most_added, judged)
        return [*terms, stability, *smoothness]

    return phase(
        weights,
        [*terms, stability, *smoothness],
        last_steps + search.overtime,
        problem.density,
        revise=with_unstable_points,
    )


def fit_terms(problem: Problem, loss: Loss, constraints: MassConstraints) -> list[Term]:
    """Return the terms that have a target, unlike the penalties."""
    t_prime_from_gev = loss.t_prime_from_gev if isinstance(loss, LossOfMember) else 0.0
    terms = [
        zero_density.second_order(problem, loss, constraints),
        zero_density.fourth_order(problem, loss),
        zero_density.higher_orders(problem, loss),
        finite_density.gas_match(problem, loss.gas),
        finite_density.t_prime(problem, loss.t_prime, t_prime_from_gev),
        cumulants(problem, loss.cumulants, loss.t_prime),
    ]
    if isinstance(loss, LossOfMember):
        terms.append(penalties.mixing(problem, loss.mixing))
    return terms
