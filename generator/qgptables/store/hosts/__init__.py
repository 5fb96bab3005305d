"""Where files come from, and how their bytes get here. Nothing here verifies them."""
