"""Whether a user's media are those of the impact parameters that they are listed for.

Initial conditions differ from ours, so the limits are wide. They catch files that are in another
order, of far larger or smaller nuclei, or with b along y.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.medium import Medium
from qgptables.heavy_quark.forward.collision.systems import Collision

# Over those of our Glauber model. Other ways to deposit entropy, smeared by up to 1.2 fm, give 0.87
# to 1.09 for the temperature and 0.79 to 1.48 for the widths.
_LIMITS = {
    "peak temperature in GeV": (0.8, 1.25),
    "width along x in fm": (0.7, 1.55),
    "width along y in fm": (0.7, 1.55),
}
_MOST_RISE = 1.05  # of the entropy, from one impact parameter to a larger one
_GRAZING = 1.6  # past so many radii, models of the initial state disagree too much to judge
_NEGLIGIBLE = 0.01  # of the first medium's entropy


class Series(NamedTuple):
    collision: Collision
    impact_fm: Sequence[float]
    binary_share: float

    def require_plausible(self, names: Sequence[str], media: Sequence[Medium]) -> None:
        entropies = np.array([_entropy(medium) for medium in media])
        most = _MOST_RISE * np.minimum.accumulate(entropies) + _NEGLIGIBLE * entropies[0]
        for index, (name, medium) in enumerate(zip(names, media, strict=True)):
            b_fm = self.impact_fm[index]
            fault = None
            if entropies[index] > most[index]:
                fault = "it holds more matter than a file before it"
            elif entropies[index] and entropies[index] in entropies[:index]:
                fault = "it is the same as a file before it"
            elif b_fm <= _GRAZING * self.collision.nucleus.radius_fm:
                fault = self._misfit(medium, b_fm, media[0])
            if fault:
                raise QgpTablesError(
                    f"{name} is listed for b = {b_fm:g} fm, but {fault}. List a run of this system "
                    "for each of nodes.impact_fm, in that order, with b along x."
                )

    def _misfit(self, medium: Medium, b_fm: float, first: Medium) -> str | None:
        """Compare with the Glauber model, at the peak temperature of the first medium."""
        x_fm, y_fm = _cells(medium)
        entropy = glauber.densities(self.collision, b_fm, x_fm, y_fm).entropy(self.binary_share)
        central = glauber.densities(self.collision, self.impact_fm[0], 0, 0)
        t_gev = first.t_gev[0].max() * np.cbrt(entropy / central.entropy(self.binary_share))
        shapes = zip(_LIMITS, _shape(medium.t_gev[0], medium), _shape(t_gev, medium), strict=True)
        for what, found, expected in shapes:
            least, most = _LIMITS[what]
            if not least * expected <= found <= most * expected:
                return f"its {what} is {found:.2g}, where such nuclei give {expected:.2g}"
        return None


def _cells(medium: Medium) -> tuple[Array, Array]:
    """Return x as a column and y as a row, in fm."""
    x_fm, y_fm = (
        medium.origin_fm[axis] + medium.step_fm[axis] * np.arange(medium.t_gev.shape[axis])
        for axis in (1, 2)
    )
    return x_fm[:, None], y_fm


def _matter(t_gev: Array, medium: Medium) -> Array:
    """It goes as the entropy density, and is 0 where MUSIC writes no cell."""
    return np.maximum(t_gev**3 - np.float32(medium.floor_gev) ** 3, 0)


def _entropy(medium: Medium) -> float:
    cell_fm3 = medium.origin_fm[0] * medium.step_fm[1:].prod()
    return float(cell_fm3 * _matter(medium.t_gev[0], medium).sum())


def _shape(t_gev: Array, medium: Medium) -> list[float]:
    """Return the peak temperature, and the rms widths along x and y."""
    matter = _matter(t_gev, medium)
    mean_squares = [(matter * axis**2).sum() / (matter.sum() or 1) for axis in _cells(medium)]
    return [t_gev.max(), *np.sqrt(mean_squares)]
