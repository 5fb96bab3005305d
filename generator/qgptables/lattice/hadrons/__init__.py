"""The hadron resonance gas."""
