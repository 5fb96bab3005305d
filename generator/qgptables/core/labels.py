"""NumPy pairs arrays by position. These refuse DataArrays and Series whose labels say otherwise.

They go by attributes, since kernels import neither xarray nor pandas.
"""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.core.errors import QgpTablesError


def is_data_array(array: object) -> bool:
    return hasattr(array, "dims") and hasattr(array, "coords")


def labels_along(array: Any, axis: int) -> NDArray[Any] | None:
    """Return the labels along an axis of a DataArray, Series or DataFrame, if it has any."""
    if is_data_array(array) and array.dims[axis] in array.coords:
        return np.asarray(array.coords[array.dims[axis]])
    if hasattr(array, "axes"):
        return np.asarray(array.axes[axis])
    return None


def require_paired(*arrays: Any) -> None:
    """Refuse unless the same position means the same point in all arrays that have labels."""
    shaped = [array for array in arrays if getattr(array, "ndim", 0)]
    for one, other in combinations(shaped, 2):
        if is_data_array(one) and is_data_array(other):
            _require_same_grid(one, other)
        elif one.ndim == other.ndim:
            for axis in range(one.ndim):
                require_same_labels(labels_along(one, axis), labels_along(other, axis))


def require_same_labels(*labels: NDArray[Any] | None) -> None:
    known = [each for each in labels if each is not None]
    if not all(np.array_equal(each, known[0]) for each in known[1:]):
        raise QgpTablesError(
            "The arrays have different coordinates, or the same ones in another order. "
            "Select the same points from each, in the same order, with .sel or .loc."
        )


def _require_same_grid(one: Any, other: Any) -> None:
    if one.dims != other.dims:
        raise QgpTablesError(
            f"The DataArrays have different dimensions, {one.dims} and {other.dims}. "
            "Pass them through xarray.broadcast first."
        )
    for name in set(one.coords) & set(other.coords):
        ours, theirs = one.coords[name].variable, other.coords[name].variable
        if ours.ndim and theirs.ndim and not ours.equals(theirs):
            raise QgpTablesError(
                f"The DataArrays have different coordinates {name!r}, or the same in another "
                "order. Select the same points from each, in the same order, with .sel."
            )
    if one.shape != other.shape:
        raise QgpTablesError(
            f"The DataArrays have different sizes, {one.shape} and {other.shape}. "
            "Select the same points from each."
        )
