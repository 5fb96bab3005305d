"""Real lattice correlators, in lattice units."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import netCDF4
import numpy as np

from qgptables.spectra.correlator import Correlator
from qgptables.spectra.kernel import Kernel
from qgptables.store.references import Reference

ETA_S = Reference(
    "gplepage/corrfitter/9403399ffa1dacd1ca6d359a151d9467b8d3330f/examples/etas.data",
    "ac5c2f6f2fec03089bcc642cd98f5030e5e2e7b0b4e57269936c9e271a1a69f5",
    "HPQCD, from the examples of corrfitter",
)
ETA_B = Reference(
    "gplepage/corrfitter/9403399ffa1dacd1ca6d359a151d9467b8d3330f/examples/etab.h5",
    "893bb30a403ba2e124e1bd53d5ad20e2321c54c4dcb604ebc2e3e349dc068d36",
    "HPQCD, from the examples of corrfitter",
)
VECTOR = Reference(
    "Krossii/spectral_reconstruction_methods/3d17af623f6547328cdc33191a51d4db3dd7b097/"
    "dat/data_wilson_emconduc_48_16_b6.872_B0_z.txt",
    "2141cdc39bcfdcac9f15496b11b6707730e5f2e250564d21e09a0f8fdcce0256",
    "probably Andratschke et al., arXiv:2603.19156",
)
ALL = (ETA_S, ETA_B, VECTOR)

CORRELATORS = ("eta_s", "eta_b", "eta_b_off_diagonal", "vector")
GROUND_STATES = {"eta_s": 0.4162, "eta_b": 0.2562}  # aE, from corrfitter's multi-exponential fits


class Measured(NamedTuple):
    correlator: Correlator
    kernel: Kernel
    tau_min: float | None = None


def read_correlators(files: Mapping[Reference, Path]) -> dict[str, Measured]:
    eta_s, vector = np.loadtxt(files[ETA_S], usecols=range(1, 65)), np.loadtxt(files[VECTOR])
    with netCDF4.Dataset(files[ETA_B]) as file:
        local, mixed = (
            Correlator.from_samples(np.arange(1, 24), file[name][:], "raw")
            for name in ("1s0.ll", "1s0.lg")
        )
    measured = (
        Measured(
            Correlator.from_samples(np.arange(64), eta_s, "raw"),
            Kernel("periodic", 64, "dw"),
            tau_min=5,
        ),
        Measured(local, Kernel(measure="dw")),
        Measured(
            mixed, Kernel(measure="dw")
        ),  # a local source and a smeared sink: its weights have both signs
        Measured(
            Correlator.from_samples(vector[:, 0], vector[:, 3:].T, "jackknife"),
            Kernel("thermal", 16, "dw"),
        ),
    )
    return dict(zip(CORRELATORS, measured, strict=True))
