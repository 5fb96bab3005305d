"""The band of a variable: its members' rms distance from the central value."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from qgptables.core.arrays import Array, rms

# A logarithmic band is for a positive variable that its members scale. It stays positive.
BandKind = Literal["linear", "logarithmic"]


def with_bands(
    central: Mapping[str, Array], members: Mapping[str, Array], kinds: Mapping[str, BandKind]
) -> dict[str, Array]:
    """Add `_low` and `_high` to each variable of `kinds`. The members are on the first axis."""
    values = dict(central)
    for name, kind in kinds.items():
        centre = central[name]
        if kind == "logarithmic":
            ratios = np.ones_like(members[name])  # so that the band of a zero is zero
            np.divide(members[name], centre, out=ratios, where=centre != 0)
            factor = np.exp(rms(np.log(ratios), axis=0))
            values |= {f"{name}_low": centre / factor, f"{name}_high": centre * factor}
        else:
            distance = rms(members[name] - centre, axis=0)
            values |= {f"{name}_low": centre - distance, f"{name}_high": centre + distance}
    return values
