"""What the compiled kernel looks up: the integrals, and one fit along the axis of zero density."""

from functools import cache, partial

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.dense.lines import Curvatures, bare_susceptibilities
from qgptables.quasiparticles.physics.dense.spline import Knots, Spline
from qgptables.quasiparticles.physics.moments import closed_moments
from qgptables.quasiparticles.physics.spec import Series
from qgptables.quasiparticles.physics.species import VERTICES, PartonsAt

# The first of each group of functions of 1/T0. There are three of a species or a vertex, and two
# of a light and a strange quark.
CURVATURES, SUSCEPTIBILITIES, LOG_MASSES, LOG_WIDTHS, VERTEX, MU_GAIN, G2 = 0, 2, 4, 7, 10, 13, 14
COUNT = G2 + 1
_CELLS_ALONG_T = 120
_MARGIN = 1.001  # past the series, for the differences and the rounding at its very ends

# These give five digits.
_LOG_MASS = Knots(np.log(0.25), np.log(40), cells=44)
_LOG_WIDTH = Knots(np.log(0.025), np.log(8), cells=24)
_MU = Knots(-0.7, 14.0, cells=42)  # an end at 0 would give the even integrals a slope there
_NO_MU = Knots(-1.0, 1.0, cells=2)


@cache
def tabulated_moments(*, boson: bool) -> Spline:
    """Return the logarithms of the `moments`, against ln(m/T), ln(gamma/T) and |mu|/T."""
    knots = [_LOG_MASS, _LOG_WIDTH, _NO_MU if boson else _MU]
    return Spline.of(partial(_log_moments, boson=boson), knots)


def _log_moments(log_mass: Array, log_width: Array, mu: Array, *, boson: bool) -> Array:
    # A row at a time fits into the processor's cache.
    rows = [closed_moments(np.exp([each]), np.exp(log_width), mu, boson=boson) for each in log_mass]
    return np.moveaxis(np.log(rows), -1, 0)


def tabulated_fit(partons: PartonsAt, curvatures: Curvatures, series: Series) -> Spline:
    """Return a fit's functions of 1/T0, in GeV^-1."""

    def functions(per_gev: Array) -> Array:
        at = partons(1 / per_gev)
        vertices = [getattr(at, name) for name in VERTICES]
        logarithms = np.log([*at.masses.T, *at.widths.T])
        by_flavour = [*curvatures(1 / per_gev), *bare_susceptibilities(at)]
        return np.array([*by_flavour, *logarithms, *vertices, at.mu_gain, at.g2])

    knots = Knots(1 / (_MARGIN * series.highest_gev), _MARGIN / series.lowest_gev, _CELLS_ALONG_T)
    return Spline.of(functions, [knots])
