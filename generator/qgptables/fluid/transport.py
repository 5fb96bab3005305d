"""The form in which the transport coefficients and the susceptibilities are interpolated.

Logarithms keep them positive. Off its diagonal a matrix is held by the correlations of B with Q
and with S, and by that of Q with S at fixed B. Any three within +-1 give a positive matrix.
"""

from collections.abc import Mapping

import numpy as np

from qgptables.core.arrays import Array
from qgptables.fluid.schema import MATRICES, PAIRS, SCALARS, TRANSPORT

LEAST = 1e-30  # single precision holds it
_MOST_CORRELATION = 0.9999


def smooth_form(values: Mapping[str, Array]) -> Array:
    """Return (..., 20), in the order of `TRANSPORT`."""
    columns = [np.log(np.maximum(values[name], LEAST)) for name in SCALARS]
    for matrix in MATRICES:
        *diagonal, bq, bs, qs = (values[f"{matrix}_{pair}"] for pair in PAIRS)
        b, q, s = np.sqrt(np.maximum(diagonal, LEAST))
        with_q = _bounded(bq / (b * q))
        with_s = _bounded(bs / (b * s))
        at_fixed_b = _bounded((qs / (q * s) - with_q * with_s) / _rest(with_q, with_s))
        columns += [*(2 * np.log([b, q, s])), with_q, with_s, at_fixed_b]
    return np.stack(columns, axis=-1)


def plain_form(smooth: Array) -> dict[str, Array]:
    """The inverse of `smooth_form`."""
    logs, matrices = np.split(np.moveaxis(smooth, -1, 0), [len(SCALARS)])
    columns = list(np.exp(logs))
    for matrix in np.split(matrices, len(MATRICES)):
        b, q, s = np.exp(matrix[:3] / 2)
        with_q, with_s, at_fixed_b = _bounded(matrix[3:])
        q_with_s = with_q * with_s + at_fixed_b * _rest(with_q, with_s)
        columns += [b * b, q * q, s * s, with_q * b * q, with_s * b * s, q_with_s * q * s]
    return dict(zip(TRANSPORT, columns, strict=True))


def _bounded(correlation: Array) -> Array:
    return correlation.clip(-_MOST_CORRELATION, _MOST_CORRELATION)


def _rest(with_q: Array, with_s: Array) -> Array:
    return np.sqrt((1 - with_q**2) * (1 - with_s**2))
