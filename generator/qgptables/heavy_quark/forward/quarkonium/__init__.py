"""One quark pair: its potential, its states and their evolution."""
