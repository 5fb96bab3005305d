"""The costly steps, from the medium to the predictions."""
