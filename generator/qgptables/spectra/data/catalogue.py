"""Real lattice correlators, with the measure dw. All but the Wilson lines are in lattice units."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from qgptables.lattice.data.wilson_lines import WILSON_LINES, EffectiveMass
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.estimate import Measured
from qgptables.spectra.methods.kernel import Kernel
from qgptables.store.netcdf import open_unlocked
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
ALL = (ETA_S, ETA_B, VECTOR, *WILSON_LINES.values())

_ETA_S_EXTENT = 64
_VECTOR_EXTENT = 16

CorrelatorName = Literal["eta_s", "eta_b", "eta_b_off_diagonal", "vector"]


@dataclass(frozen=True, kw_only=True)
class Source:
    reference: Reference
    read: Callable[[Path], Correlator]
    kernel: Kernel
    ground_state: Measured | None = None  # aE, from corrfitter's multi-exponential fits


def _read_eta_s(path: Path) -> Correlator:
    """Each row has a tag, then one configuration's values from tau = 0."""
    samples = np.loadtxt(path, usecols=range(1, _ETA_S_EXTENT + 1))
    return Correlator.from_samples(np.arange(_ETA_S_EXTENT), samples, "raw")


def _read_eta_b(path: Path, *, variable: str) -> Correlator:
    """Each row has one configuration's values from tau = 1."""
    with open_unlocked(path) as file:
        samples = file[variable][:]
    return Correlator.from_samples(1 + np.arange(samples.shape[1]), samples, "raw")


def _read_vector(path: Path) -> Correlator:
    """Each row has tau, the mean and its error, then the jackknife samples."""
    rows = np.loadtxt(path)
    return Correlator.from_samples(rows[:, 0], rows[:, 3:].T, "jackknife")


def read_wilson_line(path: Path) -> Correlator:
    """Return the correlator that has these effective masses, with tau in 1/GeV and G(0) = 1.

    Their covariance is not published, so they count as independent. The last is left out: in most
    files it turns back up, which no spectrum can make it do.
    """
    tau, mass, error = (column[:-1] for column in EffectiveMass.read(path))
    steps = np.diff(tau, prepend=0)
    value = np.exp(-np.cumsum(mass * steps))
    root = value[:, None] * np.tri(len(tau)) * error * steps
    return Correlator.with_covariance(tau, value, root @ root.T)


WILSON_KERNEL = Kernel("zero", measure="dw")
SOURCES: dict[str, Source] = {
    "eta_s": Source(
        reference=ETA_S,
        read=_read_eta_s,
        kernel=Kernel("periodic", period=_ETA_S_EXTENT, measure="dw"),
        ground_state=Measured(0.41620, 0.00012),
    ),
    "eta_b": Source(
        reference=ETA_B,
        read=partial(_read_eta_b, variable="1s0.ll"),
        kernel=Kernel("zero", measure="dw"),
        ground_state=Measured(0.25616, 0.00028),
    ),
    # With a local source and a smeared sink, its weights have both signs.
    "eta_b_off_diagonal": Source(
        reference=ETA_B,
        read=partial(_read_eta_b, variable="1s0.lg"),
        kernel=Kernel("zero", measure="dw"),
    ),
    "vector": Source(
        reference=VECTOR,
        read=_read_vector,
        kernel=Kernel("thermal", period=_VECTOR_EXTENT, measure="dw"),
    ),
}


def references_for(names: Iterable[str]) -> list[Reference]:
    """Return the files that hold these correlators, and the Wilson lines."""
    needed = {SOURCES[name].reference for name in names} | set(WILSON_LINES.values())
    return [reference for reference in ALL if reference in needed]
