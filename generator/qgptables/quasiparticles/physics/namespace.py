"""Lets one formula serve NumPy arrays, for the tables, and torch tensors, for the training."""

import sys
from typing import Any

import numpy as np
from scipy.special import expit

Values = Any  # a NumPy array or a torch tensor; a function returns the kind that it is given


def namespace_of(values: Values) -> Any:
    """Return the module `numpy` or `torch`, whichever made these values."""
    library, _, _ = type(values).__module__.partition(".")
    return sys.modules[library]


def sigmoid(values: Values) -> Values:
    """Return 1/(1 + exp(-x)), for which the two libraries share no name."""
    return expit(values) if isinstance(values, np.ndarray) else values.sigmoid()
