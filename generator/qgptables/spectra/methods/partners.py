"""The oscillating partners of a staggered correlator: states whose sign alternates with tau.

They get a prior so wide that the data cannot tell their spectrum from noise. That is a further
covariance, so every method fits what is left, and its errors allow for them.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.preparation import Whitening

_STEP_ROUNDING = 1e-3
_ENERGIES_TIMES_STEP = np.geomspace(1e-3, 10, 120)
_NOT_ZERO = 1e-300


def alternating_signs(tau: Array, kernel: Kernel) -> Array:
    """Return (-1)^(tau/step)."""
    step = np.diff(tau).min()
    slices = np.r_[tau, (kernel.period or 0) / 2] / step
    if step % 2 == 0:
        raise QgpTablesError(
            f"With times {step:g} apart, no sign alternates. Give every time slice, "
            "or leave out oscillating."
        )
    if np.abs(slices - slices.round()).max() > _STEP_ROUNDING:
        raise QgpTablesError(
            "Oscillating partners need times that are whole multiples of their step, and a period "
            "of an even number of steps."
        )
    return (-1.0) ** slices[:-1].round()


def allowing_partners(whitening: Whitening, correlator: Correlator, kernel: Kernel) -> Whitening:
    """Each partner may by itself be as large as the data."""
    tau = correlator.tau
    size = np.abs(correlator.value) + correlator.error
    size[-1] = size[-2:].max()  # the partners may cancel G at every second time
    size = np.maximum.accumulate(size[::-1])[::-1]
    decays = kernel(tau, _ENERGIES_TIMES_STEP / np.diff(tau).min())
    largest = (decays / size[:, None]).max(axis=0) + _NOT_ZERO
    partners = alternating_signs(tau, kernel)[:, None] * decays / largest

    left, singular, _ = np.linalg.svd(whitening.matrix @ partners)
    variance = np.pad(singular, (0, len(tau) - len(singular))) ** 2
    rotated = left.T @ whitening.matrix
    return whitening._replace(
        matrix=rotated / np.sqrt(1 + variance)[:, None],
        partners=np.linalg.solve(rotated, (variance / (1 + variance))[:, None] * rotated),
    )


def exchanged(correlator: Correlator, kernel: Kernel, sign: int) -> Correlator:
    """Return the correlator in which the partners are the plain states, times `sign`."""
    signs = sign * alternating_signs(correlator.tau, kernel)
    return correlator.scaled(signs)
