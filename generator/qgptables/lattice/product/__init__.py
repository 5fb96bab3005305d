"""The lattice fits, as the pipeline sees them."""
