"""The default method: many descriptions of a spectrum are fitted, and weighed by their evidence.

A description has a continuum, a ladder of states, or both. Its parameters are scaled so that their
prior is standard normal. Descriptions of one shape are fitted together, as a batch.
"""
