"""The equation of state, as the pipeline sees it."""
