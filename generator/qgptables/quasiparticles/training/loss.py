"""The loss of arXiv:2311.15984, Eqs. (27) and (32), as the authors' code evaluates it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from qgptables.lattice.fit.measurement import Measurement
from qgptables.quasiparticles.physics import dqpm, network, plasma

_REGULARISED_GEV = np.linspace(dqpm.T_C_GEV, dqpm.T_MAX_GEV, 50)
_FACTOR_WEIGHT = 10


class Loss:
    """One loss per seed. `data` and `weights` are keyed by the names that `plasma.thermodynamics` returns."""

    def __init__(
        self,
        data: Mapping[str, Measurement],
        weights: Mapping[str, float],
        *,
        regulariser: float,
        mass_shift_gev: float,
    ) -> None:
        used = {name: data[name] for name, weight in weights.items() if weight}
        t_gev = np.unique(np.concatenate([m.t_gev for m in used.values()]))
        self._count, self._regulariser, self._shift = len(t_gev), regulariser, mass_shift_gev
        self._t_gev = torch.tensor(np.concatenate([t_gev, _REGULARISED_GEV if regulariser else []]))
        self._terms = [
            (
                name,
                torch.tensor(np.searchsorted(t_gev, m.t_gev)),
                torch.tensor(m.value),
                torch.tensor(weights[name] / m.error**2),
            )
            for name, m in used.items()
        ]

    def __call__(self, weights: network.Weights, integrals: plasma.Integrals) -> Tensor:
        partons = network.partons(weights, self._t_gev, self._shift)
        model = plasma.thermodynamics(
            partons.masses[:, : self._count], partons.widths[:, : self._count], integrals
        )
        terms = [
            (weight * (model[name][:, at] - value) ** 2).mean(dim=1)
            for name, at, value, weight in self._terms
        ]
        if self._regulariser:
            g2, factors, _, widths = (part[:, self._count :] for part in partons)
            distance = (widths - dqpm.widths_at(g2)).square().sum(dim=-1)
            distance = distance + _FACTOR_WEIGHT * (factors - dqpm.MASS_FACTORS).square().sum(
                dim=-1
            )
            terms.append(self._regulariser * distance.mean(dim=1))
        return torch.stack(terms).sum(dim=0)
