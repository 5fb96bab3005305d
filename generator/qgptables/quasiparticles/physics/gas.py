"""Quasi-particles at a chemical potential that all quark flavours share, in units of T."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.integrals import (
    Spectrum,
    Vertex,
    momentum_quadrature,
    occupation_slope,
    spectra_of,
)
from qgptables.quasiparticles.physics.species import (
    GLUON,
    LIGHT,
    QUARK_BARYON_NUMBER,
    SPECIES,
    STRANGE,
    Partons,
    Species,
)
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics

E_SQUARED = 4 * math.pi / 137.036
QUARK_SHEAR = Vertex(p4=1 / 15)
GLUON_SHEAR = Vertex(w4=7 / 60, w2_p2=-10 / 60, p4=7 / 60)
CURRENT = Vertex(p2=1 / 3)
PAPER_CURRENT = Vertex(w2=1 / 6)  # half of ours, with w^2 in place of p^2

CHARGES = "bqs"
_QUARK_STATES = 6  # spins and colours
_FLAVOURS = {  # B, Q and S of each
    LIGHT: np.array([[1 / 3, 2 / 3, 0], [1 / 3, -1 / 3, 0]]),
    STRANGE: np.array([[1 / 3, -1 / 3, -1]]),
}


class _Kind(NamedTuple):
    """Particles that have one spectrum and one occupation."""

    species: Species
    quark_number: int
    states: int  # of each flavour
    charges: Array  # (flavours, 3)

    @property
    def all_states(self) -> int:
        return self.states * len(self.charges)


_KINDS = (
    _Kind(GLUON, quark_number=0, states=GLUON.states, charges=np.zeros((1, len(CHARGES)))),
    *(
        _Kind(species, quark_number=sign, states=_QUARK_STATES, charges=sign * charges)
        for species, charges in _FLAVOURS.items()
        for sign in (1, -1)
    ),
)


class Cooling(NamedTuple):
    """How fast things fall in an ideal expansion, per unit of its rate, and over powers of T."""

    temperature: Array
    mu: Array  # the quarks'
    squared_masses: Array  # (points, species)


@dataclass(frozen=True)
class Gas:
    masses: Array  # (points, species)
    widths: Array
    mu: Array  # (points,), as the quarks feel it
    spectra: Mapping[Species, Spectrum]

    @classmethod
    def of(cls, masses: Array, widths: Array, mu: Array | float = 0.0) -> Self:
        return cls(masses, widths, np.full(masses.shape[:-1], mu), spectra_of(masses, widths))

    @cached_property
    def entropy(self) -> Array:
        parts = [
            kind.all_states * spectrum.entropy(boson=kind.species.is_boson, mu=mu)
            for kind, spectrum, mu in self._kinds()
        ]
        return np.sum(parts, axis=0)

    @cached_property
    def densities(self) -> Array:
        """n_B, n_Q and n_S, as (points, 3)."""
        parts = [
            kind.states * np.outer(spectrum.density(mu=mu), kind.charges.sum(axis=0))
            for kind, spectrum, mu in self._kinds()
            if kind.quark_number
        ]
        return np.sum(parts, axis=0)

    @property
    def baryons(self) -> Array:
        return self.densities[:, CHARGES.index("b")]

    def shear_viscosity(self, species: Collection[Species] = SPECIES) -> Array:
        """Return the eta/T^3 that these species carry: arXiv:2311.15984, Eq. (21).

        For narrow widths it is that of kinetic theory, with the relaxation time 1/(2 gamma).
        """
        total = np.zeros_like(self.mu)
        for kind, spectrum, mu in self._kinds(species):
            vertex = QUARK_SHEAR if kind.quark_number else GLUON_SHEAR
            terms = spectrum.kubo_terms(vertex, boson=kind.species.is_boson, mu=mu)
            total += kind.all_states * terms.sum(axis=-1)
        return total

    def conductivity(self, quarks: Species, vertex: Vertex) -> Array:
        """Return the sigma/T that these quarks carry, if there is no net charge: Eq. (25)."""
        total = np.zeros_like(self.mu)
        for kind, spectrum, mu in self._kinds([quarks]):
            squared_charges = np.sum(kind.charges[:, CHARGES.index("q")] ** 2)
            terms = spectrum.kubo_terms(vertex, boson=False, mu=mu)
            total += E_SQUARED * kind.states * squared_charges * terms.sum(axis=-1)
        return total

    def diffusion(self) -> Array:
        """Return kappa_ab = Sum d K[(p^2/3) (a - w n_a/h) (b - w n_b/h)], as (points, 3, 3).

        The currents are those in the rest frame of the energy, so h is this gas's own enthalpy.
        """
        quarks = self.baryons / QUARK_BARYON_NUMBER
        per_enthalpy = self.densities / (self.entropy + self.mu * quarks)[:, None]
        total = np.zeros((len(self.mu), len(CHARGES), len(CHARGES)))
        for kind, spectrum, mu in self._kinds():
            terms = spectrum.kubo_terms(CURRENT, boson=kind.species.is_boson, mu=mu)
            for charges in kind.charges:
                carried = charges[:, None] - per_enthalpy[..., None] * spectrum.energy[:, None]
                total += kind.states * (carried * terms[:, None]) @ carried.swapaxes(1, 2)
        return total

    def bulk_viscosity(self, cooling: Cooling) -> Array:
        """Return Sum d Int d^3p/(2 pi)^3 F Q^2/(2 gamma), of particles on their mass shell.

        Q is how fast (E - mu)/T falls for a free particle, whose momentum shifts to the red. The
        paper has no bulk viscosity.
        """
        momentum, measure = momentum_quadrature()
        total = np.zeros_like(self.mu)
        for kind, _, mu in self._kinds():
            species = kind.species
            energy = np.hypot(momentum, species.of(self.masses)[..., None])
            of_mass = species.of(cooling.squared_masses)[..., None]
            of_energy = (momentum**2 / 3 + of_mass / 2) / energy
            of_mu = kind.quark_number * cooling.mu[..., None]
            source = of_energy - of_mu - (energy - mu) * cooling.temperature[..., None]
            integral = (occupation_slope(energy - mu, boson=species.is_boson) * source**2) @ measure
            total += kind.all_states * integral / (2 * species.of(self.widths))
        return total

    def _kinds(
        self, species: Collection[Species] = SPECIES
    ) -> Iterator[tuple[_Kind, Spectrum, Array]]:
        for kind in _KINDS:
            if kind.species in species:
                yield kind, self.spectra[kind.species], kind.quark_number * self.mu[..., None]


def kubo_transport(gas: Gas) -> dict[str, Array]:
    """Return eta/s and sigma/T at zero density, named as in the table `transport`.

    Those named `_paper` are normalised as the paper's figures are, and have no kinetic limit.
    """
    of_gluons = gas.shear_viscosity([GLUON]) / gas.entropy
    of_quarks = gas.shear_viscosity([LIGHT, STRANGE]) / gas.entropy
    values: dict[str, Array] = {
        "eta_over_s": of_quarks + of_gluons,
        "eta_over_s_paper": of_quarks / 2 + 2 * of_gluons,
    }
    for suffix, vertex in [("", CURRENT), ("_paper", PAPER_CURRENT)]:
        strange = gas.conductivity(STRANGE, vertex)
        values[f"sigma_over_t{suffix}"] = gas.conductivity(LIGHT, vertex) + strange
        values[f"sigma_strange_over_t{suffix}"] = strange
    return values


def gas_of(partons: Partons, mu_b_over_t: Array) -> Gas:
    """Return the gas that has the coupling of these partons at zero density.

    As in the DQPM (arXiv:1903.10257), m^2 grows as T^2 + mu^2/pi^2, and gamma as T. The mean field
    is proportional to the density, and is solved for to third order in mu.
    """
    mu = QUARK_BARYON_NUMBER * mu_b_over_t
    masses = partons.masses * np.hypot(1, mu / np.pi)[:, None]
    linear = Gas.of(masses, partons.widths, partons.mu_gain * mu)
    bare_chi2_b = thermodynamics(partons.masses, partons.widths)["chi2_b"]
    beyond_linear = QUARK_BARYON_NUMBER * linear.baryons / bare_chi2_b - linear.mu
    return replace(linear, mu=linear.mu + (partons.mu_gain - 1) * beyond_linear)
