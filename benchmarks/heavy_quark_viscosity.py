"""How far R_AA moves between ideal and viscous MUSIC backgrounds.

Usage: heavy_quark_viscosity.py CROSSCHECK_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import xarray as xr
from timing import shipped

from qgptables.heavy_quark.forward import dipoles
from qgptables.heavy_quark.forward.collision.medium import Medium
from qgptables.heavy_quark.forward.observables import ByNode
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_BEST_FIT, Potential
from qgptables.heavy_quark.forward.suppression import ForwardModel, of_variant
from qgptables.heavy_quark.product.results import posterior_from
from qgptables.heavy_quark.product.settings import HeavyQuarkSettings
from qgptables.store.recipe_file import default_section

SETTINGS = HeavyQuarkSettings(**default_section("heavy_quark"))


def read_medium(path):
    run = xr.load_dataset(path)["T"]
    axes = [run[dim].values for dim in run.dims]
    return Medium(
        t_gev=run.values,
        origin_fm=np.array([axis[0] for axis in axes]),
        step_fm=np.array([axis[1] - axis[0] for axis in axes]),
        floor_gev=SETTINGS.medium.storage.floor_gev,
    )


def model_in(medium, b_fm):
    """Return the forward model of this one impact parameter, without shadowing."""
    sample = dipoles.sample(
        system=SETTINGS.systems["pbpb_5020"],
        nodes=SETTINGS.nodes,
        timing=SETTINGS.dipoles.timing,
        media=[medium] * len(SETTINGS.nodes.impact_fm),
        shadowing=lambda *_: 1,
        per_node=256,
        seed=0,
    )
    weights = sample.weights.impact[SETTINGS.nodes.impact_fm.index(b_fm)]
    own = weights != 0
    histories = sample.histories._replace(t_gev=sample.histories.t_gev[own])
    one_node = weights[None, own]
    own_dipoles = dipoles.Dipoles(histories, ByNode(one_node, one_node), shadowing=ByNode(1, 1))
    return ForwardModel(SETTINGS.bottomonium, own_dipoles)


joint = Potential(*posterior_from(shipped(), "joint").best)
for b_fm in (0, 8.4):
    for name in ("ideal", "etas0.08"):
        model = model_in(read_medium(Path(sys.argv[1]) / f"music_PbPb_b{b_fm}_{name}.nc"), b_fm)
        ours = of_variant(model.raa(joint), "full").impact.ravel().round(3)
        papers = of_variant(model.raa(PAPER_BEST_FIT), "paper").impact.ravel().round(3)
        print(f"b = {b_fm} fm, {name}: joint best fit {ours}, the paper's {papers}")
