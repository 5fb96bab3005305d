"""Reduces many dipoles to a few hundred weighted ones. No real potential enters."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from sklearn.cluster import MiniBatchKMeans

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.dipoles import Dipoles
from qgptables.heavy_quark.forward.quarkonium.schroedinger import Histories
from qgptables.heavy_quark.inference.spec import Reduction

# Rough clusters will do, since the weights are corrected afterwards.
_CLUSTERING_BATCH = 4096
_CLUSTERING_PASSES = 3
_LEAST_CHANGE_GEV = 1e-9  # keeps a step of constant T from dividing by zero


def reduce(dipoles: Dipoles, spec: Reduction, *, count: int, seed: int) -> Dipoles:
    """Return one real history from each of up to `count` clusters of similar ones.

    Its weight is its cluster's, corrected by the least change that makes the few reproduce the
    many on the spec's toy survival probabilities.
    """
    exposures_fm = np.column_stack(
        [
            _exposure_fm(dipoles.histories, switch_gev, power, spec.reference_gev)
            for switch_gev in spec.switches_gev
            for power in spec.powers
        ]
    )
    features = np.log1p(exposures_fm)
    sizes = dipoles.weights.map(lambda weights: np.abs(weights).sum(axis=0))
    kept = _representatives(features, sizes.impact + sizes.pt, count, seed)
    _, cluster_of = KDTree(features[kept]).query(features)

    survivals = [np.exp(-rate * exposures_fm) for rate in spec.rates_per_fm]
    toys = np.column_stack([np.ones(len(features)), *survivals])
    kept_toys = toys[kept]

    def reduced(weights: Array) -> Array:
        pooled = np.bincount(cluster_of, weights, len(kept))
        freedom = np.bincount(cluster_of, np.abs(weights), len(kept))
        gram = kept_toys.T * freedom @ kept_toys + spec.ridge * np.eye(toys.shape[1])
        misfit = weights @ toys - pooled @ kept_toys
        corrected = pooled + freedom * (kept_toys @ np.linalg.solve(gram, misfit))
        return corrected * weights.sum() / corrected.sum()

    cells = dipoles.cell_weights
    return Dipoles(
        histories=dipoles.histories._replace(t_gev=dipoles.histories.t_gev[kept].astype(float)),
        weights=dipoles.weights.map(lambda rows: np.array([reduced(row) for row in rows])),
        shadowing=dipoles.shadowing,
        cell_weights=None if cells is None else np.apply_along_axis(reduced, -1, cells),
    )


def _representatives(features: Array, weights: Array, count: int, seed: int) -> NDArray[np.intp]:
    """Return the indices of the histories that are nearest to the centres of the clusters."""
    clustering = MiniBatchKMeans(
        min(count, len(features)),
        n_init=1,
        batch_size=_CLUSTERING_BATCH,
        max_iter=_CLUSTERING_PASSES,
        random_state=seed,
    )
    centres = clustering.fit(features, sample_weight=weights).cluster_centers_
    _, nearest = KDTree(features).query(centres)
    return np.unique(nearest)


def _exposure_fm(
    histories: Histories, switch_gev: float, power: int, reference_gev: float
) -> Array:
    """Return Int dt (T/reference)^power, over the time that is spent above the switch."""
    before = histories.t_gev[:, :-1]
    after = histories.t_gev[:, 1:]
    change = np.abs(after - before) + _LEAST_CHANGE_GEV
    hot_share = ((np.maximum(before, after) - switch_gev) / change).clip(0, 1)
    integrand = ((before + after) / (2 * reference_gev)) ** power
    return histories.step_fm * (hot_share * integrand).sum(axis=1, dtype=float)
