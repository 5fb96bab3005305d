"""The fourth derivatives of the pressure, at zero density and along mu_B."""

from collections.abc import Iterable, Iterator

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.cumulants import baryon_cumulants
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.regions import points_at
from qgptables.eos.product.checks.default_model import mev
from qgptables.eos.product.comparisons import label, predict
from qgptables.lattice.fit import t_prime
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.fit.measurement import Measurement, rms_pull_title
from qgptables.store.contents.checks import Check, judge

_KURTOSIS_T_GEV = np.linspace(0.15, 0.25, num=41)
_KURTOSIS_MU_B_OVER_T = np.linspace(0, 3.5, num=36)
_ALONG_MU_B = np.array([1, 0, 0])
# Differences of the expansion's n_B. No node falls on mu_B = 0, where it is 0/0.
_STEP = 0.04
_OFFSETS = np.array([-1.5, -0.5, 0.5, 1.5])
_FIRST_DIFFERENCE = np.array([1, -27, 27, -1]) / 24
_THIRD_DIFFERENCE = np.array([-1, 3, -3, 1])


def fourth_order_pulls(model: Model, measurements: Iterable[Measurement]) -> Iterator[Check]:
    for data in measurements:
        pull = data.rms_pull(predict(model, data.quantity, data.t_gev))
        name = f"{label(data.quantity)}: {rms_pull_title(data.quantity)} ({data.source})"
        yield judge(name, "validation", "fitted", pull, limit=1.2)


def kurtosis(model: Model, curves: Curves, shift_bounds: tuple[float, float]) -> Check:
    """A spike in this ratio would pass for a critical point."""
    t_gev, ratio = grid_points(_KURTOSIS_T_GEV, _KURTOSIS_MU_B_OVER_T).reshape(-1, 2).T
    points = points_at(t_gev, ratio[:, None] * _ALONG_MU_B)
    chi = baryon_cumulants(model, model.unchecked(points))
    distance = chi.chi_b4 / chi.chi_b2 - expanded_kurtosis(curves, t_gev, ratio, shift_bounds)
    name = (
        f"chi4_B/chi2_B against the T' expansion, from {mev(t_gev[0])} to {mev(t_gev[-1])} MeV "
        f"and to muB/T = {ratio[-1]:g}: largest distance"
    )
    inside = model.domain.contains(points)
    return judge(name, "validation", "prior", np.abs(distance[inside]).max(), limit=0.1)


def expanded_kurtosis(
    curves: Curves, t_gev: Array, mu_b_over_t: Array, shift_bounds: tuple[float, float]
) -> Array:
    """Return chi4_B/chi2_B of the T' expansion, at mu_Q = mu_S = 0."""

    def baryons_over_t3(ratio: Array) -> Array:
        mu_over_t = ratio[:, None] * _ALONG_MU_B
        return t_prime.radial_slope(curves, t_gev, mu_over_t, shift_bounds=shift_bounds) / ratio

    baryons = np.array([baryons_over_t3(mu_b_over_t + _STEP * offset) for offset in _OFFSETS])
    return (_THIRD_DIFFERENCE @ baryons) / (_FIRST_DIFFERENCE @ baryons) / _STEP**2
