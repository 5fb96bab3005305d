"""The heavy-quark potential, as the pipeline sees it."""
