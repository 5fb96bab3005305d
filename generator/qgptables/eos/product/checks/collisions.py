"""The models along the lines that collisions follow, where users look for structure."""

from collections.abc import Iterator, Sequence

import numpy as np

from qgptables.core import shape
from qgptables.core.arrays import Array, rms
from qgptables.core.units import GEV_PER_MEV
from qgptables.eos.physics.cumulants import baryon_cumulants
from qgptables.eos.physics.freeze_out import freeze_out_line
from qgptables.eos.physics.model import Model
from qgptables.eos.product.checks.default_model import mev
from qgptables.eos.product.surfaces import common_reach_gev, isentrope, neutral_state
from qgptables.store.contents.checks import Check, judge

# mu_S in MeV with its error, by sqrt(s_NN) in GeV: STAR's thermal fits to central Au+Au,
# arXiv:1701.07065. The figures are second-hand.
_STAR_MU_S = {
    7.7: (89.5, 6.0),
    11.5: (64.5, 4.7),
    19.6: (43.2, 3.8),
    27: (33.5, 3.6),
    39: (24.5, 3.8),
    62.4: (16.7, 3.3),
    200: (5.6, 3.9),
}
_MOST_RMS_PULL = 1.2

_ENTROPIES_PER_BARYON = (np.inf, 144, 51, 30, 17.5)  # from zero density to sqrt(s) = 7.7 GeV
_ISENTROPE_T_GEV = np.linspace(0.125, 0.3, num=351)
_LEAST_DEPTH = 0.002  # of a turning point of cs2 that counts
_FREEZE_OUT_ENERGIES_GEV = np.geomspace(3, 200, num=200)
_MOST_KURTOSIS = 2  # twice that of a hadron gas


def strangeness_at_freeze_out(model: Model, afterburner: str = "default") -> Iterator[Check]:
    """Only a finding: STAR's mu_S is a parameter of a gas with fewer hyperons than the lattice."""
    t_gev, mu_b_gev = freeze_out_line(np.array(list(_STAR_MU_S)))
    if mu_b_gev.max() <= common_reach_gev(model):
        measured_gev, error_gev = GEV_PER_MEV * np.transpose(list(_STAR_MU_S.values()))
        pulls = (neutral_state(model, t_gev, mu_b_gev).points[:, 3] - measured_gev) / error_gev
        name = (
            f"{afterburner} model: muS at freeze-out against STAR (arXiv:1701.07065): "
            "rms pull, no floor"
        )
        yield judge(name, "finding", "independent", rms(pulls), limit=_MOST_RMS_PULL)


def one_dip_on_isentropes(models: Sequence[Model], family: str) -> Check:
    """A second dip in cs2 would pass for a phase transition."""
    turns = [
        turning_points(isentrope(model, _ISENTROPE_T_GEV, ratio).cs2)
        for model in models
        for ratio in _ENTROPIES_PER_BARYON
    ]
    name = (
        f"{family}, cs2 on isentropes with s/nB from {min(_ENTROPIES_PER_BARYON)}, "
        f"T from {mev(_ISENTROPE_T_GEV[0])} to {mev(_ISENTROPE_T_GEV[-1])} MeV: "
        f"most turning points deeper than {_LEAST_DEPTH}"
    )
    return judge(name, "validation", "identity", max(turns), limit=1)


def no_false_structure(models: Sequence[Model]) -> Iterator[Check]:
    """So would a swing in the kurtosis."""
    yield one_dip_on_isentropes(models, "default model and members")
    name = (
        "default model and members, on the freeze-out line from sqrt(s) = "
        f"{_FREEZE_OUT_ENERGIES_GEV[0]:g} GeV: largest size of chi4_B/chi2_B"
    )
    largest = np.max([np.abs(_kurtosis_at_freeze_out(model)).max() for model in models])
    yield judge(name, "validation", "identity", largest, limit=_MOST_KURTOSIS)


def turning_points(cs2: Array) -> int:
    return shape.turning_points(cs2, _LEAST_DEPTH)


def _kurtosis_at_freeze_out(model: Model) -> Array:
    t_gev, mu_b_gev = freeze_out_line(_FREEZE_OUT_ENERGIES_GEV)
    inside = mu_b_gev <= common_reach_gev(model)
    chi = baryon_cumulants(model, neutral_state(model, t_gev[inside], mu_b_gev[inside]))
    return chi.chi_b4 / chi.chi_b2
