"""The integrals of arXiv:2311.15984, Eqs. (15), (21) and (25), by adaptive quadrature in two dimensions."""

import math

from scipy.integrate import quad

VERTICES = {
    "quark shear": (False, {"p4": 1 / 15}),
    "gluon shear": (True, {"w4": 7 / 60, "w2_p2": -10 / 60, "p4": 7 / 60}),
    "conductivity": (False, {"p2": 1 / 3}),
    "paper's conductivity": (False, {"w2": 1 / 3}),
}


def double_integral(weight, integrand, mass, width, tolerance):
    """Return (1/pi) Int dw weight(w) Int dp p^2/(2 pi^2) integrand(w, p, w^2 - p^2 - m^2)."""
    options = {"epsabs": 0, "epsrel": tolerance, "limit": 400}

    def over_momentum(w):
        def f(p):
            return p * p * integrand(w, p, w * w - p * p - mass * mass)

        peak = math.sqrt(max(w * w - mass * mass, 0))
        far = 2 * peak + 2 * math.sqrt(2 * width * w) + mass
        return weight(w) * (
            quad(f, 0, far, points=[peak], **options)[0] + quad(f, far, math.inf, **options)[0]
        )

    return quad(over_momentum, 0, mass + 45, points=[mass], **options)[0] / (2 * math.pi**3)


def slope(w, boson):
    f = 1 / (math.exp(w) + (-1 if boson else 1))
    return f * (1 + f if boson else 1 - f)


def slow_integrals(mass, width, tolerance=1e-7):
    """Return a boson's entropy, a fermion's, the susceptibility, and the Kubo integral of each of `VERTICES`."""

    def phase(w, _p, x):  # Im ln(-1/Delta) + Im Pi Re Delta, continuous across the mass shell
        return math.atan2(2 * width * w, -x) + 2 * width * w * x / (x * x + 4 * (width * w) ** 2)

    weights = (
        lambda w: w * slope(w, True),
        lambda w: w * slope(w, False),
        lambda w: 2 * math.tanh(w / 2) * slope(w, False),
    )
    results = [double_integral(weight, phase, mass, width, tolerance) for weight in weights]
    for boson, c in VERTICES.values():

        def kubo(w, p, x, c=c):
            vertex = (
                c.get("w4", 0) * w**4 + c.get("w2_p2", 0) * (w * p) ** 2 + c.get("p4", 0) * p**4
            )
            vertex += c.get("w2", 0) * w * w + c.get("p2", 0) * p * p
            return vertex * (4 * width * w / (x * x + 4 * (width * w) ** 2)) ** 2

        results.append(
            double_integral(lambda w, boson=boson: slope(w, boson), kubo, mass, width, tolerance)
        )
    return results


def fast_integrals(spectrum):
    thermal = [
        spectrum.entropy(boson=True),
        spectrum.entropy(boson=False),
        spectrum.susceptibility(),
    ]
    return thermal + [spectrum.kubo(boson=boson, **vertex) for boson, vertex in VERTICES.values()]
