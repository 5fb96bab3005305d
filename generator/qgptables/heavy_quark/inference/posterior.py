"""What a fit and the closure tests find. Parameters are unscaled, in the order of `PARAMETERS`."""

from dataclasses import dataclass

import numpy as np

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.observables import Upsilon
from qgptables.heavy_quark.inference.measurements import Coverage, DataSet


def shadowing_name(group: str) -> str:
    return f"shadowing_{group}"


def global_name(index: int, data: DataSet) -> str:
    return f"global error of set {index + 1}, {data.system}, {data.name}"


@dataclass(frozen=True, kw_only=True)
class FittedSet:
    name: str
    system: str
    state: Upsilon
    points: int
    coverage: Coverage
    chi2: float  # of this set on its own, at the best fit


@dataclass(frozen=True, kw_only=True)
class Posterior:
    draws: Array  # (chain, draw, parameter)
    # By name, as (chain, draw): the ingredients, and any nuisance parameters in their own sigma.
    extras: dict[str, Array]
    log_likelihood: Array  # (chain, draw)
    best: Array  # (parameter,)
    importance_means: Array  # (parameter,), found without the chains
    chi2: float  # at the best fit, from the Schroedinger equation and not from the emulators
    sets: list[FittedSet]

    @property
    def pooled_draws(self) -> Array:
        """The draws of all chains together, (draw, parameter)."""
        return np.concatenate(self.draws)

    @property
    def chi2_per_point(self) -> float:
        return self.chi2 / sum(data.points for data in self.sets)


@dataclass(frozen=True, kw_only=True)
class Closure:
    ranks: Array  # (held-out potential, parameter): the share of the draws below the truth
    paper_draws: Array  # (draw, parameter), fitted to the paper's noiseless mock
