"""Second-order forward-mode derivatives in four variables.

A jet is an array (15, points) of a value, its 4 first derivatives and its 10 distinct second
derivatives. Sums and linear maps act on jets as on any array; the functions here do the rest.
"""

import numpy as np
from scipy.special import expit

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled

SIZE = 15
BATCH = 1920  # points at a time, so that their jets stay in the processor's cache
_FIRST = slice(1, 5)
_SECOND = slice(5, SIZE)
_ROW, _COLUMN = np.triu_indices(4)
# For each second derivative, its own place in a jet and those of its two first derivatives.
_PLACES = np.column_stack([np.arange(SIZE)[_SECOND], 1 + _ROW, 1 + _COLUMN])
_HESSIAN_PLACES = np.empty((4, 4), dtype=int)
_HESSIAN_PLACES[_ROW, _COLUMN] = _HESSIAN_PLACES[_COLUMN, _ROW] = _PLACES[:, 0]
ALONG_FIRST = [0, 1, 5]  # the places of the value, and its two derivatives in the first variable


def variables(values: Array) -> Array:
    """Return the jets (4, 15, n) of the four variables themselves, from their values (n, 4)."""
    jets = np.zeros((4, SIZE, len(values)))
    jets[:, 0] = values.T
    jets[:, _FIRST] = np.eye(4)[..., None]
    return jets


def pack(value: Array, gradient: Array, hessian: Array) -> Array:
    """Return the jet of a value (n,), its gradient (n, 4) and its Hessian (n, 4, 4)."""
    return np.column_stack([value, gradient, hessian[:, _ROW, _COLUMN]]).T.copy()


def unpack(jet: Array) -> tuple[Array, Array, Array]:
    """Return the value (n,), the gradient (n, 4) and the Hessian (n, 4, 4)."""
    return jet[0], jet[_FIRST].T, jet[_HESSIAN_PLACES].T


def add_constant(jet: Array, constant: float | Array) -> Array:
    return np.vstack([jet[0] + constant, jet[1:]])


@compiled
def chain(u: Array, f: Array, slope: Array, curvature: Array) -> Array:
    """Return the jet of f(u), given that of u, and f with its two derivatives at u."""
    result = np.empty(u.shape)
    for place in range(1, SIZE):
        for n in range(len(f)):
            result[place, n] = slope[n] * u[place, n]
    for second in range(len(_PLACES)):
        place, i, j = _PLACES[second]
        for n in range(len(f)):
            result[place, n] += curvature[n] * u[i, n] * u[j, n]
    for n in range(len(f)):
        result[0, n] = f[n]
    return result


@compiled
def chain2(u: Array, v: Array, partials: Array) -> Array:
    """Return the jet of f(u, v), given the partials (6, n): f, f_u, f_v, f_uu, f_uv and f_vv."""
    f, f_u, f_v, f_uu, f_uv, f_vv = partials
    result = np.empty(u.shape)
    for place in range(1, SIZE):
        for n in range(len(f)):
            result[place, n] = f_u[n] * u[place, n] + f_v[n] * v[place, n]
    for second in range(len(_PLACES)):
        place, i, j = _PLACES[second]
        for n in range(len(f)):
            change_of_f_u = f_uu[n] * u[i, n] + f_uv[n] * v[i, n]
            change_of_f_v = f_uv[n] * u[i, n] + f_vv[n] * v[i, n]
            result[place, n] += change_of_f_u * u[j, n] + change_of_f_v * v[j, n]
    for n in range(len(f)):
        result[0, n] = f[n]
    return result


@compiled
def multiply(u: Array, v: Array) -> Array:
    result = np.empty(u.shape)
    for place in range(1, SIZE):
        for n in range(u.shape[1]):
            result[place, n] = v[0, n] * u[place, n] + u[0, n] * v[place, n]
    for second in range(len(_PLACES)):
        place, i, j = _PLACES[second]
        for n in range(u.shape[1]):
            result[place, n] += u[i, n] * v[j, n] + u[j, n] * v[i, n]
    for n in range(u.shape[1]):
        result[0, n] = u[0, n] * v[0, n]
    return result


@compiled
def compose(outer: Array, inner: Array) -> Array:
    """Return the jet of f(u), from the jet of f in the four u, and their own jets (4, 15, n)."""
    result = np.zeros(outer.shape)
    count = outer.shape[1]
    for n in range(count):
        result[0, n] = outer[0, n]
    for a in range(4):
        for place in range(1, SIZE):
            for n in range(count):
                result[place, n] += outer[1 + a, n] * inner[a, place, n]
        for b in range(4):
            curvature = outer[_HESSIAN_PLACES[a, b]]
            for second in range(len(_PLACES)):
                place, i, j = _PLACES[second]
                for n in range(count):
                    result[place, n] += curvature[n] * inner[a, i, n] * inner[b, j, n]
    return result


def power(jet: Array, exponent: int) -> Array:
    u = jet[0]
    f = u**exponent
    return chain(jet, f, exponent * f / u, exponent * (exponent - 1) * f / u**2)


def log(jet: Array) -> Array:
    u = jet[0]
    return chain(jet, np.log(u), 1 / u, -1 / u**2)


def exp(jet: Array) -> Array:
    f = np.exp(jet[0])
    return chain(jet, f, f, f)


def asinh(jet: Array) -> Array:
    u = jet[0]
    root = np.sqrt(1 + u**2)
    return chain(jet, np.arcsinh(u), 1 / root, -u / (root * (1 + u**2)))


def sigmoid(jet: Array) -> Array:
    s = expit(jet[0])
    return chain(jet, s, s * (1 - s), s * (1 - s) * (1 - 2 * s))


def softplus(jet: Array) -> Array:
    s = expit(jet[0])
    return chain(jet, np.logaddexp(jet[0], 0), s, s * (1 - s))
