"""Langevin sampling under a uniform prior on the unit cube, through u = sigmoid(z): Eq. (17).

A log-likelihood takes points (..., chains, 6) of the cube. Many chains advance in one batch.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

LogLikelihood = Callable[[Tensor], Tensor]
DIMENSION = 6
_POWERS = torch.tensor(
    [1.0, 0.35, 0.1], dtype=torch.float32
)  # of the likelihood, on the tempered copies
_TARGET_ACCEPTANCE = 0.57


class Draws(NamedTuple):
    points: Tensor  # (chains, draws, 6)
    log_likelihood: Tensor


class _Walkers(NamedTuple):
    z: Tensor
    value: Tensor  # the log-likelihood, with an axis of length one at the end
    slope: Tensor

    @classmethod
    def at(cls, log_likelihood: LogLikelihood, z: Tensor) -> "_Walkers":
        z = z.detach().requires_grad_()
        value = log_likelihood(z.sigmoid())
        return cls(z.detach(), value.detach()[..., None], torch.autograd.grad(value.sum(), z)[0])

    def target(self, power: Tensor | float) -> tuple[Tensor, Tensor]:
        """Return the log-density in z, and its gradient. The paper leaves out this Jacobian, and so its prior."""
        jacobian = (logsigmoid(self.z) + logsigmoid(-self.z)).sum(dim=-1, keepdim=True)
        return power * self.value + jacobian, power * self.slope - torch.tanh(self.z / 2)


def _from_prior(shape: tuple[int, ...], generator: torch.Generator) -> Tensor:
    return torch.rand(*shape, DIMENSION, generator=generator, dtype=torch.float32).logit(1e-3)


def metropolis_langevin(
    log_likelihood: LogLikelihood,
    *,
    chains: int,
    steps: int,
    draws: int,
    seed: int,
    report: Callable[[float], None],
    one_posterior: bool = True,
) -> Draws:
    """Each chain has tempered copies that it swaps with, which carry it between modes.

    The first quarter of the steps tunes the step size and the preconditioner, and is dropped. The chains pool
    their tuning if they share `one_posterior`.
    """
    generator, warm_up = torch.Generator().manual_seed(seed), steps // 4
    powers, shape = _POWERS[:, None, None], (len(_POWERS), chains)
    walkers = _Walkers.at(log_likelihood, _from_prior(shape, generator))
    root = torch.eye(DIMENSION, dtype=torch.float32).expand(*shape, -1, -1)  # of the preconditioner
    size = torch.full((*shape, 1), 0.2, dtype=torch.float32)
    keep, kept, history = (
        set(torch.linspace(steps - 1, warm_up, draws).round().int().tolist()),
        [],
        [],
    )
    for step in range(steps):
        noise = torch.randn(walkers.z.shape, generator=generator, dtype=torch.float32)
        density, slope = walkers.target(powers)
        push = noise + size / 2 * (slope[..., None, :] @ root)[..., 0, :]
        proposed = _Walkers.at(log_likelihood, walkers.z + size * (root @ push[..., None])[..., 0])
        new_density, new_slope = proposed.target(powers)
        way_back = push + size / 2 * (new_slope[..., None, :] @ root)[..., 0, :]
        log_ratio = (
            new_density
            - density
            + (noise.square() - way_back.square()).sum(dim=-1, keepdim=True) / 2
        )
        accept = torch.rand(size.shape, generator=generator).log() < log_ratio
        walkers = _swapped(
            _Walkers._make(map(torch.where, [accept] * 3, proposed, walkers)), step, generator
        )
        if step < warm_up:
            size = size * torch.exp(
                (accept.float() - _TARGET_ACCEPTANCE) * (0.01 + 0.1 * (1 - step / warm_up))
            )
            history.append(walkers.z)
            if step + 1 in (warm_up // 8, warm_up // 4, warm_up // 2, 3 * warm_up // 4):
                root = _covariance_root(
                    torch.stack(history[len(history) // 3 :], dim=2), pooled=one_posterior
                )
        elif step in keep:
            kept.append((walkers.z[0].sigmoid(), walkers.value[0, :, 0]))
        if step % 100 == 0:
            report(step / steps)
    return Draws._make(torch.stack(part, dim=1) for part in zip(*kept, strict=True))


def _swapped(walkers: _Walkers, step: int, generator: torch.Generator) -> _Walkers:
    """Offer one pair of neighbouring temperatures a swap; the pairs take turns."""
    cold = step % (len(_POWERS) - 1)
    gain = (_POWERS[cold] - _POWERS[cold + 1]) * (walkers.value[cold + 1] - walkers.value[cold])
    swap = torch.rand(gain.shape, generator=generator).log() < gain
    order = list(range(len(_POWERS)))
    order[cold : cold + 2] = cold + 1, cold
    return _Walkers._make(torch.where(swap, part[order], part) for part in walkers)


def _covariance_root(z: Tensor, *, pooled: bool) -> Tensor:
    """`z` is (temperatures, chains, steps, 6)."""
    samples = z.flatten(1, 2)[:, None] if pooled else z
    centred = samples - samples.mean(dim=2, keepdim=True)
    covariance = centred.mT @ centred / samples.shape[2] + 2e-3 * torch.eye(
        DIMENSION, dtype=z.dtype
    )
    return torch.linalg.cholesky(covariance).expand(*z.shape[:2], -1, -1)


def paper_step_size(step: int) -> float:
    """Eq. (19)."""
    return (
        3e-6 + (1e-3 - 3e-6) * (1 + math.cos(2 * math.pi * step / 6000)) / 2
        if step < 500_000
        else 1e-6
    )


def paper_sgld(
    log_likelihood: LogLikelihood,
    *,
    chains: int,
    steps: int,
    draws: int,
    seed: int,
    report: Callable[[float], None],
) -> Draws:
    """The paper's schedule, with no Metropolis step. Like the paper, it drops the first hundredth of the steps."""
    generator = torch.Generator().manual_seed(seed)
    walkers, kept = _Walkers.at(log_likelihood, _from_prior((chains,), generator)), []
    keep = set(
        torch.linspace(steps - 1, steps // 100, draws, dtype=torch.float64).round().int().tolist()
    )
    for step in range(steps):
        size, noise = (
            paper_step_size(step),
            torch.randn(walkers.z.shape, generator=generator, dtype=torch.float32),
        )
        walkers = _Walkers.at(
            log_likelihood, walkers.z + size * walkers.target(1.0)[1] + math.sqrt(2 * size) * noise
        )
        if step in keep:
            kept.append((walkers.z.sigmoid(), walkers.value[:, 0]))
        if step % 100 == 0:
            report(step / steps)
    return Draws._make(torch.stack(part, dim=1) for part in zip(*kept, strict=True))


def most_likely(log_likelihood: LogLikelihood, draws: Draws) -> Tensor:
    """Return the MAP point, which may lie on a face of the cube: projected ascent from the best draws."""
    best = draws.log_likelihood.flatten().argsort(descending=True)[:32]
    points = draws.points.flatten(0, 1)[best].requires_grad_()
    optimiser = torch.optim.Adam([points], lr=0.01, maximize=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 600)
    for _ in range(600):
        optimiser.zero_grad()
        log_likelihood(points).sum().backward()
        optimiser.step()
        schedule.step()
        points.data.clamp_(0, 1)
    candidates = torch.cat([points.detach(), draws.points.flatten(0, 1)[best[:1]]])
    return candidates[log_likelihood(candidates).argmax()]
