"""The report's pages on the heavy-quark model."""
