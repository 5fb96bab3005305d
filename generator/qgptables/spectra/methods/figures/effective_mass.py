"""The mass of the one state that falls as the correlator does from each time to a later one."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.kernel import Kernel

_MASSES_TIMES_STEP = np.geomspace(1e-4, 20, 1000)


def effective_mass(correlator: Correlator, kernel: Kernel, stride: int) -> tuple[Array, Array]:
    """Return it and its error, from times `stride` apart. They are NaN where no state fits."""
    tau = correlator.tau
    early, late = np.s_[:-stride], np.s_[stride:]
    with np.errstate(all="ignore"):  # where G is 0 or changes its sign
        fall = np.log(correlator.value[early] / correlator.value[late])
        relative = correlator.covariance / np.outer(correlator.value, correlator.value)
        variance = relative.diagonal()[early] + relative.diagonal()[late]
        fall_error = np.sqrt(np.maximum(variance - 2 * relative.diagonal(stride), 0))
        falls = np.where(np.isfinite(fall), fall, np.nan) + np.outer([-1, 0, 1], fall_error)
    low, mass, high = _masses(falls, tau[early], tau[late], kernel)
    none_later = np.full(stride, np.nan)
    return np.r_[mass, none_later], np.r_[(high - low) / 2, none_later]


def _masses(falls: Array, early: Array, late: Array, kernel: Kernel) -> Array:
    """Return the masses at which ln K(early)/K(late) has these values, which are (3, times)."""
    if not kernel.period:
        return falls / (late - early)
    masses = _MASSES_TIMES_STEP / (late - early)[:, None]
    # The kernel itself would underflow.
    first, second = (
        np.log1p(kernel.mirror_sign * np.exp(-masses * (kernel.period - 2 * t))) - masses * t
        for t in (early[:, None], late[:, None])
    )
    possible = first - second
    found = np.transpose(list(map(np.interp, falls.T, possible, masses)))
    return np.where(falls[1] > possible[:, 0], found, np.nan)
