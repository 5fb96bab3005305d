"""The temperature histories of the dipoles of one system, reduced to a few hundred weighted ones.

The observables are R_AA at each of `IMPACT_FM`, then at each of `PT_GEV`, within the system's acceptance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import qmc
from sklearn.cluster import MiniBatchKMeans

from qgptables.core.arrays import Array
from qgptables.heavy_quark.collisions import (
    IMPACT_FM,
    PT_GEV,
    UPSILON_MASS_GEV,
    System,
    impact_average,
    pt_average,
)
from qgptables.heavy_quark.medium import Medium
from qgptables.heavy_quark.schroedinger import START_FM, STEP_FM
from qgptables.heavy_quark.shadowing import Shadowing

OBSERVABLES = len(IMPACT_FM) + len(PT_GEV)
_THRESHOLDS_GEV = (0.17, 0.18, 0.19, 0.205, 0.22, 0.235, 0.25, 0.3, 0.37)
_RATES_PER_FM = (0.1, 0.3, 1.0, 3.0)


@dataclass(frozen=True)
class Dipoles:
    histories: Array  # (dipoles, times)
    weights: (
        Array  # (OBSERVABLES, dipoles). What a row lacks of one is the share that meets no medium
    )
    shadowing: Array  # (OBSERVABLES,): the mean factor


def sample(
    system: System, media: Sequence[Medium], shadowing: Shadowing, *, per_node: int, seed: int
) -> Dipoles:
    """Sample `per_node` dipoles at each impact parameter and pT, where binary collisions and shadowing put them."""
    rng = np.random.default_rng(seed)
    times = np.arange(START_FM, max(medium.end_fm for medium in media) + 2 * STEP_FM, STEP_FM)
    over_pt, over_b = (
        pt_average(*system.pt_bin(0, system.pt_max_gev)),
        impact_average(*system.centrality_bin(0, system.centrality_max)),
    )
    histories, weights = [], []
    for i, (b_fm, medium) in enumerate(zip(IMPACT_FM, media, strict=True)):
        for j, (x, y, direction, share) in enumerate(_positions(system, b_fm, per_node, rng)):
            path = PT_GEV[j] / np.hypot(PT_GEV[j], UPSILON_MASS_GEV) * (times - START_FM)
            along = [
                start[:, None] + np.outer(part(direction), path)
                for start, part in [(x, np.cos), (y, np.sin)]
            ]
            histories.append(medium(times, *along).astype(np.float32))
            into = np.zeros(OBSERVABLES)
            into[i], into[len(IMPACT_FM) + j] = over_pt[j], over_b[i]
            weights.append(np.outer(into, share * shadowing(b_fm, j, x, y)))
    weight = np.hstack(weights)
    mean_shadowing = (
        weight.sum(axis=1) + np.r_[np.zeros(len(IMPACT_FM)), np.full(len(PT_GEV), 1 - over_b.sum())]
    )
    return Dipoles(np.vstack(histories), weight / mean_shadowing[:, None], mean_shadowing)


def _positions(
    system: System, b_fm: float, count: int, rng: np.random.Generator
) -> Iterator[tuple[Array, ...]]:
    """Yield, per pT, quasi-random x, y and directions, with weights that make them follow the binary collisions."""
    axis = np.linspace(-10, 10, 101)
    density = system.densities(b_fm, axis[:, None], axis)[1]
    widths = [np.sqrt(1.2 * np.average(axis**2, weights=density.sum(axis=1 - i))) for i in range(2)]
    for _ in PT_GEV:
        radial, angle, direction = qmc.Sobol(3, rng=rng).random(count).T
        radius = np.sqrt(-2 * np.log1p(-radial))
        x, y = (
            widths[0] * radius * np.cos(2 * np.pi * angle),
            widths[1] * radius * np.sin(2 * np.pi * angle),
        )
        share = system.densities(b_fm, x, y)[1] / (1 - radial)
        yield x, y, 2 * np.pi * (direction + angle), share / share.sum()


def reduce(dipoles: Dipoles, *, count: int, seed: int) -> Dipoles:
    """Keep one real history per cluster of similar ones.

    Its weight is its cluster's, corrected by the least change that makes the few reproduce the many on a family of
    toy survival probabilities, exp(-rate Int T^n dt) above a switch. No real potential enters.
    """
    exposures = np.column_stack(
        [
            _exposure(dipoles.histories, switch, power)
            for switch in _THRESHOLDS_GEV
            for power in (0, 2)
        ]
    )
    shapes = np.log1p(exposures)
    importance = np.abs(dipoles.weights).sum(axis=0)
    clusters = MiniBatchKMeans(count, n_init=1, batch_size=4096, max_iter=3, random_state=seed).fit(
        shapes, sample_weight=importance
    )
    kept = np.unique(KDTree(shapes).query(clusters.cluster_centers_)[1])
    nearest = KDTree(shapes[kept]).query(shapes)[1]
    toys = np.column_stack(
        [np.ones(len(shapes)), *(np.exp(-rate * exposures) for rate in _RATES_PER_FM)]
    )
    weights = []
    for row, target in zip(dipoles.weights, dipoles.weights @ toys, strict=True):
        first, size = (
            np.bincount(nearest, row, len(kept)),
            np.bincount(nearest, np.abs(row), len(kept)),
        )
        gram = toys[kept].T * size @ toys[kept] + 1e-6 * np.eye(toys.shape[1])
        corrected = first + size * (toys[kept] @ np.linalg.solve(gram, target - first @ toys[kept]))
        weights.append(corrected * row.sum() / corrected.sum())
    return Dipoles(dipoles.histories[kept].astype(float), np.array(weights), dipoles.shadowing)


def _exposure(histories: Array, switch_gev: float, power: int) -> Array:
    """Return Int dt (T / 0.3 GeV)^power over the time above the switch, in fm."""
    before, after = histories[:, :-1], histories[:, 1:]
    hot_part = ((np.maximum(before, after) - switch_gev) / (np.abs(after - before) + 1e-9)).clip(
        0, 1
    )
    return STEP_FM * (hot_part * ((before + after) / 0.6) ** power).sum(axis=1, dtype=float)
