"""Fits the networks, with torch. Only `spec` can be imported without it."""
