"""Replaces, stamps and publishes a release, and loses nothing."""
