"""The grid that the continuation and the table `fluid` share."""

import math

import numpy as np

from qgptables.cells.axes import OVERLAP, Axes, ChargeAxis, EnergyAxis
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON

_ENERGY = EnergyAxis(centre_gev_fm3=0.35, width=0.7, weight=5.5)
_ENERGY_ENDS_GEV_FM3 = np.array([2e-5, 6e3])  # about T = 0.03 and 1.3 GeV
# For B, Q and S. Heavy-ion matter needs the most in B. The ends lie near those of the domain.
_CHARGES = (
    ChargeAxis(log_weight=2.5, knee_per_gev=0.06, cold_weight=10.0, hot_weight=14.0),
    ChargeAxis(log_weight=1.4, knee_per_gev=0.35, cold_weight=0.0, hot_weight=8.3),
    ChargeAxis(log_weight=2.4, knee_per_gev=0.235, cold_weight=0.9, hot_weight=3.9),
)
_CHARGE_ENDS = (26, 12, 12)


def axes_for(switch_gev_fm3: float | None, fineness: float = 1) -> Axes:
    """Return the axes for a model that is matched at this switch, or else unmatched."""
    centre_gev_fm3 = switch_gev_fm3 or _ENERGY.centre_gev_fm3
    energy = _ENERGY._replace(centre_gev_fm3=centre_gev_fm3, weight=fineness * _ENERGY.weight)
    first, last = energy.at(_ENERGY_ENDS_GEV_FM3) - 0.5
    x_e = np.arange(math.floor(first), math.ceil(last) + 1) + 0.5
    # They are even, since the transport takes every other node in B and Q.
    b, q, s = (2 * math.ceil(fineness * end / 2) for end in _CHARGE_ENDS)
    ends = [(-OVERLAP, b), (-q, q), (-s, s)]
    return Axes(
        energy=energy,
        charges=tuple(axis.finer(fineness) for axis in _CHARGES),
        charge_per_baryon=CHARGE_PER_BARYON,
        nodes=(x_e, *(np.arange(low, high + 1.0) for low, high in ends)),
    )
