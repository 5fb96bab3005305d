"""The benchmark of arXiv:2106.08168, written out apart from the recipe."""

import numpy as np

from qgptables import Correlator
from qgptables.spectra.data import mocks
from qgptables.spectra.data.mocks import Peak
from qgptables.spectra.methods.grid import Grid

TAU = np.linspace(0, 10, 30)
GRID = Grid.even(top=10, nodes=500)
PARA_I = [Peak(amplitude=0.8, mass=2, width=0.5), Peak(amplitude=1, mass=5, width=0.5)]
PARA_II = [Peak(amplitude=-0.3, mass=2, width=0.5), Peak(amplitude=1, mass=3.5, width=0.5)]


def measured(peaks, noise=1e-4, tau=TAU):
    return mocks.noisy(tau, mocks.exact_correlator(peaks, tau), noise, np.random.default_rng(0))


def error_of(spectrum, peaks):
    """Return the relative error of what `reconstruct` gave."""
    truth = mocks.breit_wigner(peaks, spectrum["omega"].values)
    return mocks.relative_error(spectrum["rho"].values, truth)


def correlated(tau, value, noise, seed=0):
    """Return one draw with these relative errors, which are correlated between the times."""
    error = noise * np.abs(value)
    steps = np.arange(len(tau))
    correlation = 0.7 ** np.abs(steps[:, None] - steps)
    pulls = np.linalg.cholesky(correlation) @ np.random.default_rng(seed).normal(size=len(tau))
    covariance = correlation * np.outer(error, error)
    return Correlator.with_covariance(tau, value + error * pulls, covariance)


def pull(result, name, truth):
    return (result.attrs[name] - truth) / result.attrs[f"{name}_error"]
