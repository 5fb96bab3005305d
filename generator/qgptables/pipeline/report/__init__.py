"""Check results as a self-contained HTML page."""
