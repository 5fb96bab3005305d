"""The test of arXiv:2106.08168 on heavy-quark diffusion. Energies are in GeV."""
