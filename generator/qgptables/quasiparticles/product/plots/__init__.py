"""The report's pages on the quasi-particle model."""
