"""Everything that follows from one setup's masses and widths, for all of its seeds at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.quasiparticles.physics import dqpm, plasma
from qgptables.quasiparticles.training.stand_ins import WIDTH_RANGE

PRESSURE_AT_T_C_GEV4 = 4.7569e-4  # the lattice value that the authors start Eq. (18) from
_STEP = 1e-5  # in ln T, of the differences that give cs2 and the masses' slopes


@dataclass(frozen=True)
class Ensemble:
    partons: Callable[
        [Tensor], dqpm.Partons
    ]  # from T in GeV; the first axis of its results is the seed
    best: int  # the seed with the lowest loss
    data_end_gev: float  # up to here every data set that it was fitted to has points

    def __call__(self, t_gev: Array) -> dict[str, Array]:
        """Return every variable of the two tables, and the factors A, as (seeds, temperatures)."""
        if t_gev.min() < dqpm.T_C_GEV or t_gev.max() > dqpm.T_MAX_GEV:
            raise OutOfRangeError(
                f"The quasi-particle model holds from {dqpm.T_C_GEV} to {dqpm.T_MAX_GEV:.4f} GeV."
            )
        t = torch.tensor(t_gev)
        partons = self.partons(t)
        values = plasma.thermodynamics(partons.masses, partons.widths)
        entropy, pressure = values["entropy_over_t3"], torch.tensor(self._pressure(t_gev)) / t**4
        warmer, cooler = t * (1 + _STEP), t * (1 - _STEP)
        cs2 = 2 * _STEP * entropy * t**3 / (self._entropy(warmer) - self._entropy(cooler))
        squares = [(self.partons(x).masses * x[:, None]) ** 2 for x in (warmer, cooler)]
        slopes = (squares[0] - squares[1]) / (warmer**2 - cooler**2)[:, None]
        values |= {
            "g2": partons.g2,
            "factor_gluon": partons.factors[..., 0],
            "factor_light": partons.factors[..., 1],
            **{f"mass_{name}": partons.masses[..., i] * t for i, name in enumerate(plasma.SPECIES)},
            **{
                f"width_{name}": partons.widths[..., i] * t for i, name in enumerate(plasma.SPECIES)
            },
            "pressure_over_t4": pressure,
            "energy_over_t4": entropy - pressure,
            "trace_anomaly": entropy - 4 * pressure,
            "cs2": cs2,
            "zeta_over_s": plasma.bulk_viscosity(partons.masses, partons.widths, slopes, cs2)
            / entropy,
            **plasma.kubo_transport(partons.masses, partons.widths, entropy),
        }
        return {name: value.numpy() for name, value in values.items()}

    def _entropy(self, t_gev: Tensor) -> Tensor:
        partons = self.partons(t_gev)
        return plasma.thermodynamics(partons.masses, partons.widths)["entropy_over_t3"] * t_gev**3

    def _pressure(self, t_gev: Array) -> Array:
        """Eq. (18), in GeV^4. The nodes are fixed, so that the result does not depend on the table's grid."""
        nodes = np.geomspace(dqpm.T_C_GEV, dqpm.T_MAX_GEV, 150)
        return PRESSURE_AT_T_C_GEV4 + CubicSpline(
            nodes, self._entropy(torch.tensor(nodes)).numpy(), axis=1
        ).antiderivative()(t_gev)


def physical(values: dict[str, Array], t_gev: Array) -> NDArray[np.bool_]:
    """Return where no width has collapsed, which makes the transport coefficients diverge, and 0 < cs2 < 0.5."""
    narrowest = np.min([values[f"width_{name}"] for name in plasma.SPECIES], axis=0) / t_gev
    return (narrowest >= WIDTH_RANGE[0]) & (values["cs2"] > 0) & (values["cs2"] < 0.5)
