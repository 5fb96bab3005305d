"""Lattice QCD data, smooth fits to them, and the hadron resonance gas."""
