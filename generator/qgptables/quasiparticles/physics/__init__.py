"""The formulas of the quasi-particle model. They take arrays and return arrays."""
