"""Langevin sampling under a uniform prior on the unit cube, through u = sigmoid(z): Eq. (17).

Many chains advance in one batch.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from qgptables.heavy_quark.inference.spec import Ascent, Tempering

_FACE_MARGIN = 1e-3  # chains start at least this far inside the cube
_REPORT_INTERVAL = 100

# The tuning of the Metropolis-adjusted chains. It sets their speed, not what they sample.
_WARM_UP_SHARE = 1 / 4
_FIRST_STEP_SIZE = 0.2
_EXTRA_TUNING_RATE = 0.1  # at the start of the warm-up; it falls to nothing
_LEAST_TUNING_RATE = 0.01
_PRECONDITION_AT = (1 / 8, 1 / 4, 1 / 2, 3 / 4)  # shares of the warm-up
_COVARIANCE_FLOOR = 2e-3

# The paper's schedule, Eq. (19).
_SGLD_LARGEST_STEP = 1e-3
_SGLD_SMALLEST_STEP = 3e-6
_SGLD_PERIOD = 6000
_SGLD_CYCLES_UNTIL = 500_000
_SGLD_FINAL_STEP = 1e-6
_SGLD_DROPS_ONE_IN = 100


class Target(NamedTuple):
    log_likelihood: Callable[[Tensor], Tensor]  # takes points (..., chain, dimension) of the cube
    dimension: int


class Run(NamedTuple):
    chains: int
    steps: int
    draws: int  # kept from each chain
    seed: int


class Draws(NamedTuple):
    points: Tensor  # (chain, draw, dimension)
    log_likelihood: Tensor

    def best(self, count: int) -> Tensor:
        """Return the likeliest points, as (count, dimension)."""
        ranking = self.log_likelihood.flatten().argsort(descending=True)
        return self.points.flatten(0, 1)[ranking[:count]]


class _Walkers(NamedTuple):
    z: Tensor
    log_likelihood: Tensor  # with an axis of length one at the end
    gradient: Tensor

    @classmethod
    def at(cls, target: Target, z: Tensor) -> "_Walkers":
        z = z.detach().requires_grad_()
        log_likelihood = target.log_likelihood(z.sigmoid())
        (gradient,) = torch.autograd.grad(log_likelihood.sum(), z)
        return cls(z.detach(), log_likelihood.detach()[..., None], gradient)

    @classmethod
    def from_prior(
        cls, target: Target, shape: tuple[int, ...], generator: torch.Generator
    ) -> "_Walkers":
        unit = torch.rand(*shape, target.dimension, generator=generator, dtype=torch.float32)
        return cls.at(target, unit.logit(_FACE_MARGIN))

    def log_density(self, power: Tensor) -> Tensor:
        """In z. The paper leaves out this Jacobian, without which the prior is not uniform."""
        jacobian = (logsigmoid(self.z) + logsigmoid(-self.z)).sum(dim=-1, keepdim=True)
        return power * self.log_likelihood + jacobian

    def force(self, power: Tensor | float) -> Tensor:
        """The gradient of `log_density`."""
        return power * self.gradient - torch.tanh(self.z / 2)

    def where(self, condition: Tensor, others: "_Walkers") -> "_Walkers":
        """Return these walkers where the condition holds, and the others elsewhere."""
        pairs = zip(self, others, strict=True)
        return _Walkers._make(torch.where(condition, own, other) for own, other in pairs)

    def select(self, index: int | list[int]) -> "_Walkers":
        return _Walkers._make(part[index] for part in self)


def metropolis_langevin(
    target: Target,
    run: Run,
    tempering: Tempering,
    report: Callable[[float], None],
    *,
    one_posterior: bool = True,
) -> Draws:
    """Return draws of chains that swap with hotter copies, which carry them between modes.

    The warm-up tunes the step size and the preconditioner, and is dropped. The chains pool their
    tuning if they share `one_posterior`.
    """
    generator = torch.Generator().manual_seed(run.seed)
    powers = torch.tensor(tempering.powers, dtype=torch.float32)[:, None, None]
    shape = (len(powers), run.chains)
    walkers = _Walkers.from_prior(target, shape, generator)
    step_size = torch.full((*shape, 1), _FIRST_STEP_SIZE, dtype=torch.float32)
    root = torch.eye(target.dimension, dtype=torch.float32).expand(*shape, -1, -1)

    warm_up = int(_WARM_UP_SHARE * run.steps)
    precondition_after = {int(share * warm_up) for share in _PRECONDITION_AT}
    kept_steps = _evenly_spaced(warm_up, run, torch.float32)
    visited = []
    kept = []
    for step in range(run.steps):
        walkers, accepted = _langevin_step(target, walkers, powers, step_size, root, generator)
        walkers = _swapped(walkers, powers, step, generator)
        if step < warm_up:
            rate = _LEAST_TUNING_RATE + _EXTRA_TUNING_RATE * (1 - step / warm_up)
            excess = accepted.float() - tempering.target_acceptance
            step_size = step_size * torch.exp(excess * rate)
            visited.append(walkers.z)
            if len(visited) in precondition_after:
                root = _covariance_root(visited, pooled=one_posterior)
        elif step in kept_steps:
            kept.append(walkers.select(0))
        if step % _REPORT_INTERVAL == 0:
            report(step / run.steps)
    return _draws(kept)


def _langevin_step(
    target: Target,
    walkers: _Walkers,
    powers: Tensor,
    step_size: Tensor,
    root: Tensor,
    generator: torch.Generator,
) -> tuple[_Walkers, Tensor]:
    """Return the walkers after one proposal, and which took it. root root^T preconditions it."""

    def half_kick(at: _Walkers) -> Tensor:
        return step_size / 2 * (at.force(powers)[..., None, :] @ root)[..., 0, :]

    noise = torch.randn(walkers.z.shape, generator=generator, dtype=torch.float32)
    push = noise + half_kick(walkers)
    proposed = _Walkers.at(target, walkers.z + step_size * (root @ push[..., None])[..., 0])
    noise_back = push + half_kick(proposed)
    asymmetry = (noise.square() - noise_back.square()).sum(dim=-1, keepdim=True) / 2
    log_ratio = proposed.log_density(powers) - walkers.log_density(powers) + asymmetry
    accepted = _accepts(log_ratio, generator)
    return proposed.where(accepted, walkers), accepted


def _swapped(walkers: _Walkers, powers: Tensor, step: int, generator: torch.Generator) -> _Walkers:
    """Offer one pair of neighbouring temperatures a swap. The pairs take turns."""
    cold = step % (len(powers) - 1)
    hot = cold + 1
    gain = walkers.log_likelihood[hot] - walkers.log_likelihood[cold]
    accepted = _accepts((powers[cold] - powers[hot]) * gain, generator)
    order = [*range(cold), hot, cold, *range(hot + 1, len(powers))]
    return walkers.select(order).where(accepted, walkers)


def _accepts(log_ratio: Tensor, generator: torch.Generator) -> Tensor:
    return torch.rand(log_ratio.shape, generator=generator, dtype=torch.float32).log() < log_ratio


def _covariance_root(visited: list[Tensor], *, pooled: bool) -> Tensor:
    """Return the Cholesky factor for each walker. The first third of the steps is left out."""
    z = torch.stack(visited[len(visited) // 3 :], dim=2)  # (temperature, chain, step, dimension)
    samples = z.flatten(1, 2)[:, None] if pooled else z
    centred = samples - samples.mean(dim=2, keepdim=True)
    floor = _COVARIANCE_FLOOR * torch.eye(z.shape[-1], dtype=z.dtype)
    covariance = centred.mT @ centred / samples.shape[2] + floor
    return torch.linalg.cholesky(covariance).expand(*z.shape[:2], -1, -1)


def paper_step_size(step: int) -> float:
    """Return the step size of the paper's SGLD: Eq. (19)."""
    if step >= _SGLD_CYCLES_UNTIL:
        return _SGLD_FINAL_STEP
    cycle = (1 + math.cos(2 * math.pi * step / _SGLD_PERIOD)) / 2
    return _SGLD_SMALLEST_STEP + (_SGLD_LARGEST_STEP - _SGLD_SMALLEST_STEP) * cycle


