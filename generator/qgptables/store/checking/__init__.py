"""Examines the files of a release, or compares two."""
