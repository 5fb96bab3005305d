"""The complex potential: arXiv:2604.09198, Eqs. (10) to (12). T and V are in GeV, and r in fm."""

from typing import Any, NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import HBARC_GEV_FM

ALPHA = np.pi / 12
SIGMA_GEV2 = 0.2
COLDEST_SWITCH_GEV = 0.17


class Potential(NamedTuple):
    """The six parameters. They may be arrays that broadcast against T and r."""

    a0: Any
    a1: Any
    a2: Any
    a3: Any
    a4: Any
    t_switch: Any

    def hot(self, t_gev: Any, r_fm: Any) -> tuple[Array, Array]:
        """Return V_R and V_I (negative) as if the medium never switched off."""
        r = r_fm / HBARC_GEV_FM
        debye = self.a4 * t_gev * np.sqrt(6 * np.pi * ALPHA)  # 4 pi N_c (1 + N_f/6) alpha / 3
        screened = np.exp(-debye * r)
        real = (
            -ALPHA * (debye + screened / r) + SIGMA_GEV2 * (2 - screened * (2 + debye * r)) / debye
        )
        return real, -(t_gev**self.a0) * (self.a1 * r_fm + self.a2 * r_fm**self.a3)

    def __call__(self, t_gev: Any, r_fm: Any) -> tuple[Array, Array]:
        """Return V_R and V_I. Below `t_switch` the potential is that of the vacuum."""
        (real, imaginary), active = self.hot(t_gev, r_fm), t_gev >= self.t_switch
        return np.where(active, real, cornell(r_fm)), np.where(active, imaginary, 0.0)


PARAMETERS = Potential._fields
# Table 2's ranges, with room around them. The fast solver is tested at the corners of both.
VALID_RANGES = Potential(
    (0.5, 2.0), (0.0, 1.0), (0.2, 1.5), (1.5, 3.0), (0.01, 1.0), (COLDEST_SWITCH_GEV, 0.25)
)
PAPER_BEST_FIT = Potential(1.018, 0.109, 0.429, 2.029, 0.103, 0.17)  # Table 4
PAPER_MOCK = Potential(1.6, 0.2, 0.3, 2.7, 0.3, 0.18)  # Eq. (20)


def cornell(r_fm: Any) -> Array:
    return -ALPHA * HBARC_GEV_FM / r_fm + SIGMA_GEV2 * r_fm / HBARC_GEV_FM
