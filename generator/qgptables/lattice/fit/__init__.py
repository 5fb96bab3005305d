"""Smooth curves through the lattice data."""
