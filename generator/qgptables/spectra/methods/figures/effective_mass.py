"""The mass of the one state that falls as the correlator does from each time to a later one."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.kernel import Kernel

_MASSES_TIMES_STEP = np.geomspace(1e-4, 20, 1000)


def effective_mass(correlator: Correlator, kernel: Kernel, stride: int) -> tuple[Array, Array]:
    """Return it and its error, from times `stride` apart. They are NaN where G does not fall."""
    tau = correlator.tau
    value = correlator.value
    mass = np.full(len(tau), np.nan)
    error = np.full(len(tau), np.nan)
    for early in range(len(tau) - stride):
        pair = [early, early + stride]
        if not value[pair[0]] / (value[pair[1]] or np.nan) > 1:
            continue
        masses = _MASSES_TIMES_STEP / np.ptp(tau[pair])
        falls = _log_fall(masses, tau[early], tau[early + stride], kernel.period)
        fall = np.log(value[pair[0]] / value[pair[1]])
        slopes = np.array([1, -1]) / value[pair]
        fall_error = np.sqrt(max(slopes @ correlator.covariance[np.ix_(pair, pair)] @ slopes, 0))
        low, mass[early], high = np.interp(fall + fall_error * np.array([-1, 0, 1]), falls, masses)
        error[early] = (high - low) / 2
    return mass, error


def _log_fall(masses: Array, early: float, late: float, period: float | None) -> Array:
    """Return ln K(early)/K(late), which the kernel itself would lose to underflow."""
    if not period:
        return masses * (late - early)
    first, second = (np.logaddexp(-masses * t, -masses * (period - t)) for t in (early, late))
    return first - second
