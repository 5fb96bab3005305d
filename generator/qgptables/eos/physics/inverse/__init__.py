"""The temperature and chemical potentials at which the model has given densities.

Densities are (..., 4): e in GeV^4, then n_B, n_Q and n_S in GeV^3. A stable model has at most one
solution.
"""

from qgptables.eos.physics.inverse.solver import Solver

__all__ = ["Solver"]
