"""Files that unmodified hydrodynamic codes read."""
