"""The published measurements, and the readers of the files that users bring."""
