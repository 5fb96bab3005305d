"""Compiled interpolation of the `eos` table, and its inversion.

Each node holds ln p, its gradient, its Hessian and cs2, in one cache line. Blending the 16
corners' Taylor series, with their terms scaled by 2/3 and 1/3, gives ln p to fourth order in the
grid step, and its gradient to third.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled_with, inlined

OUTSIDE = -1  # in place of a status
_ITERATIONS = 60
_TOLERANCE = 1e-9
_EDGE_TOLERANCE = 1e-5  # the nodes' float32 derivatives can put the edge's states this far outside
_SLACK_GEV = 1e-12  # a point on the edge is inside, however it was rounded
_NO_WEIGHT = 1e-13  # a corner with less does not pass on its status
_T_LEVERAGE = 6  # a step in T moves the densities about this many times as much as one in mu
_LONGEST_STEP = 1.5  # in units of T, with that leverage
_FAST: Any = {"contract", "reassoc", "arcp", "nsz"}  # all but the assumption that there is no NaN


@inlined
def _locate(x: Array, low: Array, step: Array, size: int, axis: int) -> tuple[int, float]:
    """Return the cell, and how far along it x lies."""
    place = (x[axis] - low[axis]) / step[axis]
    cell = min(int(place), size - 2)
    return cell, place - cell


@inlined
def _interpolate(
    nodes: Array, flags: NDArray[np.int8], low: Array, step: Array, x: Array, out: Array
) -> int:
    """Fill out[:16] like a node at x, and return the corners' worst status. The rest is scratch."""
    n_t, n_b, n_q, n_s = flags.shape
    i_t, f_t = _locate(x, low, step, n_t, 0)
    i_b, f_b = _locate(x, low, step, n_b, 1)
    i_q, f_q = _locate(x, low, step, n_q, 2)
    i_s, f_s = _locate(x, low, step, n_s, 3)
    first = ((i_t * n_b + i_b) * n_q + i_q) * n_s + i_s
    status = 0
    for k in range(16):
        out[k] = 0
    # A short loop first, so that all corners are on their way from memory at once.
    for corner in range(16):
        t, b, q, s = corner >> 3, corner >> 2 & 1, corner >> 1 & 1, corner & 1
        n = np.uint64(first + ((t * n_b + b) * n_q + q) * n_s + s)
        weight = abs((1 - t - f_t) * (1 - b - f_b) * (1 - q - f_q) * (1 - s - f_s))
        out[16 + corner] = weight
        status = max(status, flags[i_t + t, i_b + b, i_q + q, i_s + s] * (weight > _NO_WEIGHT))
        out[0] += weight * nodes[n, 0]
        out[15] += weight * nodes[n, 15]
    value = slope_t = slope_b = slope_q = slope_s = 0.0
    for corner in range(16):
        t, b, q, s = corner >> 3, corner >> 2 & 1, corner >> 1 & 1, corner & 1
        n = np.uint64(first + ((t * n_b + b) * n_q + q) * n_s + s)
        weight = out[16 + corner]
        d_t = (f_t - t) * step[0]
        d_b = (f_b - b) * step[1]
        d_q = (f_q - q) * step[2]
        d_s = (f_s - s) * step[3]
        bend_t = nodes[n, 5] * d_t + nodes[n, 6] * d_b + nodes[n, 7] * d_q + nodes[n, 8] * d_s
        bend_b = nodes[n, 6] * d_t + nodes[n, 9] * d_b + nodes[n, 10] * d_q + nodes[n, 11] * d_s
        bend_q = nodes[n, 7] * d_t + nodes[n, 10] * d_b + nodes[n, 12] * d_q + nodes[n, 13] * d_s
        bend_s = nodes[n, 8] * d_t + nodes[n, 11] * d_b + nodes[n, 13] * d_q + nodes[n, 14] * d_s
        value += weight * (d_t * (4 * nodes[n, 1] + bend_t) + d_b * (4 * nodes[n, 2] + bend_b))
        value += weight * (d_q * (4 * nodes[n, 3] + bend_q) + d_s * (4 * nodes[n, 4] + bend_s))
        slope_t += weight * bend_t
        slope_b += weight * bend_b
        slope_q += weight * bend_q
        slope_s += weight * bend_s
        for k in range(1, 15):
            out[k] += weight * nodes[n, k]
    out[0] += value / 6
    out[1] += slope_t / 2
    out[2] += slope_b / 2
    out[3] += slope_q / 2
    out[4] += slope_s / 2
    return status


@inlined
def _store(x: Array, node: Array, results: Array, index: int) -> None:
    """Write T, the three mu, p, e, s, the three densities and cs2."""
    pressure = np.exp(node[0])
    energy = -pressure
    for axis in range(4):
        results[axis, index] = x[axis]
        results[6 + axis, index] = pressure * node[1 + axis]
        energy += x[axis] * pressure * node[1 + axis]
    results[4, index] = pressure
    results[5, index] = energy
    results[10, index] = node[15]


@compiled_with(fastmath=_FAST)
def forward(
    nodes: Array,
    flags: NDArray[np.int8],
    low: Array,
    high: Array,
    step: Array,
    points: Array,
    results: Array,
    status: NDArray[np.int8],
    start: int,
    stop: int,
) -> None:
    x = np.empty(4)
    node = np.empty(32)
    for index in range(start, stop):
        inside = True
        for axis in range(4):
            x[axis] = points[axis, index]
            inside &= low[axis] - _SLACK_GEV <= x[axis] <= high[axis] + _SLACK_GEV
        status[index] = _interpolate(nodes, flags, low, step, x, node) if inside else OUTSIDE
        if inside:
            _store(x, node, results, index)


@inlined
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


@compiled_with(fastmath=_FAST)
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
    start: int,
    stop: int,
) -> None:
    """Newton's method on the interpolant itself, so that `forward` gives the densities back."""
    x = np.empty(4)
    node = np.empty(32)
    system = np.empty((4, 5))
    for index in range(start, stop):
        status[index] = OUTSIDE
        x[0] = first_t[index]
        for axis in range(1, 4):
            x[axis] = min(max(0.0, low[axis]), high[axis])
        size = np.inf
        for _ in range(_ITERATIONS if np.isfinite(x[0]) else 0):
            found = _interpolate(nodes, flags, low, step, x, node)
            _newton_step(node, x, densities, index, system)
            last = size
            size = _T_LEVERAGE * abs(system[0, 4])
            for axis in range(1, 4):
                size += abs(system[axis, 4])
            size /= x[0]
            is_held_by_the_edge = last / 2 < size < _EDGE_TOLERANCE
            done = size < _TOLERANCE or is_held_by_the_edge
            if done:
                status[index] = found
                _store(x, node, results, index)
            if done or not size < np.inf:
                break
            for axis in range(4):
                moved = x[axis] + system[axis, 4] / max(size / _LONGEST_STEP, 1.0)
                x[axis] = min(max(moved, low[axis]), high[axis])
