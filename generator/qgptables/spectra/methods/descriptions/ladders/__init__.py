"""Descriptions with a lowest peak, under sharp states or a continuum.

Each is a sum of lines: sharp states, and the nodes of wide peaks and continua. The lines move with
the energies that they hang on, so they need no grid. Every energy is counted from the correlator's
late rate of decay, and every scale comes from the times. So G exp(-c tau) has the same
descriptions as G, moved up by c.
"""
