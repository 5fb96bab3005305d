"""What the plots call each variable, system and fit."""

import re

from qgptables.heavy_quark.product.settings import JOINT, PAPER, RAA_ONLY

TEMPERATURE = "$T$ (GeV)"
RADIUS = "$r$ (fm)"
RAA = "$R_{AA}$"
REAL_PART = "$V_R$ (GeV)"
IMAGINARY_PART = "$V_I$, a net loss (GeV)"

LABELS = {  # by the names in the tables
    **{f"a{index}": f"$a_{index}$" for index in range(5)},
    "t_switch": r"$T_\mathrm{switch}$ (GeV)",
    "sigma_abs": r"$\sigma_\mathrm{abs}$ at RHIC (mb)",
    "regeneration": "2S in equilibrium, over that in $pp$",
    "shadowing_rhic": r"shadowing's shift at RHIC ($\sigma$)",
    "shadowing_lhc": r"shadowing's shift at the LHC ($\sigma$)",
    "binding_energy": "binding energy (GeV)",
    "width": r"net width $\Gamma$ (GeV)",
    "radius": r"radius $\sqrt{\langle r^2 \rangle}$ (fm)",
    "n_part": r"$N_\mathrm{part}$",
    "pt": "$p_T$ (GeV)",
}
_FITS = {
    JOINT: "joint fit",
    RAA_ONLY: "fit to $R_{AA}$ alone",
    PAPER: "fit with the paper's assumptions",
}


def system_label(name: str) -> str:
    """Spell out a name such as "pbpb_5020". Any other stays as the recipe has it."""
    if match := re.fullmatch(r"([a-z]{1,2})\1_(\d+)", name):
        element = match[1].capitalize()
        return f"{element}+{element}, {match[2]} GeV"
    return name


def fit_label(name: str) -> str:
    return _FITS.get(name) or system_label(name)


def state_label(state: str) -> str:
    meson = r"$\Upsilon$" if state.endswith("S") else r"$\chi_b$"
    return f"{meson}({state})"
