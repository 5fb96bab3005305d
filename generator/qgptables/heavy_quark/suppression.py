"""From the evolution of dipoles to the R_AA of prompt Upsilon(1S), (2S) and (3S): Eqs. (6) and (9)."""

from collections.abc import Callable

import numpy as np

from qgptables.core.arrays import Array
from qgptables.heavy_quark.dipoles import Dipoles
from qgptables.heavy_quark.potential import Potential
from qgptables.heavy_quark.schroedinger import split_operator

UPSILONS = ("1S", "2S", "3S")
# "full" counts transitions between states and the size of shadowing; "paper" has neither.
VARIANTS = ("full", "paper")

DIRECT_NB = np.array([37.97, 44.2, 18.27, 37.68, 8.21])  # Table 1, in the order of STATES
# To (rows) from (columns), with branching ratios as in arXiv:2012.01240. The diagonal is what does not cascade.
FEED_DOWN = np.array(
    [
        [1, 0.24748, 0.2645, 0.0881, 0.0657],
        [0, 0.75252, 0, 0.00648, 0],
        [0, 0, 0.7355, 0.12454, 0.106],
        [0, 0, 0, 0.78088, 0],
        [0, 0, 0, 0, 0.8283],
    ]
)
_PROMPT = FEED_DOWN[::2] / (FEED_DOWN[::2] @ DIRECT_NB)[:, None]


def raa(
    potential: Potential,
    dipoles: Dipoles,
    solver: Callable[[Potential, Array], Array] = split_operator,
) -> Array:
    """Return R_AA as (VARIANTS, UPSILONS, observables)."""
    identity = np.eye(len(DIRECT_NB))
    mean = identity + np.tensordot(
        dipoles.weights, solver(potential, dipoles.histories) - identity, 1
    )
    return np.array(
        [
            _PROMPT @ (mean @ DIRECT_NB).T * dipoles.shadowing,
            _PROMPT @ ((mean * identity) @ DIRECT_NB).T,
        ]
    )
