"""A release on disk or behind a URL: how to read, check, compare and publish its files."""
