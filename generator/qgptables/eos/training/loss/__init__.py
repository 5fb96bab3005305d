"""What the default model is trained on. Each residual is divided by the misfit that we tolerate.

Only curves at zero chemical potential and the hadron gas enter: no lattice data at finite density.
"""
