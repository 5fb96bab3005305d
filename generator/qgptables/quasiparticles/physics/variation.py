"""The members' spread as continuous parameters, which scale the three channels of transport.

With n members and independent unit normals u, ln X_0 + Sum_k u_k ln(X_k/X_0)/sqrt(n) scatters about
a coefficient X as the members do. So does any rotation of u. In ours, the first mode moves X's
size, the second its slope at that size, and the third what is left of its value when hot.

Each channel has its own modes, so that one parameter moves one coefficient. That keeps each band,
and leaves out the weak correlations between the channels.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.ensemble import local_values
from qgptables.quasiparticles.physics.species import Partons, PartonsAt

_CHANNELS = ("eta_over_s", "zeta_over_s", "sigma_over_t")  # in the order of the vertex factors
_ETA, _ZETA, _SIGMA = range(3)
_SIZE, _SLOPE, _HOT = range(3)
MODES = (
    *((_ETA, _SIZE), (_ETA, _SLOPE), (_ZETA, _SIZE), (_SIGMA, _SIZE)),
    *((_ZETA, _SLOPE), (_SIGMA, _SLOPE), (_ETA, _HOT), (_ZETA, _HOT), (_SIGMA, _HOT)),
)
_FEATURES_OVER_T_C = np.array([1.0, 1.2, 1.4, 2.5])


def varied(
    central: PartonsAt, members: PartonsAt, t_c_gev: float, normals: Sequence[float]
) -> PartonsAt:
    """Return the central partons with these amounts of the first modes in their vertex factors."""
    modes = _modes(_departures(central, members, t_c_gev * _FEATURES_OVER_T_C))
    count = modes.shape[1]
    weights = np.zeros((len(_CHANNELS), count))
    for (channel, feature), normal in zip(MODES, normals, strict=False):
        weights[channel] += normal * modes[channel, :, feature] / np.sqrt(count)
    return partial(_scaled, central, members, weights)


def _scaled(central: PartonsAt, members: PartonsAt, weights: Array, t_gev: Array) -> Partons:
    log_factors = np.einsum("cm,cmt->ct", weights, _departures(central, members, t_gev))
    return central(t_gev).scaled(np.exp(log_factors))


def _departures(central: PartonsAt, members: PartonsAt, t_gev: Array) -> Array:
    """Return ln(X_k/X_0), as (channels, members, temperatures)."""
    own, others = local_values(central, t_gev), local_values(members, t_gev)
    return np.log([others[name] / own[name] for name in _CHANNELS])


def _modes(departures: Array) -> Array:
    """Return (channels, members, features). A positive amount of a mode raises its feature."""
    at_t_c, size, warm, hot = np.moveaxis(departures, -1, 0)
    modes, triangle = np.linalg.qr(np.stack([size, warm - at_t_c, hot], axis=-1))
    return modes * np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None]
