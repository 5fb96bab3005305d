"""Trains an emulator: a Gaussian process makes more samples, and a CNN learns them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, relu

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.observables import Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS, Potential, Ranges
from qgptables.heavy_quark.inference.augmentation import Samples, augment
from qgptables.heavy_quark.inference.design import Solved, from_scaled, toward_faces
from qgptables.heavy_quark.inference.emulator import (
    FIRST_WINDOW,
    SECOND_WINDOW,
    Cnn,
    Emulator,
    Layer,
    Layers,
    Operations,
    OutputLayout,
)
from qgptables.heavy_quark.inference.spec import Augmentation, EmulatorSpec, Network

# Dead units decay to subnormal numbers, which slow every later product many times over.
_LEAST_WEIGHT = 1e-12
_E_FOLDS_PER_UNIT = 2  # of V_I, so that it spans about as much as a scaled parameter


def _padded_windows(values: Tensor) -> Tensor:
    return pad(values, (FIRST_WINDOW // 2, FIRST_WINDOW // 2)).unfold(-1, FIRST_WINDOW, 1)


_TORCH = Operations(
    relu=relu,
    exp=torch.exp,
    join=partial(torch.cat, dim=-1),
    padded_windows=_padded_windows,
)


def tensor(array: Array) -> Tensor:
    """Return the array in the precision that the emulators and the chains work in."""
    return torch.tensor(array, dtype=torch.float32)


def on_torch(cnn: Cnn) -> Cnn:
    """Return the same network, taking and returning tensors."""
    return replace(cnn, layers=cnn.layers.map(tensor), operations=_TORCH)


def train_emulator(
    design: Solved,
    spec: EmulatorSpec,
    *,
    nodes: Nodes,
    ranges: Ranges,
    report: Callable[[float], None],
) -> tuple[Emulator, int]:
    """Return the emulator, and the number of principal components behind it."""
    layout = OutputLayout(nodes)
    raa = layout.flatten(design.raa).astype(float)
    checked = len(raa) // spec.check_one_in
    seen = _as_the_process_sees(design.scaled, ranges, spec.augmentation)
    check = Samples(seen[:checked], raa[:checked])
    known = Samples(seen[checked:], raa[checked:])

    rng = np.random.default_rng(spec.seed)
    wanted = toward_faces(rng.uniform(-1, 1, (spec.samples, design.scaled.shape[1])))
    wanted_seen = _as_the_process_sees(wanted, ranges, spec.augmentation)
    samples, components = augment(known, check, wanted_seen, spec.augmentation, offset=spec.offset)
    cnn = train_cnn(Samples(wanted, samples.raa), spec, report)
    residuals = (on_torch(cnn)(tensor(design.scaled[:checked])) - tensor(check.raa)).numpy()
    return Emulator(cnn=cnn, layout=layout, ranges=ranges, residuals=residuals), components


def _as_the_process_sees(scaled: Array, ranges: Ranges, spec: Augmentation) -> Array:
    if not spec.probes_fm:
        return scaled
    potentials = Potential(*from_scaled(scaled, ranges).T)
    _, imaginary = potentials.hot(spec.probe_gev, np.array(spec.probes_fm)[:, None])
    kept = [PARAMETERS.index(name) for name in ("a0", "a4", "t_switch")]
    return np.column_stack([scaled[:, kept], np.log(-imaginary).T / _E_FOLDS_PER_UNIT])


def train_cnn(samples: Samples, spec: EmulatorSpec, report: Callable[[float], None]) -> Cnn:
    """Return a network on NumPy's arrays, fitted to the samples in ln(R_AA + offset)."""
    generator = torch.Generator().manual_seed(spec.seed)
    inputs = tensor(samples.scaled)
    targets = tensor(np.log(samples.raa + spec.offset))
    layers = _initial_layers(spec.network, inputs.shape[1], targets, generator)
    cnn = Cnn(layers.map(Tensor.requires_grad_), spec.offset, _TORCH)

    weights = [array for layer in cnn.layers for array in layer]
    optimiser = torch.optim.Adam(weights, weight_decay=spec.optimiser.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        max_lr=spec.optimiser.peak_learning_rate,
        total_steps=spec.epochs * math.ceil(len(inputs) / spec.optimiser.batch),
        pct_start=spec.optimiser.warm_up_share,
    )
    for epoch in range(spec.epochs):
        for rows in torch.randperm(len(inputs), generator=generator).split(spec.optimiser.batch):
            optimiser.zero_grad()
            # This weight lies between those for the relative and for the absolute error of R_AA.
            loss = (targets[rows].exp() * (cnn.logs(inputs[rows]) - targets[rows]) ** 2).mean()
            loss.backward()
            optimiser.step()
            schedule.step()
        report((epoch + 1) / spec.epochs)
    return Cnn(cnn.layers.map(_without_dead_units), spec.offset)


def _initial_layers(
    network: Network, parameters: int, targets: Tensor, generator: torch.Generator
) -> Layers:
    def random_layer(inputs: int, outputs: int) -> Layer:
        uniform = torch.rand(inputs + 1, outputs, generator=generator, dtype=torch.float32)
        values = (2 * uniform - 1) / inputs**0.5
        return Layer(weight=values[1:].clone(), bias=values[0].clone())

    positions = parameters - SECOND_WINDOW + 1
    return Layers(
        first=random_layer(FIRST_WINDOW, network.first_channels),
        second=random_layer(SECOND_WINDOW * network.first_channels, network.second_channels),
        dense=random_layer(positions * network.second_channels, network.dense_units),
        output=random_layer(network.dense_units, targets.shape[1])._replace(bias=targets.mean(0)),
    )


def _without_dead_units(weights: Tensor) -> Array:
    return torch.where(weights.abs() < _LEAST_WEIGHT, 0, weights).detach().numpy()
