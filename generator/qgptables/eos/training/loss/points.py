"""Where the terms of the loss are evaluated, and the blended model at those points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.stats import qmc
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.eos.physics.regions import Region, points_at
from qgptables.eos.physics.spec import BlendedModel, Features
from qgptables.eos.training import jet, pressure
from qgptables.eos.training.loss.spec import Outskirts, Patch, TPrime
from qgptables.eos.training.network import Weights
from qgptables.lattice.fit import t_prime
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.hadrons.gas import HadronGas

_FEWEST_POINTS = 8  # however low the density


class Blend(NamedTuple):
    """Points, and the jets there that no weight changes. A jet's own axis comes last."""

    points: Tensor
    gas: Tensor
    parton_share: Tensor

    def in_groups(self, size: int) -> "Blend":
        """Return the same, with this many consecutive points in each row."""
        return Blend._make(part.unflatten(0, (-1, size)) for part in self)


class Prediction(NamedTuple):
    """The model in units of T, as in `State`."""

    pressure: Tensor
    gradient: Tensor
    hessian: Tensor
    masses: Tensor  # jets (15, ..., 3)


@dataclass(frozen=True, kw_only=True)
class Problem:
    """What one model is fitted to, and on how many points."""

    model: BlendedModel
    curves: Curves
    gas: HadronGas
    density: float
    seed: int
    next_order: float = 0.0  # of the T' expansion

    def radial_slope(self, t_gev: Array, mu_over_t: Array, spec: TPrime) -> Array:
        """Return the sum of mu_X n_X / T^4 by the T' expansion."""
        return t_prime.radial_slope(
            self.curves,
            t_gev,
            mu_over_t,
            shift_bounds=spec.shift_bounds,
            next_order=self.next_order,
        )

    def count(self, at_full_density: int) -> int:
        return max(round(at_full_density * self.density), _FEWEST_POINTS)

    def sample(self, patches: Sequence[Patch]) -> Array:
        """Return the points (n, 4) of these patches, in GeV."""
        return np.vstack([self._sample(patch) for patch in patches])

    def sample_outskirts(self, spec: Outskirts) -> Array:
        """Return the points (n, 4) of these patches, but for those at which the gas diverges."""
        domain = self.model.domain
        regions = {name: region.widened(spec.widening) for name, region in domain.regions.items()}
        wider = domain.model_copy(update={"regions": regions})
        model = self.model.model_copy(update={"domain": wider})
        points = replace(self, model=model).sample(spec.patches)
        return points[~self.gas.diverges(points).any(axis=1)]

    def blend_at(self, points: Array) -> Blend:
        cold = self.model.window.needs_gas(points)
        gas = torch.zeros(jet.SIZE, len(points), dtype=torch.float64)
        gas[:, torch.from_numpy(cold)] = jet.pack(*tensors(*self.gas.derivatives(points[cold])))
        tensor = torch.tensor(points)
        return Blend(tensor, gas.T, pressure.parton_share(self.model.window, tensor).T)

    def _sample(self, patch: Patch) -> Array:
        domain = self.model.domain
        window = self.model.window
        count = self.count(patch.points)
        seed = self.seed + patch.points
        if patch.region == "mu_b_axis":
            heat, density = qmc.Halton(2, rng=seed).random(count).T
            low, high = patch.t_range_gev
            return points_at(low * (high / low) ** heat, np.outer(density, [patch.reach, 0, 0]))
        points = self._region(patch).sample(count, patch.t_range_gev, seed=seed, reach=patch.reach)
        if patch.region in ("box", "band"):
            return points[~window.is_gas(points)]
        if patch.region in ("shifted_box", "shifted_band", "kaon_edge"):
            points[:, 0] -= window.shifted_temperature(points) - points[:, 0]
        if patch.region == "kaon_edge":
            points[:, 2] = domain.box.mu_q_gev
            points[:, 3] = domain.box.mu_s_gev
        return points

    def _region(self, patch: Patch) -> Region:
        domain = self.model.domain
        name = "box" if patch.region == "kaon_edge" else patch.region.removeprefix("shifted_")
        region = domain.regions.get(name)
        if region is None:
            raise QgpTablesError(f"The loss has points in the {name}, but this model has none.")
        if patch.region == "shifted_band":
            # The true T is lower, so mu_B may not grow with this one.
            return region.model_copy(update={"mu_b_over_t": 0.0})
        return region


def predict(weights: Weights, features: Features, blend: Blend) -> Prediction:
    partons, masses = pressure.quasi_partons(weights, features, blend.points)
    whole = pressure.blend(partons, blend.gas.movedim(-1, 0), blend.parton_share.movedim(-1, 0))
    return Prediction(*jet.unpack(whole), masses)


def tensors(*arrays: Array) -> list[Tensor]:
    return [torch.tensor(array) for array in arrays]
