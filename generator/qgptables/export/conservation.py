"""What an export tells its user about particlisation: up to which e, and for which sampler."""

from qgptables.core.afterburner import UNMATCHED
from qgptables.eos.api import Chosen

_SAMPLERS = {
    "urqmd": "iSS with its list for UrQMD",
    "smash": "iSS with its list for SMASH, which is that of SMASH 1.8 to 3.1",
    "smash33": "SMASH's own hadron sampler with the list of SMASH 3.3, which has no sigma meson",
}
_UNMATCHED = (
    "The unmatched model differs from an afterburner's hadron gas at any switch. A sampler that "
    "takes T and mu from the switching surface then makes about 12% too little energy at small "
    "mu_B, and 15% too few protons. One that solves for them again leaves a jump in p."
)


def promise(chosen: Chosen) -> str:
    if chosen.afterburner == UNMATCHED:
        return _UNMATCHED
    sampler = _SAMPLERS.get(chosen.afterburner, f"a sampler of the hadrons of {chosen.afterburner}")
    if chosen.switch_gev_fm3 is None:
        return (
            f"With {sampler}, this release's trained model conserves energy to 0.3% up to e = 0.26 "
            "GeV/fm^3, and to 1.5% at 0.35. At 0.5 it misses by up to 6%."
        )
    return (
        f"Energy and charges are conserved at any switch up to e = {chosen.switch_gev_fm3:g} "
        f"GeV/fm^3, with {sampler}, at pole masses and with quantum statistics. Above that they "
        "are not: export again with the --switch that you use."
    )
