"""The checks of the equation of state that need the models or the references."""
