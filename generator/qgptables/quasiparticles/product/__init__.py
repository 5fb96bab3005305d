"""The quasi-particle model, as the pipeline sees it."""
