"""How far R_AA moves between ideal and viscous MUSIC backgrounds. Usage: heavy_quark_viscosity.py CROSSCHECK_FOLDER"""

import sys
from pathlib import Path

import numpy as np
import xarray as xr
from timing import shipped

from qgptables.heavy_quark import dipoles
from qgptables.heavy_quark.collisions import IMPACT_FM, PT_GEV, SYSTEMS
from qgptables.heavy_quark.fit_stages import fit_from
from qgptables.heavy_quark.medium import Medium
from qgptables.heavy_quark.potential import PAPER_BEST_FIT, Potential
from qgptables.heavy_quark.shadowing import Shadowing
from qgptables.heavy_quark.suppression import raa

system, joint = SYSTEMS["pbpb_5020"], Potential(*fit_from(shipped(), "joint").arrays["map"])
no_shadowing = Shadowing(system, np.zeros((len(PT_GEV), 4)))
for index, b_fm in [(0, "0"), (7, "8.4")]:
    for name in ("ideal", "etas0.08"):
        run = xr.load_dataset(Path(sys.argv[1]) / f"music_PbPb_b{b_fm}_{name}.nc")["T"]
        axes = [run[dim].values for dim in run.dims]
        medium = Medium(
            run.values, np.array([a[0] for a in axes]), np.array([a[1] - a[0] for a in axes])
        )
        sample = dipoles.sample(
            system, [medium] * len(IMPACT_FM), no_shadowing, per_node=256, seed=0
        )
        own = sample.weights[index] != 0
        sample = dipoles.Dipoles(
            sample.histories[own], sample.weights[index, own][None], np.ones(1)
        )
        values = (raa(joint, sample)[0, :, 0], raa(PAPER_BEST_FIT, sample)[1, :, 0])
        print(
            f"b = {b_fm} fm, {name}: joint best fit {values[0].round(3)}, the paper's {values[1].round(3)}"
        )
