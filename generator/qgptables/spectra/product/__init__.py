"""Spectral reconstruction, as the pipeline sees it."""
