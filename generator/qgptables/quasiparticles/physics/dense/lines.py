"""The surfaces on which the coupling is constant: T^2 = T0^2 - 2 Sum_f kappa_f(T0) mu_f^2.

The sum runs over the three flavours of quarks. The surface that starts at Tc is the crossover.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.coefficients import KINDS, STATES
from qgptables.quasiparticles.physics.integrals import spectra_of
from qgptables.quasiparticles.physics.moments import ENTROPY, closed_moments
from qgptables.quasiparticles.physics.species import LIGHT, STRANGE, Partons, PartonsAt
from qgptables.quasiparticles.physics.thermodynamics import closed_form, entropy_over_t3

Curvatures = Callable[[Array], Array]  # from T0 in GeV to kappa of a light and a strange quark

_STEP = 1e-4  # of the central differences, in ln T
_SMALL_MU = 0.003  # over T, at which the entropy's gain is still quadratic
_ONE_OF_EACH = {LIGHT: np.array([0, 1, 0, 0]), STRANGE: np.array([0, 0, 0, 1])}


def by_maxwell(partons: PartonsAt, t_gev: Array) -> Array:
    """Return the curvatures with which ds/dmu_f = dn_f/dT holds at lowest order in mu."""

    def log_slope(curve: Callable[[Partons], Array]) -> Array:
        hotter, colder = (curve(partons(t_gev * np.exp(step))) for step in (_STEP, -_STEP))
        return (hotter - colder) / (2 * _STEP)

    def susceptibilities(at: Partons) -> Array:
        return at.mu_gain * bare_susceptibilities(at)

    here = partons(t_gev)
    # What s/T^3 gains over (mu_f/T)^2: by Maxwell's relation, and at a fixed coupling.
    needed = susceptibilities(here) + log_slope(susceptibilities) / 2
    at_fixed_coupling = np.array([_entropy_gain(here, each) for each in _ONE_OF_EACH.values()])
    entropy_slope = log_slope(lambda at: entropy_over_t3(spectra_of(at.masses, at.widths)))
    return (needed - at_fixed_coupling) / entropy_slope


@dataclass(frozen=True)
class Fading:
    """Curvatures that fall as a power of T0. Maxwell's turn negative when hot, and ripple."""

    t_c_gev: float
    at_t_c: Array  # (2, 1)
    power: float

    def __call__(self, t_gev: Array) -> Array:
        return self.at_t_c * (self.t_c_gev / t_gev) ** self.power


def bare_susceptibilities(partons: Partons) -> Array:
    """Return chi/T^2 of one light and of the strange flavour, without the mean field."""
    per_state = closed_form(partons.masses, partons.widths).susceptibility
    return STRANGE.states / 2 * np.array([LIGHT.of(per_state), STRANGE.of(per_state)])


def _entropy_gain(partons: Partons, direction: Array) -> Array:
    """Return what s/T^3 gains over (mu/T)^2, if only the kind of this direction has a mu."""

    def entropy(mu: float) -> Array:
        squares = (mu * direction) ** 2
        squares[0] = squares.sum() / 3  # the gluons feel the flavours' mean
        total = np.zeros_like(partons.g2)
        for kind, species in enumerate(KINDS):
            mass = species.of(partons.masses) * np.sqrt(1 + squares[kind] / np.pi**2)
            width = species.of(partons.widths)
            both = np.array([0, mu * direction[kind]])
            integrals = closed_moments(mass, width, both, boson=species.is_boson)
            without, with_mu = integrals[..., ENTROPY].T
            total += STATES[kind] * (without + partons.mu_gain**2 * (with_mu - without))
        return total

    return (entropy(_SMALL_MU) - entropy(0)) / _SMALL_MU**2
