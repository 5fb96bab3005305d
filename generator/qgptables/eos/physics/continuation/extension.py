"""Values for the nodes of a grid that have none, which join the others smoothly.

Values are (x_e, x_b, x_q, x_s, variable).
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from qgptables.cells.axes import OVERLAP
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled

_ROW_DISTANCE = 5  # a step in e counts as this many in a charge, for finding the nearest node
_SWEEPS = 20
# A line of three known nodes has the weight 1/(this + curvature^2), and a shorter one next to none.
_SMOOTHEST = 1e-7
_SHORT_WEIGHTS = (0.0, 1e-4, 1e-2)

Mask = NDArray[np.bool_]


def extended(values: Array, known: Mask, least: Array, most: Array) -> tuple[Array, Mask]:
    """Return values that go on for two nodes and then level off, and the nodes past the first.

    The new values lie between `least` and `most`, which broadcast against them.
    """
    values = values.copy()
    is_far = ~known & ~beside(known)
    for is_curved in (True, False):
        layer = beside(known)
        found = extrapolated(values, known, np.argwhere(layer), is_curved)
        values[layer] = found.clip(
            *(np.broadcast_to(x, values.shape)[layer] for x in (least, most))
        )
        known = known | layer
    nearest = ndimage.distance_transform_edt(
        ~known, (_ROW_DISTANCE, 1, 1, 1), return_distances=False, return_indices=True
    )
    values = values[tuple(nearest)]
    _smooth(values, np.argwhere(~known))
    return values, is_far


def mirrored(values: Array, signs: Array | float, overlap: int = OVERLAP) -> Array:
    """Return values whose first nodes of x_b are the antimatter of the next, so that both meet."""
    near_zero = values[:, : 2 * overlap + 1]
    images = near_zero[:, ::-1, ::-1, ::-1] * signs
    at_zero = (near_zero + images)[:, [overlap]] / 2
    return np.concatenate([images[:, :overlap], at_zero, values[:, overlap + 1 :]], axis=1)


def beside(known: Mask) -> Mask:
    """Return the other nodes that are one step from a known one."""
    found = np.zeros_like(known)
    for dim in range(known.ndim):
        into, source = (np.moveaxis(each, dim, 0) for each in (found, known))
        into[1:] |= source[:-1]
        into[:-1] |= source[1:]
    return found & ~known


@compiled
def extrapolated(values: Array, known: Mask, nodes: NDArray[np.intp], is_curved: bool) -> Array:
    """Return the values at nodes (n, 4) beside the known ones. The straightest lines count most.

    They go on as parabolas if `is_curved`, and else straight.
    """
    rows = values.reshape(-1, values.shape[-1])
    is_known = known.ravel()
    found = np.zeros((len(nodes), rows.shape[1]))
    for n in range(len(nodes)):
        here = 0
        for dim in range(4):
            here += nodes[n, dim] * known.strides[dim]
        total = 0.0
        for dim in range(4):
            for side in (-1, 1):
                step = side * known.strides[dim]
                room = nodes[n, dim] if side < 0 else known.shape[dim] - 1 - nodes[n, dim]
                count = 0
                while count < min(room, 3) and is_known[here + (count + 1) * step]:
                    count += 1
                if count == 0:
                    continue
                first = rows[here + step]
                second = rows[here + min(count, 2) * step]
                third = rows[here + count * step]
                roughness = _SMOOTHEST
                for k in range(len(first)):
                    roughness += (first[k] - 2 * second[k] + third[k]) ** 2
                weight = 1 / roughness if count == 3 else _SHORT_WEIGHTS[count]
                total += weight
                for k in range(len(first)):
                    slope = first[k] - second[k]
                    curvature = slope - (second[k] - third[k]) if count == 3 else 0.0
                    change = slope + curvature if is_curved else slope
                    found[n, k] += weight * (first[k] + change)
        for k in range(rows.shape[1]):
            found[n, k] /= total
    return found


@compiled
def _smooth(values: Array, nodes: NDArray[np.intp]) -> None:
    """Give each of these nodes the mean of its neighbours at the same e, many times over."""
    _, last_b, last_q, last_s, _ = np.array(values.shape) - 1
    for _ in range(_SWEEPS):
        for n in range(len(nodes)):
            row = values[nodes[n, 0]]
            b, q, s = nodes[n, 1], nodes[n, 2], nodes[n, 3]
            for k in range(values.shape[-1]):
                along_b = row[max(b - 1, 0), q, s, k] + row[min(b + 1, last_b), q, s, k]
                along_q = row[b, max(q - 1, 0), s, k] + row[b, min(q + 1, last_q), s, k]
                along_s = row[b, q, max(s - 1, 0), k] + row[b, q, min(s + 1, last_s), k]
                row[b, q, s, k] = (along_b + along_q + along_s) / 6
