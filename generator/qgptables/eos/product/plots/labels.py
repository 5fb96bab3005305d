"""What the plots call each quantity."""

from qgptables.lattice.flavour import PRESSURE

TEMPERATURE = "$T$ (GeV)"
POTENTIALS = (r"$\mu_B$ (GeV)", r"$\mu_Q$ (GeV)", r"$\mu_S$ (GeV)")
MU_B = POTENTIALS[0]
COLLISION_ENERGY = r"$\sqrt{s_{NN}}$ (GeV)"
MASSES = {
    "light": "light quarks' mass (GeV)",
    "strange": "strange quark's mass (GeV)",
    "gluon": "gluon's mass (GeV)",
}

LABELS = {  # by the names in `Measurement`
    PRESSURE: "$p/T^4$",
    "energy": "$e/T^4$",
    "entropy": "$s/T^3$",
    "trace": "$(e - 3p)/T^4$",
    "heat_capacity": "$C_V/T^3$",
    "cs2": "$c_s^2$",
    "c_bs": "$C_{BS}$",
    "baryon_density": "$n_B/T^3$",
    "mu_s_over_mu_b": r"$\mu_S/\mu_B$",
}


def label(quantity: str) -> str:
    """Any quantity that `LABELS` lacks is a susceptibility: "BBS" gives chi_21^BS."""
    if quantity in LABELS:
        return LABELS[quantity]
    charges = "".join(dict.fromkeys(quantity))
    orders = "".join(str(quantity.count(charge)) for charge in charges)
    return rf"$\chi_{{{orders}}}^{{{charges}}}$"
