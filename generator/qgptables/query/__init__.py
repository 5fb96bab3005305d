"""Values of a gridded table between its nodes."""
