"""The four-dimensional equation of state of arXiv:2604.22352."""
