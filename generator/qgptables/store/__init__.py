"""A release on disk or behind a URL: its files, and how to read, check, compare and publish them."""
