"""Verified reading of a release, in a folder or behind a URL."""
