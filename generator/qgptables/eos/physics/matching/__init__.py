"""An equation of state that is exactly an afterburner's hadron gas up to an energy density e0.

Above that switch it is a trained model, the base, with a correction that dies out. The correction
is made in Phi = (e + p)/T, as a function of z = ln(e/e0) and alpha = mu/T. That is a thermodynamic
potential, with dPhi = de/T + n.dalpha, and near the switch the gas's differs from the base's by a
few per cent only. Nothing is trained.
"""
