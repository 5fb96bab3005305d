"""The input keys with which each hydro code's own formulas come closest to our transport.

Each code's `paragraphs` are for an export's text file. An indented one is for pasting.
"""
