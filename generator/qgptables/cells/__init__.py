"""Grids against a fluid cell's densities, and their spline. `qgptables.h` reads them alike.

Densities are arrays (n, 4): e in GeV fm^-3, then n_B, n_Q and n_S in fm^-3.
"""
