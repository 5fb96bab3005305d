"""The word by which users choose the default equation of state, in place of an afterburner."""

UNMATCHED = "none"
