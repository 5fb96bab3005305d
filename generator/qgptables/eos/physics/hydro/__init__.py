"""The model on the lines, surfaces and grids that hydro codes tabulate, in GeV and fm."""
