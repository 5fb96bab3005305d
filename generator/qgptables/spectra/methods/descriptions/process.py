"""A squared-exponential Gaussian process of unit length and variance, by its eigenfunctions."""

import math
from functools import lru_cache

import numpy as np

from qgptables.core.arrays import Array

_ANCHORS_PER_MODE = 2  # they are found on these points
_LEAST_EIGENVALUE = 1e-9
_SPAN_STEP = 0.5  # in correlation lengths, so that problems share their cached eigenfunctions


def eigenfunctions(position: Array, count: int, span: float | None = None) -> Array:
    """Return (position, modes). The process runs from 0 to `span`, or to the last position."""
    steps = math.ceil((span or position.max()) / _SPAN_STEP)
    anchors, projection = _nystroem(steps * _SPAN_STEP, count)
    return _covariance(position, anchors) @ projection


@lru_cache(maxsize=64)
def _nystroem(span: float, count: int) -> tuple[Array, Array]:
    anchors = np.linspace(0, span, _ANCHORS_PER_MODE * count)
    values, vectors = np.linalg.eigh(_covariance(anchors, anchors))
    return anchors, vectors[:, -count:] / np.sqrt(np.maximum(values[-count:], _LEAST_EIGENVALUE))


def _covariance(first: Array, second: Array) -> Array:
    return np.exp(-((first[:, None] - second) ** 2) / 2)
