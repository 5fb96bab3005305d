"""Names in the table `eos`, in the order of (T, mu_B, mu_Q, mu_S)."""

POINT = ("temperature", "mu_b", "mu_q", "mu_s")
# The derivatives of the pressure.
GRADIENT = ("entropy_density", "baryon_density", "charge_density", "strangeness_density")
HESSIAN = {f"chi_{'tbqs'[i]}{'tbqs'[j]}": (i, j) for i in range(4) for j in range(i, 4)}