def paper_sgld(target: Target, run: Run, report: Callable[[float], None]) -> Draws:
    """Return draws by the paper's schedule and burn-in, with no Metropolis step."""
    generator = torch.Generator().manual_seed(run.seed)
    walkers = _Walkers.from_prior(target, (run.chains,), generator)
    kept_steps = _evenly_spaced(run.steps // _SGLD_DROPS_ONE_IN, run, torch.float64)
    kept = []
    for step in range(run.steps):
        size = paper_step_size(step)
        noise = torch.randn(walkers.z.shape, generator=generator, dtype=torch.float32)
        z = walkers.z + size * walkers.force(1.0) + math.sqrt(2 * size) * noise
        walkers = _Walkers.at(target, z)
        if step in kept_steps:
            kept.append(walkers)
        if step % _REPORT_INTERVAL == 0:
            report(step / run.steps)
    return _draws(kept)


def _evenly_spaced(first: int, run: Run, precision: torch.dtype) -> set[int]:
    steps = torch.linspace(run.steps - 1, first, run.draws, dtype=precision)
    return set(steps.round().int().tolist())


def _draws(kept: list[_Walkers]) -> Draws:
    return Draws(
        points=torch.stack([walkers.z.sigmoid() for walkers in kept], dim=1),
        log_likelihood=torch.cat([walkers.log_likelihood for walkers in kept], dim=1),
    )


def most_likely(target: Target, draws: Draws, ascent: Ascent) -> Tensor:
    """Return the point of the highest likelihood, which may lie on a face of the cube."""
    best_draws = draws.best(ascent.starts)
    points = best_draws.clone().requires_grad_()
    optimiser = torch.optim.Adam([points], lr=ascent.learning_rate, maximize=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, ascent.steps)
    for _ in range(ascent.steps):
        optimiser.zero_grad()
        target.log_likelihood(points).sum().backward()
        optimiser.step()
        schedule.step()
        points.data.clamp_(0, 1)
    candidates = torch.cat([points.detach(), best_draws[:1]])
    return candidates[target.log_likelihood(candidates).argmax()]
