"""Physical constants, and the array type that the kernels share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

HBARC_GEV_FM = 0.1973269804
GEV_PER_MEV = 1e-3
