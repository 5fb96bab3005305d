"""The members' spread as continuous parameters: mixtures of the central model and its members.

With n members and n independent unit normals u, the pressure p_0 + Sum_k u_k (p_k - p_0)/sqrt(n)
scatters about p_0 as the members do. So does any rotation of u. The modes are the one that puts
the most of that scatter first.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.trained import TrainedModel


def modes_of(models: Sequence[TrainedModel], points: Array) -> tuple[Array, Array]:
    """Return the rotation (mode, member), and each mode's share of the variance at the points.

    The variance is that of p, s and cs2, each relative to the central model, which comes first.
    """
    states = [model(points) for model in models]
    central, *members = (np.r_[s.pressure_over_t4, s.entropy_over_t3, s.cs2] for s in states)
    rotation, sizes, _ = np.linalg.svd(np.array(members) / central - 1, full_matrices=False)
    modes = rotation.T
    largest = np.take_along_axis(modes, np.abs(modes).argmax(axis=1, keepdims=True), axis=1)
    return modes * np.sign(largest), sizes**2 / np.sum(sizes**2)


def mixture(models: Sequence[TrainedModel], modes: Array, normals: Array) -> TrainedModel:
    """Return the model with these amounts of the first modes."""
    central, *members = models
    of_members = normals @ modes[: len(normals)] / np.sqrt(len(members))
    weights = np.r_[1 - of_members.sum(), of_members]
    admixtures = zip(of_members.tolist(), (member.networks for member in members), strict=True)
    mixed = replace(central, admixtures=list(admixtures))
    if central.blend is None:
        return mixed
    # Mixed by the logarithms of its sectors' pressures, the gas stays a gas, and so stable.
    gases = [model.blend.gas for model in models if model.blend]
    gas = replace(
        central.blend.gas,
        threshold_gev=weights @ [each.threshold_gev for each in gases],
        log_pressure=np.tensordot(weights, [each.log_pressure for each in gases], 1),
    )
    return replace(mixed, blend=central.blend._replace(gas=gas))
