"""Emulates R_AA: principal components and a Gaussian process make more samples, and a CNN learns them.

Inputs are the parameters scaled to [-1, 1] across the design. Both models work on ln(R_AA + 0.02), so that
strongly suppressed states keep their shape.
"""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from torch import Tensor
from torch.nn.functional import pad, relu

from qgptables.core.arrays import Array

_OFFSET = 0.02
_MOST_COMPONENTS = 24
_BATCH = 64


def augment(
    x: Array, raa: Array, x_check: Array, raa_check: Array, x_new: Array
) -> tuple[Array, int]:
    """Return R_AA at `x_new`, and the fewest components that come within 5% of the least error on the check set."""
    logs = np.log(raa + _OFFSET)
    pca = PCA(min(_MOST_COMPONENTS, len(x) - 1), svd_solver="full").fit(logs)
    scores = pca.transform(logs)
    kernel = ConstantKernel(10.0) * Matern(
        np.full(x.shape[1], 5.0), (0.1, 200), nu=2.5
    ) + WhiteKernel(1e-5, (1e-8, 1))
    with warnings.catch_warnings():
        warnings.simplefilter(
            "ignore", ConvergenceWarning
        )  # what counts is the held-out error, which is checked
        # The leading components set the kernel. Scaled alike, the small ones would ask it to fit noise.
        kernel = GaussianProcessRegressor(kernel).fit(x[:400], scores[:400, :4]).kernel_
    process = GaussianProcessRegressor(kernel, optimizer=None).fit(x, scores)

    def predict(points: Array, count: int) -> Array:
        return (
            np.exp(process.predict(points)[:, :count] @ pca.components_[:count] + pca.mean_)
            - _OFFSET
        )

    errors = np.array(
        [
            np.sqrt(np.mean((predict(x_check, k) - raa_check) ** 2))
            for k in range(1, scores.shape[1] + 1)
        ]
    )
    count = int(np.argmax(errors <= 1.05 * errors.min())) + 1
    return predict(x_new, count), count


@dataclass(frozen=True)
class Cnn:
    """Two convolutions along the six parameters, then layers of 320, 128 and all outputs, with ReLU: Sec. 3.1."""

    weights: Mapping[str, Tensor]

    def __call__(self, x: Tensor) -> Tensor:
        return self.logs(x).exp() - _OFFSET

    def logs(self, x: Tensor) -> Tensor:
        w = self.weights
        # The convolutions are products with sliding windows, which for six inputs is far quicker than conv1d.
        hidden = relu(pad(x, (1, 1)).unfold(-1, 3, 1) @ w["weight_0"] + w["bias_0"])
        hidden = relu(
            torch.cat([hidden[..., :-1, :], hidden[..., 1:, :]], dim=-1) @ w["weight_1"]
            + w["bias_1"]
        )
        return relu(hidden.flatten(-2) @ w["weight_2"] + w["bias_2"]) @ w["weight_3"] + w["bias_3"]


def train_cnn(
    x: Array, raa: Array, *, epochs: int, seed: int, report: Callable[[float], None]
) -> Cnn:
    """Adam on batches of 64, with an L2 penalty."""
    generator = torch.Generator().manual_seed(seed)
    inputs, targets = (
        torch.tensor(x, dtype=torch.float32),
        torch.tensor(np.log(raa + _OFFSET), dtype=torch.float32),
    )
    weights = {}
    for layer, (fan_in, fan_out) in enumerate([(3, 32), (64, 64), (320, 128), (128, raa.shape[1])]):
        noise = (
            2 * torch.rand(fan_in + 1, fan_out, generator=generator, dtype=torch.float32) - 1
        ) / fan_in**0.5
        weights[f"weight_{layer}"], weights[f"bias_{layer}"] = noise[1:].clone(), noise[0].clone()
    weights["bias_3"] = targets.mean(dim=0)
    cnn = Cnn({name: weight.requires_grad_() for name, weight in weights.items()})
    optimiser = torch.optim.Adam(cnn.weights.values(), weight_decay=1e-8, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, epochs * -(-len(x) // _BATCH), pct_start=0.1
    )
    for epoch in range(epochs):
        for rows in torch.randperm(len(x), generator=generator).split(_BATCH):
            optimiser.zero_grad()
            (targets[rows].exp() * (cnn.logs(inputs[rows]) - targets[rows]) ** 2).mean().backward()
            optimiser.step()
            schedule.step()
        report((epoch + 1) / epochs)
    # Dead units decay to subnormal numbers, which slow every later product many times over.
    return Cnn(
        {name: torch.where(w.abs() < 1e-12, 0, w).detach() for name, w in cnn.weights.items()}
    )
