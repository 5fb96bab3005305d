"""Rearranges an array's bytes so that they compress well. It comes back to the last bit.

Neighbours on a smooth curve share their leading bits. So the numbers' bits are read as integers,
and those are replaced by their differences, up to three times over. The bytes are then grouped by
their significance, which makes long runs of zeros. TIFF's predictor for floats does much the same.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_LEAST_BYTES = 2**15
_MOST_DIFFERENCES = 3


class Packing(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    differences: int


def is_worth_packing(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "fiu" and array.nbytes >= _LEAST_BYTES


def packed(array: NDArray[Any]) -> tuple[NDArray[np.uint8], Packing]:
    """Return the bytes as (significance, item), and what it takes to unpack them."""
    integers = array.ravel().view(f"<i{array.itemsize}")
    candidates = [integers]
    for _ in range(_MOST_DIFFERENCES):
        integers = np.diff(integers, prepend=integers.dtype.type(0))  # an overflow wraps around
        candidates.append(integers)
    differences = int(np.argmin([_bits_needed(each) for each in candidates]))
    items = _sign_last(candidates[differences]).view(np.uint8).reshape(array.size, -1)
    return np.ascontiguousarray(items.T), Packing(array.dtype.str, array.shape, differences)


def unpacked(planes: NDArray[np.uint8], packing: Packing) -> NDArray[Any]:
    size = len(planes)
    folded = np.stack(list(planes), axis=1).view(f"<u{size}").ravel()
    integers = (folded >> 1) ^ -(folded & 1)
    for _ in range(packing.differences):
        np.cumsum(integers, out=integers)
    return integers.view(packing.dtype).reshape(packing.shape)


def _bits_needed(integers: NDArray[Any]) -> int:
    _, exponents = np.frexp(integers.astype(np.float32))
    return int(exponents.sum())


def _sign_last(integers: NDArray[Any]) -> NDArray[Any]:
    """Take 0, -1, 1, -2 to 0, 1, 2, 3, so that a small negative number also starts with zeros."""
    return (integers << 1) ^ (integers >> (8 * integers.itemsize - 1))
