"""Fits the setups. The networks need torch; `spec` and `calibration` do not."""
