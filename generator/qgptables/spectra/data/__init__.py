"""Correlators to reconstruct: mock ones, published ones, and those in users' files."""
