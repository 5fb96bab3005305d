"""Starts a batch of networks, and trains it."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from qgptables.quasiparticles.physics.setups.network import Networks
from qgptables.quasiparticles.training.spec import Architecture, Optimiser

Track = Callable[[range], Iterable[int]]  # goes through the steps, and may report the progress


def initial_networks(
    architecture: Architecture, *, inputs: int, outputs: int, seeds: Sequence[int]
) -> Networks:
    """Return one network per seed, with Glorot-uniform weights and zero biases.

    Each seed has its own random stream, so its network does not depend on the other seeds.
    """
    generators = [torch.Generator().manual_seed(seed) for seed in seeds]
    weights = []
    biases = []
    for fan_in, fan_out in pairwise((inputs, *architecture.hidden_units, outputs)):
        uniform = [
            torch.rand(fan_in, fan_out, generator=generator, dtype=torch.float64)
            for generator in generators
        ]
        glorot_limit = math.sqrt(6 / (fan_in + fan_out))
        weights.append((2 * torch.stack(uniform) - 1) * glorot_limit)
        biases.append(torch.zeros(len(seeds), fan_out, dtype=torch.float64))
    return Networks(weights, biases)


def minimise(
    loss: Callable[[Networks], Tensor], start: Networks, optimiser: Optimiser, steps: Iterable[int]
) -> Networks:
    """Return the networks, as NumPy arrays, after these steps of Adam on the sum of the losses."""
    networks = start.converted(lambda tensor: tensor.clone().requires_grad_())
    adam = torch.optim.Adam(
        [*networks.weights, *networks.biases],
        lr=optimiser.learning_rate,
        eps=optimiser.epsilon,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.StepLR(
        adam, step_size=optimiser.decay_steps, gamma=optimiser.decay
    )
    for _ in steps:
        adam.zero_grad()
        loss(networks).sum().backward()
        adam.step()
        schedule.step()
    return networks.converted(lambda tensor: tensor.detach().numpy())
