"""What reading an export back shows: its errors against the model, and its unsound nodes.

Energy densities and pressures are in GeV fm^-3, net densities in fm^-3, and T and mu in GeV.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV
from qgptables.eos.api import Matter, surface

_REGIONS_T_GEV = (0.05, 0.08, 0.12, 0.14, 0.2, 0.5, 1.2)
_SOFTEST = -1e-4  # a cs2 that is zero but for rounding
_ROUNDING = 1e-6  # relative, of single precision


class Answers(NamedTuple):
    """What a code makes of some states' densities."""

    pressure: Array
    t_gev: Array
    mu_gev: Array | None = None  # (n, 3)


@dataclass(frozen=True)
class Reading:
    errors: Mapping[str, float]  # the largest relative ones, in the range of collisions
    faults: Mapping[str, int] = field(default_factory=dict)  # unsound nodes of the whole range
    remarks: tuple[str, ...] = ()  # lines for the export's text file
    heading: str = "Errors of random states in all that the files cover (median; largest):"

    @classmethod
    def of_parts(cls, parts: Mapping[str, Self]) -> Self:
        """Join the readings of several files, by their labels."""
        errors: dict[str, float] = {}
        faults: Counter[str] = Counter()
        remarks: list[str] = []
        for label, part in parts.items():
            errors |= {f"{quantity} of {label}": error for quantity, error in part.errors.items()}
            faults.update(part.faults)
            remarks += [f"{label}:", *part.remarks]
        return cls(errors, faults, tuple(remarks))


def compare(
    look_up: Callable[[Matter], Answers],
    *,
    collisions: Matter,
    everywhere: Matter,
    faults: Mapping[str, int],
) -> Reading:
    """Judge a table on the states of collisions, and describe it on all that it covers."""
    found = look_up(collisions)
    errors = {
        "p": float(np.abs(found.pressure / collisions.pressure - 1).max()),
        "T": float(np.abs(found.t_gev / collisions.t_gev - 1).max()),
    }
    return Reading(errors, faults, tuple(_by_region(everywhere, look_up(everywhere))))


def _by_region(matter: Matter, found: Answers) -> Iterator[str]:
    columns = {
        "p (%)": 100 * np.abs(found.pressure / matter.pressure - 1),
        "T (%)": 100 * np.abs(found.t_gev / matter.t_gev - 1),
    }
    if found.mu_gev is not None:
        columns["mu (MeV)"] = np.abs(found.mu_gev - matter.points[:, 1:]).max(axis=1) / GEV_PER_MEV
    yield f"  {'T (GeV)':<14}" + "".join(f"{name:>22}" for name in columns)
    for low, high in pairwise(_REGIONS_T_GEV):
        here = (matter.t_gev >= low) & (matter.t_gev < high)
        if here.any():
            cells = [f"{np.median(x[here]):.2g}; {x[here].max():.3g}" for x in columns.values()]
            yield f"  {f'{low:g} to {high:g}':<14}" + "".join(f"{cell:>22}" for cell in cells)


def node_faults(energy: Array, pressure: Array, t_gev: Array, heat: Array) -> Counter[str]:
    """Count the unsound nodes. `heat` is e + p - mu.n, from which the codes take the entropy."""
    masks = {
        "a value that is not finite": ~np.isfinite(pressure + t_gev + heat),
        "p < 0 or p > e": (pressure < 0) | (pressure > energy),
        "T <= 0": (t_gev <= 0) & (energy > 0),
        "s < 0": heat < 0,
    }
    return Counter({name: int(mask.sum()) for name, mask in masks.items()})


def slope_faults(cs2: Array, t_ratio: Array) -> Counter[str]:
    """Count the unsound cells. `t_ratio` is T at a higher e over T, at the same net densities."""
    masks = {
        "cs2 < 0 or cs2 > 1": ~((cs2 >= _SOFTEST) & (cs2 <= 1)),
        "T falling with e": t_ratio < 1 - _ROUNDING,
    }
    return Counter({name: int(mask.sum()) for name, mask in masks.items()})


def line_faults(energy: Array, pressure: Array, t_gev: Array) -> Counter[str]:
    slopes = slope_faults(np.diff(pressure) / np.diff(energy), t_gev[1:] / t_gev[:-1])
    return node_faults(energy, pressure, t_gev, heat=energy + pressure) + slopes


def plane_faults(
    energies: Array, baryons: Array, pressure: Array, t_gev: Array, mu_gev: Array
) -> Counter[str]:
    """The fields are (energies, baryons), and `mu_gev` is all that goes with one baryon."""
    energy = energies[:, None]
    heat = energy + pressure - mu_gev * baryons
    with np.errstate(divide="ignore", invalid="ignore"):  # T may be 0 in the vacuum
        t_ratio = t_gev[1:] / t_gev[:-1]
    slopes = slope_faults(surface.plane_cs2(energies, baryons, pressure), t_ratio)
    return node_faults(energy, pressure, t_gev, heat) + slopes
