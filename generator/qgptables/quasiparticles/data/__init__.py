"""The lattice points that are fitted, and the curves of others that we compare with."""
