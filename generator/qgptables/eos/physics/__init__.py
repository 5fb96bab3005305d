"""A trained equation of state, evaluated on arrays."""
