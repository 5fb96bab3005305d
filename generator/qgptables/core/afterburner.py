"""Names that users choose an equation of state by."""

USUAL_AFTERBURNER = "urqmd"  # iSS's default, and so ours for MUSIC and for `fluid`
UNMATCHED = "none"  # the default equation of state, in place of an afterburner
