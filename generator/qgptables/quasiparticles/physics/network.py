"""The paper's small sigmoid networks. Many seeds are evaluated and trained as one batch."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from qgptables.quasiparticles.physics import dqpm

HIDDEN = (24, 12, 12)
Weights = Mapping[str, Tensor]  # "weight_0" (seeds, in, out), "bias_0" (seeds, 1, out), ...


def initial_weights(inputs: int, outputs: int, seeds: Sequence[int]) -> dict[str, Tensor]:
    """Glorot-uniform weights and zero biases. Each seed has its own stream, whatever others train with it."""
    generators = [torch.Generator().manual_seed(seed) for seed in seeds]
    weights = {}
    for layer, shape in enumerate(pairwise((inputs, *HIDDEN, outputs))):
        uniform = torch.stack(
            [torch.rand(shape, generator=g, dtype=torch.float64) for g in generators]
        )
        weights[f"weight_{layer}"] = (2 * uniform - 1) * (6 / sum(shape)) ** 0.5
        weights[f"bias_{layer}"] = torch.zeros(len(seeds), 1, shape[1], dtype=torch.float64)
    return weights


def forward(weights: Weights, inputs: Tensor) -> Tensor:
    """Take inputs (points, in) to outputs (seeds, points, out)."""
    x = inputs.expand(len(weights["weight_0"]), *inputs.shape)
    for layer in range(len(HIDDEN) + 1):
        x = torch.baddbmm(
            weights[f"bias_{layer}"], x.sigmoid() if layer else x, weights[f"weight_{layer}"]
        )
    return x


def partons(weights: Weights, t_gev: Tensor, mass_shift_gev: float) -> dqpm.Partons:
    """The squared outputs are g alone, or A_g, A_q, g and the three widths over T."""
    outputs, shift = forward(weights, t_gev[:, None]) ** 2, mass_shift_gev / t_gev
    if outputs.shape[-1] == 1:
        return dqpm.partons(outputs[..., 0], shift)
    factors, g, widths = outputs.split([2, 1, 3], dim=-1)
    return dqpm.partons(g[..., 0], shift, factors, widths)


def adam(
    start: Weights,
    loss: Callable[[Weights], Tensor],
    *,
    steps: int,
    report: Callable[[float], None],
) -> Weights:
    """Adam at 0.005, times 0.9 every 1000 steps, with the epsilon of Keras, which the paper uses."""
    weights = {name: weight.clone().requires_grad_() for name, weight in start.items()}
    optimiser = torch.optim.Adam(weights.values(), lr=0.005, eps=1e-7, fused=True)
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, step_size=1000, gamma=0.9)
    for step in range(steps):
        optimiser.zero_grad()
        loss(weights).sum().backward()
        optimiser.step()
        schedule.step()
        if step % 100 == 0:
            report(step / steps)
    return {name: weight.detach() for name, weight in weights.items()}
