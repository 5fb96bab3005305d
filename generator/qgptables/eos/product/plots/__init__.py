"""The report's pages on the equation of state."""
