"""V_R from the lattice's Wilson lines, as data for a fit.

Our Cornell potential need not have the lattice's slope in r, and the lattice's zero of energy is
arbitrary. So each distance gets a free constant, and only the change with T counts.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.quarkonium.potential import Cornell


@dataclass(frozen=True, kw_only=True)
class WilsonLines:
    """It runs on NumPy's arrays and on torch's."""

    t_gev: Any  # (T, 1)
    r_fm: Any  # (r,)
    value_gev: Any  # (T, r)
    error_gev: Any
    exp: Callable[[Any], Any] = np.exp

    def converted(self, convert: Callable[[Array], Any], exp: Callable[[Any], Any]) -> Self:
        arrays = ("t_gev", "r_fm", "value_gev", "error_gev")
        return replace(self, exp=exp, **{name: convert(getattr(self, name)) for name in arrays})

    def misses_gev(self, vacuum: Cornell, a4: Any, t_switch: Any) -> Any:
        """Return V_R less the lattice's, as (..., T, r), for parameters that are (...)."""
        cold = vacuum(self.r_fm)
        hot = vacuum.screened(a4[..., None, None] * self.t_gev, self.r_fm, self.exp)
        is_hot = self.t_gev >= t_switch[..., None, None]
        return cold + is_hot * (hot - cold) - self.value_gev

    def chi2(self, vacuum: Cornell, a4: Any, t_switch: Any) -> Any:
        misses = self.misses_gev(vacuum, a4, t_switch)
        weights = self.error_gev**-2
        constants = (weights * misses).sum(-2) / weights.sum(0)
        return (weights * (misses - constants[..., None, :]) ** 2).sum((-2, -1))
