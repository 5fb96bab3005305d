"""What the quasi-particle model is held to."""
