"""The integrals of arXiv:2311.15984, Eqs. (15), (21) and (25), by adaptive quadrature in 2D."""

import math
from functools import partial

import numpy as np
from scipy.integrate import quad

from qgptables.quasiparticles.physics import coefficients
from qgptables.quasiparticles.physics.integrals import Spectrum, Vertex
from qgptables.quasiparticles.physics.moments import closed_moments

REACH = 45  # above the mass, in units of T
# Each with whether it is a boson's.
VERTICES = {
    "quark shear": (Vertex(p4=1 / 15), False),
    "gluon shear": (Vertex(w4=7 / 60, w2_p2=-10 / 60, p4=7 / 60), True),
    "conductivity": (Vertex(p2=1 / 3), False),
    "paper's conductivity": (Vertex(w2=1 / 3), False),
}


def slope(w, boson):
    """Return f (1 +- f)."""
    sign = 1 if boson else -1
    f = 1 / (math.exp(w) - sign)
    return f * (1 + sign * f)


def double_integral(weight, integrand, mass, width, tolerance):
    """Return (1/pi) Int dw weight(w) Int dp p^2/(2 pi^2) integrand(w, p, w^2 - p^2 - m^2)."""
    options = {"epsabs": 0, "epsrel": tolerance, "limit": 400}

    def over_momentum(w):
        def f(p):
            return p * p * integrand(w, p, w * w - p * p - mass * mass)

        peak = math.sqrt(max(w * w - mass * mass, 0))
        far = 2 * peak + 2 * math.sqrt(2 * width * w) + mass
        body, _ = quad(f, 0, far, points=[peak], **options)
        tail, _ = quad(f, far, math.inf, **options)
        return weight(w) * (body + tail)

    total, _ = quad(over_momentum, 0, mass + REACH, points=[mass], **options)
    return total / (2 * math.pi**3)


def slow_integrals(mass, width, tolerance=1e-7):
    """Return a boson's entropy, a fermion's, the susceptibility, and K of each of `VERTICES`."""

    def phase(w, _p, off_shell):
        """Im ln(-1/Delta) + Im Pi Re Delta, continuous across the mass shell."""
        damping = 2 * width * w
        return math.atan2(damping, -off_shell) + damping * off_shell / (off_shell**2 + damping**2)

    def kubo_integrand(vertex):
        w4, w2_p2, p4, w2, p2 = vertex

        def integrand(w, p, off_shell):
            polynomial = w4 * w**4 + w2_p2 * (w * p) ** 2 + p4 * p**4 + w2 * w * w + p2 * p * p
            rho = 4 * width * w / (off_shell**2 + (2 * width * w) ** 2)
            return polynomial * rho**2

        return integrand

    integral = partial(double_integral, mass=mass, width=width, tolerance=tolerance)
    thermal = [
        integral(lambda w: w * slope(w, boson=True), phase),
        integral(lambda w: w * slope(w, boson=False), phase),
        integral(lambda w: 2 * math.tanh(w / 2) * slope(w, boson=False), phase),
    ]
    return thermal + [
        integral(partial(slope, boson=boson), kubo_integrand(vertex))
        for vertex, boson in VERTICES.values()
    ]


def fast_integrals(mass, width):
    """Return the same seven by the package's closed form, on the last axis."""
    spectrum = Spectrum.of(np.asarray(mass, float), np.asarray(width, float))
    thermal = [
        spectrum.entropy(boson=True),
        spectrum.entropy(boson=False),
        spectrum.susceptibility(),
    ]
    kubo = [spectrum.kubo(vertex, boson=boson) for vertex, boson in VERTICES.values()]
    return np.stack(thermal + kubo, axis=-1)


def moments_of(masses, widths, mu):
    """Return those of gluons and of the three flavours, in closed form."""
    return np.concatenate(
        [
            closed_moments(np.array(mass), np.array(width), np.array([own_mu]), boson=kind == 0)
            for kind, (mass, width, own_mu) in enumerate(zip(masses, widths, mu, strict=True))
        ]
    )


def coefficients_of(masses, widths, mu, rates=(0.2, 0, 0)):
    """Take the four kinds' values over T, and the rates of T, of m/T and of mu/T."""
    gas = np.column_stack(np.broadcast_arrays(masses, widths, mu, *rates))
    (row,) = coefficients._of_each(gas[None], moments_of(masses, widths, mu)[None])
    return dict(zip(coefficients.NAMES, row, strict=True))
