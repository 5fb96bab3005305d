"""MUSIC's four-dimensional equation of state, on evenly spaced tilde axes."""

from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator, RegularGridInterpolator

from qgptables.core import units as constants
from qgptables.core.arrays import Array
from qgptables.eos.physics import inverse, tilde
from qgptables.export.format import Format, Source, save_binary
from qgptables.export.music import FREEZE_OUT_BY_ENERGY, HBARC_GEV_FM, POINT_MUSIC_HERE

_FILE = "EOS/neos4D/neos4d_{}_b.dat"
# Origins, steps and numbers of intervals, each in the header's order: mu_B~, mu_Q~, mu_S~, T~.
_HEADER = np.array([[-0.66, -0.18, -0.33, 0.009], [0.03, 0.03, 0.03, 0.003], [44, 12, 22, 242]])
_SOLVED_TEMPERATURES = 50  # the solution is smooth in T~, so the other rows are interpolated
# MUSIC takes e and n to natural units with its own hbar c, so its tilde axes differ from ours by 1e-5.
_UNITS = (constants.HBARC_GEV_FM / HBARC_GEV_FM) ** 3


def _axes(header: Array) -> list[Array]:
    return [origin + step * np.arange(round(count) + 1) for origin, step, count in header.T]


def _write(source: Source, folder: Path) -> None:
    *mu_tildes, t_tilde = _axes(_HEADER)
    # Every third row in the dilute gas, then even steps in ln T~.
    solved_at = np.unique(
        [*t_tilde[:14:3], *np.geomspace(t_tilde[14], t_tilde[-1], _SOLVED_TEMPERATURES)]
    )
    ours = [axis * _UNITS**0.5 for axis in mu_tildes]
    rows = [
        inverse.solve_on_grid(source.model, t * _UNITS**0.25, ours, tolerance=2e-3).values
        for t in source.track(solved_at)
    ]
    t, mu_b, mu_q, mu_s, pressure_over_e, cs2 = PchipInterpolator(solved_at, rows)(
        t_tilde
    ).transpose(4, 0, 3, 2, 1)
    energy = (
        tilde.densities_at(np.outer(t_tilde, [1, 0, 0, 0]))[:, 0, None, None, None]
        / HBARC_GEV_FM**3
    )
    fields = {
        "t": t,
        "mub": mu_b,
        "muq": mu_q,
        "mus": mu_s,
        "p": pressure_over_e * energy,
        "cs": np.sqrt(cs2),
    }
    for quantity, values in fields.items():
        save_binary(
            folder / _FILE.format(quantity),
            np.concatenate([_HEADER.ravel(), values.ravel()]),
            "<f4",
        )


def _read(source: Source, folder: Path) -> dict[str, float]:
    matter = source.anywhere()
    at = tilde.tilde_of(np.column_stack([matter.energy, matter.charges]) * HBARC_GEV_FM**3)[
        :, [0, 3, 2, 1]
    ]
    answers = []
    for quantity in ("p", "t"):
        header, values = np.split(
            np.fromfile(folder / _FILE.format(quantity), "<f4").astype(float), [12]
        )
        axes = tuple(reversed(_axes(header.reshape(3, 4))))
        answers.append(
            RegularGridInterpolator(axes, values.reshape([len(axis) for axis in axes]))(at)
        )
    return matter.errors(*answers)


MUSIC_4D = Format(
    _write,
    _read,
    0.01,
    "For MUSIC's branch XSCAPE: EOS_to_use 20, with Include_Rhob_Yes_1_No_0 1 and Include_QS_Yes_1_No_0 1. "
    f"{POINT_MUSIC_HERE} The axes reach T~ = 0.735 GeV, which is T = 0.76 GeV, and |mu~| = 0.66, 0.18 and 0.33 GeV in "
    "B, Q and S. MUSIC clamps on all four without a warning, so above the top p stops rising. Initialise with an "
    "energy density: this reader cannot convert entropies. Nodes whose densities no state of the model has, which "
    "are most of those below T~ = 0.1 GeV, hold smooth stand-ins taken from the solved nodes of equal energy density; "
    "those do not obey the first law. The sampler iSS needs its own hadron-gas table, which is not written here. "
    f"{FREEZE_OUT_BY_ENERGY}\n\n"
    "At commit 9a304fbc MUSIC has two faults, whatever the table. EOS::get_pressure drops n_Q and n_S, which changes "
    "p by 1% at n_S = 0 and n_Q = 0.4 n_B, and by up to 19% with three free charges. getThermalVariables swaps mu_Q "
    "and mu_S in the entropy, by 1.4% and 13%.",
)
