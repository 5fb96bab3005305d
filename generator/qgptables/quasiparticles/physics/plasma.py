"""Gluons, light quarks and strange quarks together. Masses and widths are (..., 3), in units of T."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from qgptables.quasiparticles.physics.integrals import Spectrum, occupation_slope, unit_gauss

SPECIES = ("gluon", "light", "strange")
STATES = (16, 24, 12)
FINE_STRUCTURE = 1 / 137.036

# Takes masses and widths (...) to a boson's entropy, a fermion's entropy and the susceptibility (3, ...).
Integrals = Callable[[Tensor, Tensor], Tensor]


def closed_form(mass: Tensor, width: Tensor) -> Tensor:
    spectrum = Spectrum.of(mass, width)
    return torch.stack(
        [spectrum.entropy(boson=True), spectrum.entropy(boson=False), spectrum.susceptibility()]
    )


def thermodynamics(
    masses: Tensor, widths: Tensor, integrals: Integrals = closed_form
) -> dict[str, Tensor]:
    """Return s/T^3, chi2_B and chi2_S: Eq. (14)."""
    boson, fermion, chi = integrals(masses, widths)
    return {
        "entropy_over_t3": STATES[0] * boson[..., 0]
        + STATES[1] * fermion[..., 1]
        + STATES[2] * fermion[..., 2],
        "chi2_b": (12 * chi[..., 1] + 6 * chi[..., 2]) / 9,
        "chi2_s": 6 * chi[..., 2],
    }


def kubo_transport(masses: Tensor, widths: Tensor, entropy_over_t3: Tensor) -> dict[str, Tensor]:
    """Return eta/s and sigma/T, Eqs. (21) and (25), normalised to kinetic theory and as in the paper's figures."""
    gluon, light, strange = (Spectrum.of(masses[..., i], widths[..., i]) for i in range(3))
    eta_gluon = STATES[0] * gluon.kubo(boson=True, w4=7 / 60, w2_p2=-10 / 60, p4=7 / 60)
    eta_quark = STATES[1] * light.kubo(boson=False, p4=1 / 15) + STATES[2] * strange.kubo(
        boson=False, p4=1 / 15
    )
    results = {
        "eta_over_s": (eta_quark + eta_gluon) / entropy_over_t3,
        "eta_over_s_paper": (eta_quark / 2 + 2 * eta_gluon) / entropy_over_t3,
    }
    charge = 4 * math.pi * FINE_STRUCTURE * 12 / 9
    for suffix, vertex in [("", {"p2": 1 / 3}), ("_paper", {"w2": 1 / 6})]:
        results[f"sigma_strange_over_t{suffix}"] = from_strange = charge * strange.kubo(
            boson=False, **vertex
        )
        results[f"sigma_over_t{suffix}"] = (
            5 * charge * light.kubo(boson=False, **vertex) + from_strange
        )
    return results


def bulk_viscosity(masses: Tensor, widths: Tensor, mass_slopes: Tensor, cs2: Tensor) -> Tensor:
    """Return zeta/T^3 with the relaxation time 1/(2 gamma). `mass_slopes` is d(m^2)/d(T^2).

    zeta = (1/9T) Sum d Int d^3p/(2 pi)^3 f (1 +- f) / (2 gamma E^2) (p^2 - 3 cs2 (E^2 - T^2 dm^2/dT^2))^2
    """
    nodes, weights = unit_gauss(64)
    p, weights = 60 * nodes**2, 120 * nodes * weights
    total = torch.zeros_like(cs2)
    for i, states in enumerate(STATES):
        square = p**2 + masses[..., i, None] ** 2
        source = (p**2 - 3 * cs2[..., None] * (square - mass_slopes[..., i, None])) ** 2
        integral = (occupation_slope(square.sqrt(), boson=i == 0) * source / square) @ (
            weights * p**2
        )
        total = total + states * integral / (2 * widths[..., i])
    return total / (18 * math.pi**2)
