"""Spectral functions from Euclidean correlators: arXiv:2106.08168, and beyond it."""
