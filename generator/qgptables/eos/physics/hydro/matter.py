"""The model's states in the units of hydro codes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral

_SAMPLES = 3000
_CANDIDATES = 12_000  # of which a table covers only some


class Matter(NamedTuple):
    points: Array  # (..., 4): T, mu_B, mu_Q, mu_S in GeV
    energy: Array  # GeV fm^-3
    pressure: Array  # GeV fm^-3
    charges: Array  # (..., 3): n_B, n_Q, n_S in fm^-3

    @classmethod
    def of(cls, model: Model, points: Array) -> "Matter":
        state = model(points)
        require_physical(state.is_physical)
        densities = to_per_fm3(state.densities)
        return cls(
            points=points,
            energy=densities[..., 0],
            pressure=to_per_fm3(state.pressure_gev4),
            charges=densities[..., 1:],
        )

    @classmethod
    def neutral(
        cls, model: Model, t_gev: Array, mu_b_gev: Array, charge_per_baryon: float | None
    ) -> "Matter":
        """Return matter with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None."""
        points, solved = solve_neutral(
            model, t_gev.ravel(), mu_b_gev.ravel(), charge_per_baryon=charge_per_baryon
        )
        matter = cls.of(model, points.reshape(*t_gev.shape, 4))
        if not solved.all():
            raise QgpTablesError(
                f"This model has no neutral state at (T, mu_B) = {points[~solved][0, :2].tolist()} "
                "GeV. Keep n_Q/n_B to that of a nucleus, and use a validated release, whose domain "
                "has room in mu_Q and mu_S."
            )
        return matter

    @property
    def t_gev(self) -> Array:
        return self.points[..., 0]

    @property
    def baryons(self) -> Array:
        """n_B in fm^-3."""
        return self.charges[..., 0]

    @property
    def entropy(self) -> Array:
        """s in fm^-3, by Euler's relation."""
        mu_times_n = (self.points[..., 1:] * self.charges).sum(axis=-1)
        return (self.energy + self.pressure - mu_times_n) / self.t_gev

    def where(self, chosen: NDArray[np.bool_]) -> "Matter":
        return Matter._make(part[chosen] for part in self)


def samples_in_four_dimensions(
    model: Model, covers: Callable[[Matter], NDArray[np.bool_]]
) -> dict[str, Matter]:
    """Return the states to compare a table with."""
    everywhere = Matter.of(model, model.domain.sample(_CANDIDATES, seed=0))
    return {
        "collisions": Matter.of(model, model.domain.sample_collisions(_SAMPLES, seed=0)),
        "everywhere": everywhere.where(covers(everywhere)),
    }


def require_physical(is_physical: NDArray[np.bool_]) -> None:
    if not is_physical.all():
        raise QgpTablesError(
            "This model is unstable or acausal in the exported range. Use a validated release."
        )
