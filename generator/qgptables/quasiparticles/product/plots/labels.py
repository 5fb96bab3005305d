"""What the plots call each variable."""

from qgptables.quasiparticles.physics.coefficients import DIFFUSION

TEMPERATURE = "$T$ (GeV)"
_PAPER = ", paper's normalisation"
_SUBSCRIPTS = {"gluon": "g", "light": "l", "strange": "s"}

LABELS = {
    "entropy_over_t3": "$s/T^3$",
    "chi2_b": r"$\chi_2^B$",
    "chi2_s": r"$\chi_2^S$",
    "cs2": "$c_s^2$",
    "g2": "$g^2$",
    "mu_gain": r"mean field's gain $\mu^*/\mu$",
    **{f"mass_{name}": f"$m_{each}$ (GeV)" for name, each in _SUBSCRIPTS.items()},
    **{f"width_{name}": rf"$\gamma_{each}$ (GeV)" for name, each in _SUBSCRIPTS.items()},
    **{f"factor_{name}": f"$m_{each}/(gT)$" for name, each in _SUBSCRIPTS.items()},
    "eta_over_s": r"$\eta/s$",
    "eta_over_s_paper": r"$\eta/s$" + _PAPER,
    "zeta_over_s": r"$\zeta/s$",
    "eta_t_over_enthalpy": r"$\eta T/(e + p)$",
    "zeta_t_over_enthalpy": r"$\zeta T/(e + p)$",
    "sigma_over_t": r"$\sigma/T$",
    "sigma_over_t_paper": r"$\sigma/T$" + _PAPER,
    "sigma_strange_over_t": r"$\sigma_s/T$",
    "sigma_strange_over_t_paper": r"$\sigma_s/T$" + _PAPER,
    "tau_shear": r"$\tau_\pi$ (fm)",
    "tau_bulk": r"$\tau_\Pi$ (fm)",
    "tau_diffusion": r"$\tau_q$ (fm)",
    **{name: rf"$\kappa_{{{name[-2:].upper()}}}/T^2$" for name in DIFFUSION},
}
