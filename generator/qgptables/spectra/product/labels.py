"""What the plots call each variable, method, family and correlator."""

RHO = r"$\rho$"
SMEARED_RHO = r"smeared $\rho$"
TEMPERATURE = "$T$ (GeV)"
MOCK_OMEGA = r"$\omega$ (arbitrary units)"
LATTICE_OMEGA = r"$\omega$ (lattice units)"
INPUT_TAU = r"$\tau$ (the input's unit)"
INPUT_OMEGA = r"$\omega$ (inverse unit of $\tau$)"

METHODS = {
    "default": "default method",
    "rbf_gaussian": "Gaussian RBF",
    "rbf_multiquadric": "multiquadric RBF",
    "tsvd": "truncated SVD",
    "tikhonov": "Tikhonov",
    "mem": "maximum entropy",
    "hlt": "HLT",
}
CORRELATORS = {
    "eta_s": r"$\eta_s$",
    "eta_b": r"$\eta_b$",
    "eta_b_off_diagonal": r"$\eta_b$, off-diagonal",
    "vector": "vector current",
}
_FAMILIES = {
    "breit_wigner": "Breit-Wigner peaks",
    "state_and_continuum": "state and continuum",
    "discrete": "discrete states",
    "broad_peak": "broad peak",
    "many_states": "many states",
    "chain": "autocorrelated chain",
    "few_configurations": "30 configurations",
    "wilson_quarks": "free Wilson quarks",
    "staggered_quarks": "free staggered quarks",
    "vector": "vector current",
    "electric": "colour-electric",
}


def family_label(name: str) -> str:
    """A recipe's own family keeps its name."""
    return _FAMILIES.get(name, name)
