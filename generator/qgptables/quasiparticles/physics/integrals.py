"""Thermodynamic and Kubo integrals of one off-shell degree of freedom, in units of T.

The spectral function is rho = 4 gamma w / ((w^2 - p^2 - m^2)^2 + 4 gamma^2 w^2). Every momentum integral has a
closed form in M = sqrt(m^2 - w^2 - 2 i gamma w), which leaves one smooth integral over the energy w.
All functions are differentiable, and need m > 0 and gamma > 0.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

_REACH = 45.0  # energies this far above the mass are suppressed by exp(-45)


def unit_gauss(count: int) -> tuple[Tensor, Tensor]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return torch.tensor((nodes + 1) / 2), torch.tensor(weights / 2)


_BELOW, _ABOVE = unit_gauss(32), unit_gauss(48)


@dataclass(frozen=True)
class Spectrum:
    """What the integrands need on the energy nodes (..., nodes) of a set of masses and widths (...)."""

    w: Tensor
    weights: Tensor
    real: Tensor  # Re M
    imaginary: Tensor  # -Im M

    @classmethod
    def of(cls, mass: Tensor, width: Tensor) -> "Spectrum":
        mass, width = (x[..., None] for x in torch.broadcast_tensors(mass, width))
        # The integrands turn on at w = m within a width, so the nodes crowd there from both sides.
        scale = torch.minimum(mass, width).detach()
        offsets, weights = [], []
        for length, sign, (nodes, node_weights) in [
            (mass, -1, _BELOW),
            (mass.new_tensor(_REACH), 1, _ABOVE),
        ]:
            top = torch.asinh(length / scale)
            offsets.append(sign * scale * torch.sinh(top * nodes))
            weights.append(scale * top * torch.cosh(top * nodes) * node_weights)
        offset = torch.cat(offsets, dim=-1)
        w = mass + offset
        root = torch.complex(-offset * (w + mass), 2 * width * w).sqrt()
        return cls(w, torch.cat(weights, dim=-1), root.real, root.imag)

    def entropy(self, *, boson: bool) -> Tensor:
        """Return s/T^3: Eq. (15a), whose momentum integral is |Im M|^3 / (6 pi)."""
        return self._integral(self.w * self.imaginary**3 / (6 * math.pi), boson=boson)

    def susceptibility(self) -> Tensor:
        """Return chi/T^2 of a quark and its antiquark: Eq. (15b)."""
        return self._integral(
            2 * torch.tanh(self.w / 2) * self.imaginary**3 / (6 * math.pi), boson=False
        )

    def kubo(
        self,
        *,
        boson: bool,
        w4: float = 0,
        w2_p2: float = 0,
        p4: float = 0,
        w2: float = 0,
        p2: float = 0,
    ) -> Tensor:
        """Return (1/pi) Int dw f (1 +- f) Int dp p^2/(2 pi^2) v rho^2, for v with these monomials' coefficients."""
        square = self.real**2 + self.imaginary**2
        # By residues, Int dp p^2k rho^2 = (pi/2) (Im M)^2 / Re M times 1/|M|^2, 1 and |M|^2 + 4 (Re M)^2.
        vertex = (
            (w4 * self.w**2 + w2) * self.w**2 / square
            + w2_p2 * self.w**2
            + p2
            + p4 * (square + 4 * self.real**2)
        )
        return self._integral(vertex * self.imaginary**2 / (4 * math.pi * self.real), boson=boson)

    def _integral(self, integrand: Tensor, *, boson: bool) -> Tensor:
        return (self.weights * occupation_slope(self.w, boson=boson) * integrand).sum(
            dim=-1
        ) / math.pi


def occupation_slope(energy: Tensor, *, boson: bool) -> Tensor:
    """Return f (1 + f) for bosons and f (1 - f) for fermions."""
    return 0.25 / (torch.sinh(energy / 2) if boson else torch.cosh(energy / 2)) ** 2
