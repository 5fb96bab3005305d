"""The benchmark of arXiv:2106.08168, written out apart from the recipe."""

import numpy as np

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
