"""Constants, units, errors, status flags and the base of every spec."""
