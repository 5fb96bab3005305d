"""The band of a variable: its members' rms distance from the central fit."""

from collections.abc import Mapping

import numpy as np

from qgptables.core.arrays import Array, rms

# These are positive, and a prior scales them. So their distances are those of their logarithms.
_SCALED = ("g2", "mass", "width", "eta", "zeta", "sigma", "kappa_bb", "kappa_qq", "kappa_ss")


def with_bands(central: Mapping[str, Array], members: Mapping[str, Array]) -> dict[str, Array]:
    """Return each variable with its `_low` and `_high`. The members are on the first axis."""
    values = dict(central)
    for name, centre in central.items():
        if name.startswith(_SCALED):
            factor = np.exp(rms(np.log(members[name] / centre), axis=0))
            values |= {f"{name}_low": centre / factor, f"{name}_high": centre * factor}
        else:
            distance = rms(members[name] - centre, axis=0)
            values |= {f"{name}_low": centre - distance, f"{name}_high": centre + distance}
    return values
