"""Second-order forward-mode derivatives in four variables, in torch.

A jet is a tensor whose first axis holds a value, its 4 first derivatives and its 10 distinct
second derivatives. Sums and linear maps act on jets as on any tensor; these functions do the rest.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

SIZE = 15
_ROW, _COLUMN = torch.triu_indices(4, 4)
_PAIR = torch.empty(4, 4, dtype=torch.long)
_PAIR[_ROW, _COLUMN] = _PAIR[_COLUMN, _ROW] = torch.arange(10)


def variables(values: Sequence[Tensor]) -> tuple[Tensor, ...]:
    """Return the jets (15, ...) of the four variables themselves."""
    shape = values[0].shape
    derivatives = torch.eye(SIZE - 1, 4, dtype=values[0].dtype).reshape(-1, 4, *[1] * len(shape))
    jets = torch.cat([torch.stack(list(values))[None], derivatives.expand(-1, 4, *shape)])
    return jets.unbind(dim=1)


def value(jet: Tensor) -> Tensor:
    return jet[0]


def triangle(hessian: Tensor) -> Tensor:
    """Return the distinct elements (10, ...) of symmetric matrices (..., 4, 4)."""
    return hessian.movedim((-2, -1), (0, 1))[_ROW, _COLUMN]


def pack(value: Tensor, gradient: Tensor, hessian: Tensor) -> Tensor:
    return torch.cat([value[None], gradient.movedim(-1, 0), triangle(hessian)])


def unpack(jet: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the value (...), the gradient (..., 4) and the Hessian (..., 4, 4)."""
    return jet[0], jet[1:5].movedim(0, -1), jet[5:].movedim(0, -1)[..., _PAIR]


def _outer(first: Tensor, second: Tensor) -> Tensor:
    """Return the upper triangle of the outer product of two gradients."""
    return torch.cat([first[row] * second[row:] for row in range(4)])


def add_constant(jet: Tensor, constant: Tensor | float) -> Tensor:
    return torch.cat([jet[:1] + constant, jet[1:]])


def chain(jet: Tensor, f: Tensor, slope: Tensor, curvature: Tensor) -> Tensor:
    """Return the jet of f(u), given that of u, and f with its two derivatives at u."""
    _, gradient, hessian = jet.split([1, 4, 10])
    second = torch.addcmul(_outer(curvature * gradient, gradient), slope, hessian)
    return torch.cat([f[None], slope * gradient, second])


def chain2(u: Tensor, v: Tensor, partials: tuple[Tensor, ...]) -> Tensor:
    """Return the jet of f(u, v), given the partials (f, f_u, f_v, f_uu, f_uv, f_vv)."""
    f, f_u, f_v, f_uu, f_uv, f_vv = partials
    du = u[1:5]
    dv = v[1:5]
    first, second = (f_u * u[1:] + f_v * v[1:]).split([4, 10])
    second = second + _outer(f_uu * du + f_uv * dv, du) + _outer(f_uv * du + f_vv * dv, dv)
    return torch.cat([f[None], first, second])


def multiply(u: Tensor, v: Tensor) -> Tensor:
    du = u[1:5]
    dv = v[1:5]
    first, second = (v[0] * u[1:] + u[0] * v[1:]).split([4, 10])
    return torch.cat([u[:1] * v[:1], first, second + _outer(du, dv) + _outer(dv, du)])


def reciprocal(jet: Tensor) -> Tensor:
    f = 1 / jet[0]
    return chain(jet, f, -(f**2), 2 * f**3)


def clipped(jet: Tensor, most: float) -> Tensor:
    return torch.cat([jet[:1].clamp(-most, most), jet[1:]])


def log(jet: Tensor) -> Tensor:
    return chain(jet, jet[0].log(), 1 / jet[0], -1 / jet[0] ** 2)


def asinh(jet: Tensor) -> Tensor:
    slope = (1 + jet[0] ** 2).rsqrt()
    return chain(jet, jet[0].asinh(), slope, -jet[0] * slope**3)


def sigmoid(jet: Tensor) -> Tensor:
    s = jet[0].sigmoid()
    return chain(jet, s, s * (1 - s), s * (1 - s) * (1 - 2 * s))


def softplus(jet: Tensor) -> Tensor:
    s = jet[0].sigmoid()
    return chain(jet, torch.logaddexp(jet[0], torch.zeros_like(s)), s, s * (1 - s))
