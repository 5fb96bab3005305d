"""Second-order forward-mode derivatives in four variables, for kernels.

A jet is a value with its gradient and Hessian. Sums and multiples of jets are written as for
numbers, and the functions here do the rest. An array holds a jet in the first columns of a row.
"""

import math
from typing import Any, NamedTuple

from qgptables.core.arrays import Array
from qgptables.core.compiling import helper
from qgptables.core.fours import UNIT, ZERO, Four, Matrix, Vector, four_at, linear, outer, put_four

VALUE = 0
GRADIENT = 1  # the first of its columns
HESSIAN = 5
SIZE = 21


@linear
class Jet(NamedTuple):
    value: float
    gradient: Vector
    hessian: Matrix

    def __add__(self, other: Any) -> Any:
        gradient = self.gradient + other.gradient
        return Jet(self.value + other.value, gradient, self.hessian + other.hessian)

    def __mul__(self, other: Any) -> Any:
        return Jet(self.value * other, self.gradient * other, self.hessian * other)


FLAT = Four(ZERO, ZERO, ZERO, ZERO)
NOTHING = Jet(0.0, ZERO, FLAT)


def parts_of(rows: Array) -> tuple[Array, Array, Array]:
    """Return views of the values (...), the gradients (..., 4) and the Hessians (..., 4, 4)."""
    hessian = rows[..., HESSIAN:SIZE].reshape(*rows.shape[:-1], 4, 4)
    return rows[..., VALUE], rows[..., GRADIENT:HESSIAN], hessian


@helper
def jet_at(rows: Array, n: int) -> Jet:
    hessian = Four(
        four_at(rows, n, HESSIAN),
        four_at(rows, n, HESSIAN + 4),
        four_at(rows, n, HESSIAN + 8),
        four_at(rows, n, HESSIAN + 12),
    )
    return Jet(rows[n, VALUE], four_at(rows, n, GRADIENT), hessian)


@helper
def put_jet(rows: Array, n: int, u: Jet) -> None:
    """Only the Hessian's upper triangle is used, so that what is stored is exactly symmetric."""
    t, b, q, s = u.hessian
    rows[n, VALUE] = u.value
    put_four(rows, n, GRADIENT, u.gradient)
    put_four(rows, n, HESSIAN, t)
    put_four(rows, n, HESSIAN + 4, Four(t.b, b.b, b.q, b.s))
    put_four(rows, n, HESSIAN + 8, Four(t.q, b.q, q.q, q.s))
    put_four(rows, n, HESSIAN + 12, Four(t.s, b.s, q.s, s.s))


@helper
def variables(values: Vector) -> tuple[Jet, Jet, Jet, Jet]:
    """Return the jets of the four variables themselves."""
    t, b, q, s = values
    return Jet(t, UNIT.t, FLAT), Jet(b, UNIT.b, FLAT), Jet(q, UNIT.q, FLAT), Jet(s, UNIT.s, FLAT)


@helper
def value(u: Jet) -> float:
    return u.value


@helper
def add_constant(u: Jet, constant: float) -> Jet:
    return Jet(u.value + constant, u.gradient, u.hessian)


@helper
def clipped(u: Jet, most: float) -> Jet:
    """Return the jet with its value held within +-most, and its derivatives as they are."""
    return Jet(min(max(u.value, -most), most), u.gradient, u.hessian)


@helper
def chain(u: Jet, f: float, slope: float, curvature: float) -> Jet:
    """Return the jet of f(u), given f with its two derivatives at u."""
    hessian = u.hessian * slope + outer(u.gradient * curvature, u.gradient)
    return Jet(f, u.gradient * slope, hessian)


@helper
def chain2(u: Jet, v: Jet, partials: tuple[float, ...]) -> Jet:
    """Return the jet of f(u, v), given the partials f, f_u, f_v, f_uu, f_uv and f_vv."""
    f, f_u, f_v, f_uu, f_uv, f_vv = partials
    du = u.gradient
    dv = v.gradient
    bend = outer(du * f_uu + dv * f_uv, du) + outer(du * f_uv + dv * f_vv, dv)
    return Jet(f, du * f_u + dv * f_v, u.hessian * f_u + v.hessian * f_v + bend)


@helper
def compose(f: Jet, inner: tuple[Jet, Jet, Jet, Jet]) -> Jet:
    """Return the jet of f(u), from the jet of f in the four u, and their own jets."""
    total = NOTHING
    t, b, q, s = inner
    for i in range(4):
        row = f.hessian[i]
        change = t.gradient * row.t + b.gradient * row.b + q.gradient * row.q + s.gradient * row.s
        total = total + inner[i] * f.gradient[i] + Jet(0.0, ZERO, outer(change, inner[i].gradient))
    return Jet(f.value, total.gradient, total.hessian)


@helper
def multiply(u: Jet, v: Jet) -> Jet:
    return chain2(u, v, (u.value * v.value, v.value, u.value, 0.0, 1.0, 0.0))


@helper
def reciprocal(u: Jet) -> Jet:
    f = 1 / u.value
    return chain(u, f, -f * f, 2 * f * f * f)


@helper
def log(u: Jet) -> Jet:
    slope = 1 / u.value
    return chain(u, math.log(u.value), slope, -slope * slope)


@helper
def asinh(u: Jet) -> Jet:
    slope = 1 / math.sqrt(1 + u.value * u.value)
    return chain(u, math.asinh(u.value), slope, -u.value * slope * slope * slope)


@helper
def sigmoid(u: Jet) -> Jet:
    s = 1 / (1 + math.exp(-u.value))
    return chain(u, s, s * (1 - s), s * (1 - s) * (1 - 2 * s))


@helper
def softplus(u: Jet) -> Jet:
    s = 1 / (1 + math.exp(-u.value))
    f = max(u.value, 0.0) + math.log1p(math.exp(-abs(u.value)))
    return chain(u, f, s, s * (1 - s))
