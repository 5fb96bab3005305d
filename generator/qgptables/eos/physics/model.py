"""A trained equation of state, evaluated on arrays of points."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.eos.physics import domain
from qgptables.eos.physics.state import State
from qgptables.eos.training import jet, pressure
from qgptables.eos.training.network import Weights
from qgptables.lattice.hadrons.gas import HadronGas

_BATCH = 1024  # points at a time, so that the jets stay in the processor's cache


@dataclass(frozen=True)
class Model:
    weights: Weights
    symmetric: bool
    gas: HadronGas | None  # blended in at low T, if given
    data_range_gev: tuple[float, float]  # the temperatures at which data constrain the networks

    def __call__(self, points: Array) -> State:
        """Return the state at points (..., 4) of the domain: T, mu_B, mu_Q, mu_S in GeV."""
        outside = ~domain.contains(points)
        if outside.any():
            raise OutOfRangeError(
                f"(T, mu_B, mu_Q, mu_S) = {points[outside][0].tolist()} GeV is outside the model's domain: "
                f"{domain.DESCRIPTION}."
            )
        return self.with_masses(points)[0]

    def with_masses(self, points: Array) -> tuple[State, Array]:
        """Return the state and the masses (..., 3) in GeV, which are 0 where the gas alone applies.

        The points are not checked, so that a stencil may step just over the edge of the domain.
        """
        flat = np.ascontiguousarray(points, dtype=float).reshape(-1, 4)
        jets, masses = torch.zeros(15, len(flat), dtype=torch.float64), np.zeros((len(flat), 3))
        with torch.no_grad():
            for batch in _batches(np.flatnonzero(~self.is_gas(flat))):
                jets[:, batch], over_t = pressure.quasi_partons(
                    self.weights, torch.from_numpy(flat[batch]), symmetric=self.symmetric
                )
                masses[batch] = over_t[0].numpy() * flat[batch, :1]
            if self.gas:
                for cold in _batches(domain.needs_gas(flat)):
                    share = pressure.parton_share(torch.from_numpy(flat[cold]))
                    jets[:, cold] = pressure.blend(
                        jets[:, cold], gas_jet(self.gas, flat[cold]), share
                    )
        value, gradient, hessian = jet.unpack(jets.reshape(15, *points.shape[:-1]))
        state = State(points, value.numpy(), gradient.numpy(), hessian.numpy())
        return state, masses.reshape(*points.shape[:-1], 3)

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        """Return where the hadron gas alone applies."""
        return domain.in_range(
            domain.shifted_temperature(points), (0, domain.WINDOW_GEV[0])
        ) & bool(self.gas)

    def is_constrained(self, points: Array) -> NDArray[np.bool_]:
        tested = domain.in_range(
            points[..., 0], self.data_range_gev
        ) & domain.within_tested_densities(points)
        return tested | self.is_gas(points)


def _batches(indices: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return [indices[start : start + _BATCH] for start in range(0, len(indices), _BATCH)]


def gas_jet(gas: HadronGas, points: Array) -> Tensor:
    return jet.pack(*(torch.from_numpy(part) for part in gas.derivatives(points)))
