"""Quasi-particle masses, widths and transport coefficients: DQPMnn, arXiv:2311.15984."""
