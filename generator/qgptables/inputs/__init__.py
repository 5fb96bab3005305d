"""Users' text tables."""
