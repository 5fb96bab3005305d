"""Two nuclei, and the medium that they make."""
