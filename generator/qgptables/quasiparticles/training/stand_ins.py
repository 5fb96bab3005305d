"""Cheap stand-ins for the thermodynamic integrals, used during training and never for a published number."""

from collections.abc import Callable

import torch
from torch import Tensor

from qgptables.quasiparticles.physics import network
from qgptables.quasiparticles.physics.plasma import Integrals, closed_form

MASS_RANGE, WIDTH_RANGE = (0.2, 10.0), (0.02, 6.2)  # over T: where the paper trains its surrogates
_TABLE_NODES, _TABLE_REACH = 400, 6.0  # even in sqrt(m/T) and sqrt(gamma/T), so up to 36 T


def tabulated() -> Integrals:
    """Return the closed form, interpolated bilinearly in its logarithm."""
    axis = (
        torch.linspace(0, _TABLE_REACH, _TABLE_NODES, dtype=torch.float64).square().clamp(min=1e-6)
    )
    table = torch.stack([closed_form(axis, width) for width in axis], dim=1).log()[None]

    def interpolate(mass: Tensor, width: Tensor) -> Tensor:
        place = torch.stack([mass, width], dim=-1).sqrt() * (2 / _TABLE_REACH) - 1
        logs = torch.nn.functional.grid_sample(
            table, place.reshape(1, 1, -1, 2), padding_mode="border", align_corners=True
        )
        return logs.reshape(3, *mass.shape).exp()

    return interpolate


def surrogate(weights: network.Weights) -> Integrals:
    """Return the paper's two surrogates: one for the entropies, one for the susceptibility."""

    def evaluate(mass: Tensor, width: Tensor) -> Tensor:
        inputs = torch.stack([mass - 3, width - 1], dim=-1).reshape(-1, 2)
        entropies, chi = network.forward(weights, inputs)
        return torch.cat([entropies.T, chi.T[:1]]).reshape(3, *mass.shape)

    return evaluate


def train_surrogate(*, steps: int, seed: int, report: Callable[[float], None]) -> network.Weights:
    """Minimise the mean squared error, as in the paper's Appendix A. The integrals do not depend on T itself."""
    mass, width = sample_range(600, seed)
    exact = closed_form(mass, width)
    start = network.initial_weights(2, 2, [seed, seed + 1])
    return network.adam(
        start,
        lambda w: (surrogate(w)(mass, width) - exact).square().mean(dim=1),
        steps=steps,
        report=report,
    )


def sample_range(count: int, seed: int) -> tuple[Tensor, Tensor]:
    """Return masses and widths over T, denser where they are small."""
    unit = (
        torch.quasirandom.SobolEngine(2, scramble=True, seed=seed).draw(count, dtype=torch.float64)
        ** 2
    )
    mass, width = (
        low + (high - low) * u
        for (low, high), u in zip((MASS_RANGE, WIDTH_RANGE), unit.T, strict=True)
    )
    return mass, width
