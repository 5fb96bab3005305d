"""The two fits: a setup's networks to the lattice, and the surrogates to the closed form."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.lattice.fit.measurement import Measurement
from qgptables.quasiparticles.physics.setups import ansatz, surrogate
from qgptables.quasiparticles.physics.setups.network import Networks
from qgptables.quasiparticles.physics.setups.surrogate import Surrogate
from qgptables.quasiparticles.physics.thermodynamics import Integrals, closed_form
from qgptables.quasiparticles.training.adam import Track, initial_networks, minimise
from qgptables.quasiparticles.training.loss import Loss
from qgptables.quasiparticles.training.spec import SetupSpec, SurrogateSpec, SurrogateTraining
from qgptables.quasiparticles.training.tabulated import tabulated


class SetupFit(NamedTuple):
    networks: Networks  # one for each seed
    losses: Array  # by the closed form, whatever the training saw


def fit_setup(
    spec: SetupSpec, points: Mapping[str, Measurement], stand_in: Surrogate | None, track: Track
) -> SetupFit:
    """Train all of a setup's seeds, through the surrogate if there is one."""
    integrals: Integrals = tabulated
    if stand_in:
        integrals = Surrogate(stand_in.networks.converted(torch.tensor), stand_in.centre)
    start = initial_networks(
        spec.architecture,
        inputs=len(ansatz.INPUTS),
        outputs=len(ansatz.OUTPUTS[spec.setup.outputs]),
        seeds=spec.training.all_seeds,
    )
    loss = Loss(spec, points)
    steps = track(range(spec.training.steps))
    networks = minimise(partial(loss, integrals=integrals), start, spec.optimiser, steps)
    return SetupFit(networks, loss(networks.converted(torch.tensor), closed_form).numpy())


def fit_surrogate(spec: SurrogateSpec, track: Track) -> Networks:
    """Minimise the mean squared error, as in arXiv:2311.15984, Appendix A."""
    mass, width = sample_points(spec.training)
    exact = torch.stack(closed_form(mass, width))

    def loss(networks: Networks) -> Tensor:
        estimate = torch.stack(Surrogate(networks, spec.centre)(mass, width))
        return (estimate - exact).square().mean(dim=-1)

    start = initial_networks(
        spec.architecture,
        inputs=len(surrogate.INPUTS),
        outputs=len(surrogate.OUTPUTS),
        seeds=range(spec.training.seed, spec.training.seed + len(surrogate.NETWORKS)),
    )
    return minimise(loss, start, spec.optimiser, track(range(spec.training.steps)))


def sample_points(training: SurrogateTraining) -> tuple[Tensor, Tensor]:
    """Return values of m/T and of gamma/T, denser where they are small."""
    sobol = torch.quasirandom.SobolEngine(dimension=2, scramble=True, seed=training.seed)
    mass_shares, width_shares = sobol.draw(training.samples, dtype=torch.float64).square().T
    masses = _spread(mass_shares, *training.mass_over_t)
    widths = _spread(width_shares, *training.width_over_t)
    return masses, widths


def _spread(shares: Tensor, low: float, high: float) -> Tensor:
    return low + (high - low) * shares
