"""Vectors and matrices over T, B, Q and S, for kernels that work on one point at a time.

They are tuples, so a kernel needs no memory for them. A matrix is a `Four` of its rows.
"""

import math
import operator
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numba.extending import overload

from qgptables.core.arrays import Array
from qgptables.core.compiling import HELPER_OPTIONS, helper

Item = TypeVar("Item", bound=Any)
Linear = TypeVar("Linear", bound=Any)


def linear(kind: Linear) -> Linear:
    """Give kernels the arithmetic of a named tuple that defines `+`, and `*` by a number."""
    add, scale = kind.__add__, kind.__mul__

    def register(operation: Any, method: Any, *, on_the_right: bool = False) -> None:
        @overload(operation, jit_options=HELPER_OPTIONS)
        def _(self, other):  # type: ignore[no-untyped-def]
            own = other if on_the_right else self
            return method if getattr(own, "instance_class", None) is kind else None

    register(operator.add, _without_annotations(add))
    register(operator.mul, _without_annotations(scale))
    register(operator.mul, lambda self, other: other * self, on_the_right=True)
    register(operator.sub, lambda self, other: self + other * -1.0)
    register(operator.truediv, lambda self, other: self * (1 / other))
    return kind


def _without_annotations(method: Any) -> Any:
    method.__annotations__ = {}  # numba wants the very signature that it was given
    return method


@linear
class Four(NamedTuple, Generic[Item]):
    t: Item
    b: Item
    q: Item
    s: Item

    def __add__(self, other: Any) -> Any:
        return Four(self.t + other.t, self.b + other.b, self.q + other.q, self.s + other.s)

    def __mul__(self, other: Any) -> Any:
        return Four(self.t * other, self.b * other, self.q * other, self.s * other)


Vector = Any  # a `Four` of numbers; mypy cannot see what `linear` adds
Matrix = Any  # a `Four` of vectors
ZERO = Four(0.0, 0.0, 0.0, 0.0)
UNIT = Four(
    Four(1.0, 0.0, 0.0, 0.0),
    Four(0.0, 1.0, 0.0, 0.0),
    Four(0.0, 0.0, 1.0, 0.0),
    Four(0.0, 0.0, 0.0, 1.0),
)


def flat_copy(vectors: Array) -> Array:
    """Return vectors (..., 4) as kernels take them: (n, 4), contiguous, and free to be written."""
    return np.array(vectors, dtype=float, order="C").reshape(-1, 4)


@helper
def four_at(rows: Array, n: int, start: int) -> Vector:
    """Return the four numbers of row n that begin in this column."""
    return Four(rows[n, start], rows[n, start + 1], rows[n, start + 2], rows[n, start + 3])


@helper
def put_four(rows: Array, n: int, start: int, vector: Vector) -> None:
    rows[n, start] = vector.t
    rows[n, start + 1] = vector.b
    rows[n, start + 2] = vector.q
    rows[n, start + 3] = vector.s


@helper
def with_t(t: float, vector: Vector) -> Vector:
    """Return the vector with another first element."""
    return Four(t, vector.b, vector.q, vector.s)


@helper
def dot(u: Vector, v: Vector) -> float:
    return u.t * v.t + u.b * v.b + u.q * v.q + u.s * v.s


@helper
def times(matrix: Matrix, v: Vector) -> Vector:
    return Four(dot(matrix.t, v), dot(matrix.b, v), dot(matrix.q, v), dot(matrix.s, v))


@helper
def outer(u: Vector, v: Vector) -> Matrix:
    return Four(v * u.t, v * u.b, v * u.q, v * u.s)


@helper
def largest(v: Vector) -> float:
    """Return the largest absolute value, or NaN if any is not finite."""
    return max(abs(v.t), abs(v.b), abs(v.q), abs(v.s)) + dot(v, ZERO)


@helper
def clipped(x: float, low: float, high: float) -> float:
    """NaN stays NaN."""
    return low if x < low else high if x > high else x


@helper
def solve(matrix: Matrix, side: Vector) -> tuple[Vector, bool]:
    """Return x with matrix x = side, and whether a symmetric matrix is positive definite.

    A singular system gives infinities or NaN. There is no pivoting. Our matrices need none, being
    positive definite up to the scale of their rows, and without it a row keeps its digits beside
    one that is 1e80 times as large.
    """
    is_positive = True
    for _ in range(4):  # each turn eliminates the first unknown, which then becomes the last
        first, b, q, s = matrix
        is_positive &= 0 < first.t < math.inf
        row = with_t(1.0, first / first.t)
        x = side.t / first.t
        side = Four(side.b - b.t * x, side.q - q.t * x, side.s - s.t * x, x)
        matrix = Four(
            _turned(b - row * b.t), _turned(q - row * q.t), _turned(s - row * s.t), _turned(row)
        )
    return side, is_positive


@helper
def _turned(v: Vector) -> Vector:
    return Four(v.b, v.q, v.s, v.t)
