"""A state's traits are what an inverse table holds: T and the three mu in GeV, p/e and cs2."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.state import State

CONJUGATION = np.array([1, -1, -1, -1, 1, 1])  # takes the traits of matter to those of antimatter
UNSOLVED_RATIO = 0.2  # stands in for p/e and cs2 where there is no state


def traits_of(state: State) -> Array:
    """Return them as (n, 6)."""
    return np.column_stack([state.points, state.pressure_over_t4 / state.energy_over_t4, state.cs2])


def with_mirror_images(traits: Array, count: int) -> Array:
    """Complete a flattened, symmetric grid whose first `count` nodes were left out."""
    return np.vstack([traits[::-1][:count] * CONJUGATION, traits])
