"""The loss of arXiv:2311.15984, Eqs. (27) and (32), as the authors' code evaluates it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from qgptables.lattice.fit.measurement import Measurement
from qgptables.quasiparticles.physics.setups.dqpm import mass_factors, widths_over_t
from qgptables.quasiparticles.physics.setups.network import Networks
from qgptables.quasiparticles.physics.spec import Dqpm
from qgptables.quasiparticles.physics.species import Partons
from qgptables.quasiparticles.physics.thermodynamics import Integrals, thermodynamics
from qgptables.quasiparticles.training.spec import Prior, SetupSpec


class _DataTerm(NamedTuple):
    places: Tensor  # of its points among the temperatures of all the data
    values: Tensor
    weights: Tensor


class Loss:
    """The weighted mean of ((model - data)/error)^2 of each quantity, plus the DQPM prior."""

    def __init__(self, spec: SetupSpec, points: Mapping[str, Measurement]) -> None:
        self._spec = spec
        self._ansatz = spec.setup.ansatz(spec.dqpm)
        weights = spec.setup.data_weights
        data_gev = np.unique(np.concatenate([points[name].t_gev for name in weights]))
        self._terms = {
            name: _DataTerm(
                places=torch.tensor(np.searchsorted(data_gev, points[name].t_gev)),
                values=torch.tensor(points[name].value),
                weights=torch.tensor(weight / points[name].error ** 2),
            )
            for name, weight in weights.items()
        }
        prior_gev = spec.domain.even_temperatures_gev(
            spec.prior.nodes if spec.setup.has_prior else 0
        )
        # One pass through the networks serves both parts of the loss.
        self._t_gev = torch.tensor(np.concatenate([data_gev, prior_gev]))
        self._at_data = np.s_[:, : len(data_gev)]
        self._at_prior = np.s_[:, len(data_gev) :]

    def __call__(self, networks: Networks, integrals: Integrals) -> Tensor:
        """Return the loss of each network."""
        partons = self._ansatz.partons(networks, self._t_gev)
        loss = self._misfit(partons.at(self._at_data), integrals)
        if self._spec.setup.has_prior:
            distance = _distance_from_dqpm(
                partons.at(self._at_prior), self._spec.dqpm, self._spec.prior
            )
            loss = loss + self._spec.setup.regulariser * distance
        return loss

    def _misfit(self, partons: Partons, integrals: Integrals) -> Tensor:
        model = thermodynamics(partons.masses, partons.widths, integrals)
        misfits = [
            (term.weights * (model[name][:, term.places] - term.values) ** 2).mean(dim=-1)
            for name, term in self._terms.items()
        ]
        return torch.stack(misfits).sum(dim=0)


def _distance_from_dqpm(partons: Partons, dqpm: Dqpm, prior: Prior) -> Tensor:
    gluon_factor, light_factor = mass_factors(dqpm)
    of_gluon_factor = (partons.gluon_factor - gluon_factor) ** 2
    of_light_factor = (partons.light_factor - light_factor) ** 2
    of_widths = ((partons.widths - widths_over_t(partons.g2, dqpm)) ** 2).sum(dim=-1)
    return (of_widths + prior.factor_weight * (of_gluon_factor + of_light_factor)).mean(dim=-1)
