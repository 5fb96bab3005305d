"""Compiled interpolation of the `eos` table, and its inversion.

Each node holds ln p, its gradient, its Hessian and cs2, in one cache line. Blending the 16 corners' Taylor series,
with their terms scaled by 2/3 and 1/3, gives ln p to fourth order in the grid step and its gradient to third.
"""

from typing import Any

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from qgptables.constants import Array

OUTSIDE = -1  # in place of a status
_BLOCK = 256  # points per turn of a thread, which share their scratch arrays
_ITERATIONS, _TOLERANCE = 60, 1e-9
_FAST: Any = {"contract", "reassoc", "arcp", "nsz"}  # all but the assumption that there is no NaN


@njit(cache=True, fastmath=_FAST, error_model="numpy")
def _interpolate(nodes: Array, flags: NDArray[np.int8], low: Array, step: Array, x: Array, out: Array) -> int:
    """Fill `out` like a node, at the point x, and return the worst status among the corners that count."""
    u0, u1, u2, u3 = (
        (x[0] - low[0]) / step[0],
        (x[1] - low[1]) / step[1],
        (x[2] - low[2]) / step[2],
        (x[3] - low[3]) / step[3],
    )
    i0, i1 = min(int(u0), nodes.shape[0] - 2), min(int(u1), nodes.shape[1] - 2)
    i2, i3 = min(int(u2), nodes.shape[2] - 2), min(int(u3), nodes.shape[3] - 2)
    out[:] = 0
    value = slope_t = slope_b = slope_q = slope_s = 0.0
    status = 0
    for corner in range(16):
        j0, j1, j2, j3 = i0 + (corner >> 3), i1 + (corner >> 2 & 1), i2 + (corner >> 1 & 1), i3 + (corner & 1)
        weight = (1 - abs(u0 - j0)) * (1 - abs(u1 - j1)) * (1 - abs(u2 - j2)) * (1 - abs(u3 - j3))
        if weight < 1e-13:
            continue
        status = max(status, flags[j0, j1, j2, j3])
        t, b, q, s = (u0 - j0) * step[0], (u1 - j1) * step[1], (u2 - j2) * step[2], (u3 - j3) * step[3]
        n = nodes[j0, j1, j2, j3]
        bend_t = n[5] * t + n[6] * b + n[7] * q + n[8] * s
        bend_b = n[6] * t + n[9] * b + n[10] * q + n[11] * s
        bend_q = n[7] * t + n[10] * b + n[12] * q + n[13] * s
        bend_s = n[8] * t + n[11] * b + n[13] * q + n[14] * s
        value += weight * (
            t * (4 * n[1] + bend_t) + b * (4 * n[2] + bend_b) + q * (4 * n[3] + bend_q) + s * (4 * n[4] + bend_s)
        )
        slope_t += weight * bend_t
        slope_b += weight * bend_b
        slope_q += weight * bend_q
        slope_s += weight * bend_s
        for k in range(16):
            out[k] += weight * n[k]
    out[0] += value / 6
    out[1] += slope_t / 2
    out[2] += slope_b / 2
    out[3] += slope_q / 2
    out[4] += slope_s / 2
    return status


@njit(cache=True, inline="always")
def _store(x: Array, node: Array, results: Array, index: int) -> None:
    """Write T, the three mu, p, e, s, the three densities and cs2."""
    pressure = np.exp(node[0])
    energy = -pressure
    for axis in range(4):
        results[axis, index], results[6 + axis, index] = x[axis], pressure * node[1 + axis]
        energy += x[axis] * pressure * node[1 + axis]
    results[4, index], results[5, index], results[10, index] = pressure, energy, node[15]


@njit(cache=True, parallel=True)
def forward(
    nodes: Array,
    flags: NDArray[np.int8],
    low: Array,
    high: Array,
    step: Array,
    points: Array,
    results: Array,
    status: NDArray[np.int8],
) -> None:
    for block in prange(-(-len(status) // _BLOCK)):
        x, node = np.empty(4), np.empty(16)
        for index in range(block * _BLOCK, min((block + 1) * _BLOCK, len(status))):
            inside = True
            for axis in range(4):
                x[axis] = points[axis, index]
                inside &= low[axis] - 1e-12 <= x[axis] <= high[axis] + 1e-12
            status[index] = _interpolate(nodes, flags, low, step, x, node) if inside else OUTSIDE
            if inside:
                _store(x, node, results, index)


@njit(cache=True, fastmath=_FAST, error_model="numpy")
def _newton_step(node: Array, x: Array, densities: Array, index: int, system: Array) -> None:
    """Leave in system[:, 4] the change of (T, mu) that the linearised equations ask for."""
    pressure = np.exp(node[0])
    entropy = densities[0, index] / pressure + 1
    for axis in range(1, 4):
        system[axis, 4] = densities[axis, index] / pressure - node[1 + axis]
        entropy -= x[axis] * densities[axis, index] / pressure
    system[0, 4] = entropy / x[0] - node[1]
    k = 5
    for row in range(4):
        for column in range(row, 4):
            system[row, column] = system[column, row] = node[k] + node[1 + row] * node[1 + column]
            k += 1
    for pivot in range(4):  # Gauss-Jordan; the matrix is positive definite, so it needs no pivoting
        scale = 1 / system[pivot, pivot]
        for column in range(pivot, 5):
            system[pivot, column] *= scale
        for row in range(4):
            factor = system[row, pivot] * (row != pivot)
            for column in range(pivot, 5):
                system[row, column] -= factor * system[pivot, column]


@njit(cache=True, parallel=True, error_model="numpy")
def inverse(
    nodes: Array,
    flags: NDArray[np.int8],
    low: Array,
    high: Array,
    step: Array,
    densities: Array,
    first_t: Array,
    results: Array,
    status: NDArray[np.int8],
) -> None:
    """Newton's method on the interpolant itself, so that `forward` gives the densities back."""
    for block in prange(-(-len(status) // _BLOCK)):
        x, node, system = np.empty(4), np.empty(16), np.empty((4, 5))
        for index in range(block * _BLOCK, min((block + 1) * _BLOCK, len(status))):
            status[index] = OUTSIDE
            x[0] = first_t[index]
            for axis in range(1, 4):
                x[axis] = min(max(0.0, low[axis]), high[axis])
            for _ in range(_ITERATIONS if np.isfinite(x[0]) else 0):
                found = _interpolate(nodes, flags, low, step, x, node)
                _newton_step(node, x, densities, index, system)
                size = (6 * abs(system[0, 4]) + abs(system[1, 4]) + abs(system[2, 4]) + abs(system[3, 4])) / x[0]
                if size < _TOLERANCE:
                    status[index] = found
                    _store(x, node, results, index)
                if not _TOLERANCE <= size < np.inf:
                    break
                for axis in range(4):
                    x[axis] = min(max(x[axis] + system[axis, 4] / max(size / 1.5, 1.0), low[axis]), high[axis])
