"""The default method: many descriptions of a spectrum are fitted, and weighed by their evidence.

A description is either smooth, or a ladder of peaks and a continuum. Its parameters are scaled so
that their prior is standard normal. Descriptions of one kind are fitted together, as a batch.
"""
