"""Each solver takes a `Problem` and returns an `Estimate`."""
