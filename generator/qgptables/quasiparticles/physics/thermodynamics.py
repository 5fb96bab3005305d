"""The entropy and the susceptibilities of gluons, light quarks and strange quarks together."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.integrals import Spectrum
from qgptables.quasiparticles.physics.namespace import Values
from qgptables.quasiparticles.physics.species import (
    GLUON,
    LIGHT,
    QUARK_BARYON_NUMBER,
    SPECIES,
    STRANGE,
    Species,
)


class PerState(NamedTuple):
    """What one degree of freedom gives, over powers of T."""

    boson_entropy: Values
    fermion_entropy: Values
    susceptibility: Values  # of a quark and its antiquark


Integrals = Callable[[Values, Values], PerState]  # from m/T and gamma/T


def closed_form(mass: Values, width: Values) -> PerState:
    """Return the integrals themselves, at this m/T and gamma/T."""
    spectrum = Spectrum.of(mass, width)
    return PerState(
        boson_entropy=spectrum.entropy(boson=True),
        fermion_entropy=spectrum.entropy(boson=False),
        susceptibility=spectrum.susceptibility(),
    )


def entropy_over_t3(spectra: Mapping[Species, Spectrum]) -> Array:
    """Return that of `thermodynamics` alone, in half the time."""
    parts = [each.states * spectra[each].entropy(boson=each.is_boson) for each in SPECIES]
    return np.sum(parts, axis=0)


def thermodynamics(
    masses: Values, widths: Values, integrals: Integrals = closed_form, *, mu_gain: Values = 1
) -> dict[str, Values]:
    """Return s/T^3, chi2_B and chi2_S at zero density: arXiv:2311.15984, Eq. (14).

    Masses and widths are over T, as (..., species). The results are named as in the tables.
    """
    per_state = integrals(masses, widths)
    entropy = (
        GLUON.states * GLUON.of(per_state.boson_entropy)
        + LIGHT.states * LIGHT.of(per_state.fermion_entropy)
        + STRANGE.states * STRANGE.of(per_state.fermion_entropy)
    )
    # The susceptibility counts the antiquark already, so it takes half of the states.
    chi_light = mu_gain * LIGHT.states / 2 * LIGHT.of(per_state.susceptibility)
    chi_strange = mu_gain * STRANGE.states / 2 * STRANGE.of(per_state.susceptibility)
    return {
        "entropy_over_t3": entropy,
        "chi2_b": QUARK_BARYON_NUMBER**2 * (chi_light + chi_strange),
        "chi2_s": chi_strange,
    }
