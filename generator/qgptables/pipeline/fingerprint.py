"""A few numbers that tell whether two results agree to rounding, without the results at hand.

A hash changes with the last digit. So an array of floats is summed up instead by its norm and by
its projections on fixed random directions, each of which moves by about the norm of any change.
Everything else, such as labels, signed integers and shapes, must be equal.
"""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.store.result import Result, digest

Fingerprint = Mapping[str, Any]

# Changes up to this share of an array's norm are rounding. uint16 holds quantised floats.
ROUNDING = {"float64": 1e-9, "float32": 1e-6, "uint16": 1e-6}
_DIRECTIONS = 4


def fingerprint(result: Result) -> Fingerprint:
    """Return JSON that stands for a result's arrays, info and spec."""
    arrays = result.all_arrays()
    arrays |= {path: np.array(value) for path, value in leaves(result.info, "info")}
    exact = {name: _exact_part(array) for name, array in arrays.items()}
    return {
        "exact": digest([result.spec, result.dims(), exact]),
        "floats": {
            name: _projected(array)
            for name, array in arrays.items()
            if array.dtype.name in ROUNDING
        },
    }


def agree(one: Fingerprint, other: Fingerprint, rounding: Mapping[str, float] = ROUNDING) -> bool:
    """Return whether the two results differ by no more than `rounding`."""
    if one["exact"] != other["exact"]:
        return False
    for name, array in one["floats"].items():
        change = np.subtract(array["projections"], other["floats"][name]["projections"])
        if np.abs(change).max() > rounding[array["type"]] * array["norm"]:
            return False
    return True


def leaves(tree: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the numbers and strings of nested JSON, each with its dotted path."""
    if not isinstance(tree, Mapping | list | tuple):
        yield path, tree
        return
    for key, branch in tree.items() if isinstance(tree, Mapping) else enumerate(tree):
        yield from leaves(branch, f"{path}.{key}" if path else str(key))


def _exact_part(array: NDArray[Any]) -> str:
    if array.dtype.name in ROUNDING:
        not_finite = np.where(np.isfinite(array), 0, array)
        content = hashlib.sha256(np.nan_to_num(not_finite, nan=1).tobytes()).hexdigest()
        return digest([array.shape, array.dtype.name, content])
    return digest(array.tolist())


def _projected(array: NDArray[Any]) -> dict[str, Any]:
    values = np.where(np.isfinite(array), array, 0).astype(float).ravel()
    # NumPy's generators may change between versions; SHAKE gives the same bytes for ever.
    random_bytes = hashlib.shake_128(b"qgptables").digest(_DIRECTIONS * values.size)
    directions = np.frombuffer(random_bytes, np.int8).reshape(values.size, _DIRECTIONS) + 0.5
    return {
        "type": array.dtype.name,
        "norm": float(np.linalg.norm(values)),
        "projections": (values @ directions / np.iinfo(np.int8).max).tolist(),
    }
