"""The unit cube in which a fit's chains move: the potential, and the ingredients that are free."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from scipy.stats import truncnorm
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.cold_matter import Ingredients
from qgptables.heavy_quark.forward.quarkonium.potential import (
    PARAMETERS,
    Cornell,
    Potential,
    Ranges,
)
from qgptables.heavy_quark.inference.design import to_scaled
from qgptables.heavy_quark.inference.spec import Assumptions
from qgptables.heavy_quark.inference.training import tensor
from qgptables.heavy_quark.inference.wilson_lines import WilsonLines


class Point(NamedTuple):
    scaled: Tensor  # (..., parameter) of the potential, across the design
    ingredients: Ingredients


@dataclass(frozen=True, kw_only=True)
class Space:
    prior: Ranges
    design: Ranges
    assumptions: Assumptions
    vacuum: Cornell
    lattice: WilsonLines | None = None

    @property
    def dimension(self) -> int:
        return len(PARAMETERS) + int(np.count_nonzero(self._tops))

    def point(self, unit: Tensor) -> Point:
        low, high, spread = self._maps
        for_potential, for_ingredients = unit.tensor_split([len(PARAMETERS)], dim=-1)
        ingredients = Ingredients(*(for_ingredients @ spread).unbind(-1))
        return Point(low + for_potential * (high - low), ingredients)

    def potential_at(self, unit: Array) -> Array:
        """Return the unscaled parameters (..., parameter)."""
        return self.prior.from_unit_cube(unit[..., : len(PARAMETERS)])

    def penalty(self, ingredients: Ingredients) -> Tensor:
        """Return the chi-squared of the measurements behind the cross section's prior."""
        absorption = self.assumptions.absorption
        if not absorption:
            return torch.zeros_like(ingredients.sigma_abs)
        return ((ingredients.sigma_abs - absorption.mean_mb) / absorption.error_mb).square()

    def lattice_chi2(self, unit: Tensor) -> Tensor:
        if self._lattice is None:
            return torch.zeros(unit.shape[:-1])
        low, high = self._bounds
        potential = Potential(*(low + unit[..., : len(PARAMETERS)] * (high - low)).unbind(-1))
        chi2: Tensor = self._lattice.chi2(self.vacuum, potential.a4, potential.t_switch)
        return chi2

    def draw_ingredients(self, count: int, rng: np.random.Generator) -> Ingredients:
        """Return draws from their prior."""
        sigma_mb = regeneration = np.zeros(count)
        if absorption := self.assumptions.absorption:
            ends = (np.array([0, absorption.most_mb]) - absorption.mean_mb) / absorption.error_mb
            sigma_mb = truncnorm(*ends, absorption.mean_mb, absorption.error_mb).rvs(count, rng)
        if self.assumptions.most_regeneration:
            regeneration = rng.uniform(0, self.assumptions.most_regeneration, count)
        return Ingredients(tensor(sigma_mb), tensor(regeneration))

    @cached_property
    def _bounds(self) -> Tensor:
        return tensor(self.prior.bounds())

    @cached_property
    def _lattice(self) -> WilsonLines | None:
        return self.lattice and self.lattice.converted(tensor, torch.exp)

    @cached_property
    def _maps(self) -> tuple[Tensor, Tensor, Tensor]:
        """The prior's scaled ends, and what takes the free ingredients to all of them."""
        low, high = tensor(to_scaled(self.prior.bounds(), self.design))
        return low, high, tensor(np.diag(self._tops)[np.flatnonzero(self._tops)])

    @property
    def _tops(self) -> Array:
        """Each ingredient runs from zero to this."""
        absorption = self.assumptions.absorption
        return np.array(
            [absorption.most_mb if absorption else 0, self.assumptions.most_regeneration]
        )
