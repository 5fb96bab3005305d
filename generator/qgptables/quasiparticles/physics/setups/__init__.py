"""How each setup gets its masses and widths."""
