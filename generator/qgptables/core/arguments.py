"""From what a caller passes to a look-up, to the points that the kernels take."""

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.labels import require_paired
from qgptables.core.quantities import numbers_in, one_number

SINGLE_PRECISION = float(np.finfo(np.float32).eps)  # so much past an edge is on it
_LARGEST_NORMAL = 10.0
_PLAIN = frozenset([int, float, np.float64])


def stacked(**arguments: tuple[ArrayLike, str]) -> Array:
    """Return the arguments, broadcast, along a new first axis. Each comes with its wanted unit."""
    values = [given for given, _ in arguments.values()]
    if _PLAIN.issuperset(map(type, values)):  # one point, perhaps of an ODE solver's millions
        return np.array(values, dtype=float)
    require_paired(*values)
    arrays = [numbers_in(unit, given, name) for name, (given, unit) in arguments.items()]
    try:
        return np.array(np.broadcast_arrays(*arrays))
    except ValueError as error:
        raise QgpTablesError(f"Give arrays that broadcast against each other: {error}") from error


def stacked_point(
    temperature: ArrayLike, mu_b: ArrayLike, mu_q: ArrayLike, mu_s: ArrayLike
) -> Array:
    """Return T and the three chemical potentials in GeV, as `stacked` does."""
    return stacked(
        temperature=(temperature, "GeV"),
        mu_b=(mu_b, "GeV"),
        mu_q=(mu_q, "GeV"),
        mu_s=(mu_s, "GeV"),
    )


def checked_charge_per_baryon(given: float) -> float:
    ratio = given if type(given) is float else one_number(given, "charge_per_baryon", "1")
    if not 0 <= ratio <= 1:
        raise QgpTablesError(
            f"charge_per_baryon is Z/A, not {ratio:g}: 0.4 for gold and lead, 0.5 for oxygen."
        )
    return ratio


def checked_variation(variation: ArrayLike | None, member: int) -> tuple[float, ...]:
    """Return the unit normals that were given, which take the place of a member."""
    if variation is None:
        return ()
    normals = np.atleast_1d(numbers_in("1", variation, "variation"))
    if normals.ndim > 1 or not np.all(np.abs(normals) <= _LARGEST_NORMAL):
        raise QgpTablesError(
            f"A variation is one list of numbers between -{_LARGEST_NORMAL:g} and "
            f"{_LARGEST_NORMAL:g}, in standard deviations; not {normals.tolist()}."
        )
    if member:
        raise QgpTablesError("Give a member or a variation, not both.")
    return tuple(normals.tolist())
