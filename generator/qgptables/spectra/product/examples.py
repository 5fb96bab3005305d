"""The table `spectra` holds one spectrum of each family, on the frequencies of its other cases.

A family is in lattice units. Its window is stretched onto the table's, and rho keeps its values.
"""

from dataclasses import dataclass

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.data import mocks
from qgptables.spectra.data.families import Family
from qgptables.spectra.data.truth import Truth
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.product.settings import Mocks


@dataclass(frozen=True)
class Example:
    truth: Truth
    window: Grid
    smearing: float

    @classmethod
    def of(cls, family: Family, section: Mocks, nodes: int, smearing: float) -> "Example":
        """`smearing` is that of the table."""
        return cls(
            truth=family.draw(np.random.default_rng(section.family_seed)),
            window=Grid.even(section.family_window, nodes),
            smearing=smearing * section.family_window / section.omega_max,
        )

    def measured(self, noise: float, draw: int) -> Correlator:
        rng = np.random.default_rng(draw)
        return mocks.noisy(self.truth.tau, self.truth.correlator(), noise, rng)

    def rho(self) -> Array:
        """A sharp state fills its nearest cell."""
        omega = self.window.omega
        step = self.window.step
        rho = np.zeros_like(omega)
        above = omega > self.truth.threshold
        rho[above] = self.truth.smooth(omega[above])
        edges = np.r_[omega - step / 2, omega[-1] + step / 2]
        return rho + np.histogram(self.truth.energies, edges, weights=self.truth.weights)[0] / step

    def rho_smeared(self) -> Array:
        return self.truth.smeared(self.window.omega, self.smearing)
