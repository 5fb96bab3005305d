"""Published lattice data: where they are, and how to read them."""
