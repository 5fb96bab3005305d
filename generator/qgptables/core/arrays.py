"""The array type that the kernels share, and the root mean square."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]


def rms(values: Array, axis: int | None = None) -> Any:
    """Return the root mean square along an axis, or else of all values."""
    return np.sqrt(np.mean(values**2, axis=axis))
