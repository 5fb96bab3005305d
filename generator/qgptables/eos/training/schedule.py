"""Trains one model: the central one from random weights, a member from the central one."""

from collections.abc import Callable
from itertools import count

from qgptables.eos.product.settings import Training
from qgptables.eos.training import network, paper
from qgptables.eos.training.least_squares import minimise
from qgptables.eos.training.network import Weights
from qgptables.eos.training.objective import Objective
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.hadrons.gas import HadronGas

_WEIGHT_DECAY = 0.3
_COARSE = 0.3  # the density of points in the first phase


def train(
    curves: Curves,
    gas: HadronGas,
    settings: Training,
    *,
    steps: int,
    start: Weights | None,
    report: Callable[[float], None],
) -> Weights:
    done = count(1)

    def on_step() -> None:
        report(next(done) / steps)

    shape = {"layers": settings.layers, "width": settings.width, "seed": settings.seed}
    if settings.method == "paper":
        weights = start or network.initial_weights(inputs=4, output=-0.5, **shape)
        return paper.train(weights, curves, steps=steps, density=settings.density, on_step=on_step)

    weights = start or network.initial_weights(inputs=5, output=2.5, **shape)
    coarse_steps = 0 if start else steps // 4
    coarse = Objective(curves, gas, density=_COARSE * settings.density, seed=settings.seed)
    objective = Objective(curves, gas, density=settings.density, seed=settings.seed)
    stable = [*objective.fit_terms(), objective.stability()]
    # Smoothness comes last: it inverts the Hessian, so it could not pass through an unstable state.
    for terms, phase_steps, density in [
        (coarse.fit_terms(), coarse_steps, coarse.density),
        (stable, steps // 8, objective.density),
        ([*stable, objective.smoothness()], steps - coarse_steps - steps // 8, objective.density),
    ]:
        weights = minimise(
            weights, terms, steps=phase_steps, decay=_WEIGHT_DECAY * density, on_step=on_step
        )
    return weights
