"""What a release says of itself: its files, its tables, and how they were judged."""
