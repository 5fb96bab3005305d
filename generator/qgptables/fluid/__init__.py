"""The table `fluid`: the equation of state and the transport together, against the densities."""
