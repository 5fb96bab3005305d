"""Viscosities, diffusion and relaxation times of a gas of quasi-particles, in units of T.

A gas is an array (kinds, properties) of gluons and of up, down and strange quarks. Its `moments`
are (kinds, integrals), in closed form or from a table. No vertex factor is applied here.
"""

from itertools import combinations_with_replacement

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper
from qgptables.lattice.flavour import QUARK_MU
from qgptables.quasiparticles.physics import moments as of
from qgptables.quasiparticles.physics.species import GLUON, LIGHT, SPECIES, STRANGE

KINDS = (GLUON, LIGHT, LIGHT, STRANGE)
KIND_COUNT = len(KINDS)
STATES = np.array([GLUON.states, LIGHT.states / 2, LIGHT.states / 2, STRANGE.states])
CHARGES = np.vstack([np.zeros(3), QUARK_MU])  # B, Q and S of each kind
# The variable of each element of the diffusion matrix.
DIFFUSION = {
    f"kappa_{'bqs'[a]}{'bqs'[b]}": (a, b) for a, b in combinations_with_replacement(range(3), 2)
}

# The rates are how fast things fall in an ideal expansion, per unit of its own rate.
PROPERTIES = 6
MASS, WIDTH, MU, LOG_T_RATE, LOG_MASS_RATE, MU_RATE = range(PROPERTIES)  # all but T are over T

NAMES = ("eta", "zeta", "tau_shear", "tau_bulk", "tau_diffusion", *DIFFUSION)
_ETA, _ZETA, _TAU_SHEAR, _TAU_BULK, _TAU_DIFFUSION, _FIRST_KAPPA = range(6)
COUNT = len(NAMES)


def at_zero_density(
    masses: Array, widths: Array, cs2: Array, mass_slopes: Array
) -> dict[str, Array]:
    """Return the coefficients in closed form, by their `NAMES`.

    Masses, widths and d ln(m/T)/d ln T are (..., species). Here T falls at the rate cs2.
    """
    places = [species.place for species in KINDS]
    gases = np.zeros((*cs2.shape, KIND_COUNT, PROPERTIES))
    gases[..., MASS] = masses[..., places]
    gases[..., WIDTH] = widths[..., places]
    gases[..., LOG_T_RATE] = cs2[..., None]
    gases[..., LOG_MASS_RATE] = cs2[..., None] * mass_slopes[..., places]
    by_species = [
        of.closed_moments(each.of(masses), each.of(widths), np.zeros(1), boson=each.is_boson)
        for each in SPECIES
    ]
    moments = np.concatenate([by_species[place] for place in places], axis=-2)
    rows = _of_each(
        gases.reshape(-1, KIND_COUNT, PROPERTIES), moments.reshape(-1, KIND_COUNT, of.COUNT)
    )
    return dict(zip(NAMES, rows.T.reshape(COUNT, *cs2.shape), strict=True))


@compiled
def _of_each(gases: Array, moments: Array) -> Array:
    rows = np.empty((len(gases), COUNT))
    for n in range(len(gases)):
        fill_coefficients(rows[n], gases[n], moments[n])
    return rows


@helper
def fill_coefficients(row: Array, gas: Array, moments: Array) -> None:
    """Write the coefficients in the order of `NAMES`.

    The relaxation times of shear and diffusion are the coefficients over the stress or current
    with which freely streaming particles answer a sudden strain. If all had one narrow width, each
    of the three would be 1/(2 gamma).
    """
    enthalpy = 0.0
    for kind in range(KIND_COUNT):
        mu_times_density = gas[kind, MU] ** 2 * moments[kind, of.DENSITY]
        enthalpy += STATES[kind] * (moments[kind, of.ENTROPY] + mu_times_density)
    row[_ETA], row[_TAU_SHEAR] = _shear(gas, moments, enthalpy)
    row[_ZETA] = _bulk(gas, moments)
    row[_TAU_BULK] = _mean_lifetime(gas, moments)
    row[_TAU_DIFFUSION] = _diffusion_time(gas, moments)
    place = _FIRST_KAPPA
    for a in range(3):
        for b in range(a, 3):
            row[place] = _diffusion(gas, moments, enthalpy, a, b)
            place += 1


@helper
def _shear(gas: Array, moments: Array, enthalpy: float) -> tuple[float, float]:
    """Return eta and its relaxation time, 5 eta/(h <v^2>), with v^2 weighted by p^2 F."""
    eta = p2 = p2_v2 = 0.0
    for kind in range(KIND_COUNT):
        m2 = gas[kind, MASS] ** 2
        own_p2 = _squared_momentum(gas, moments, kind)
        eta += STATES[kind] * moments[kind, of.SHEAR]
        p2 += STATES[kind] * own_p2
        p2_v2 += STATES[kind] * (own_p2 - m2 * _squared_speed(gas, moments, kind))
    return eta, 5 * eta / enthalpy * p2 / p2_v2


@helper
def _bulk(gas: Array, moments: Array) -> float:
    """Return zeta = Sum d Int d^3p/(2 pi)^3 F Q^2/(2 gamma), on the mass shell.

    Q = a E + b/E + c is how fast (E - mu)/T falls for a free particle, whose momentum shifts to
    the red. The paper has no bulk viscosity.
    """
    zeta = 0.0
    for kind in range(KIND_COUNT):
        a = 1 / 3 - gas[kind, LOG_T_RATE]
        b = gas[kind, MASS] ** 2 * (gas[kind, LOG_MASS_RATE] - a)
        c = -gas[kind, MU_RATE]
        even = (
            a**2 * moments[kind, of.SHELL_E2]
            + (2 * a * b + c**2) * moments[kind, of.SHELL_1]
            + b**2 * moments[kind, of.SHELL_OVER_E2]
        )
        odd = a * moments[kind, of.SHELL_E] + b * moments[kind, of.SHELL_OVER_E]
        zeta += STATES[kind] * (even + 2 * c * gas[kind, MU] * odd) / (2 * gas[kind, WIDTH])
    return zeta


@helper
def _mean_lifetime(gas: Array, moments: Array) -> float:
    """Return the mean of 1/(2 gamma), by the kinds' enthalpies.

    Weights of Q^2, as in zeta, would pass the masses' slopes on to it as a wiggle.
    """
    total = weights = 0.0
    for kind in range(KIND_COUNT):
        weight = STATES[kind] * _squared_momentum(gas, moments, kind)
        total += weight / (2 * gas[kind, WIDTH])
        weights += weight
    return total / weights


@helper
def _diffusion(gas: Array, moments: Array, enthalpy: float, a: int, b: int) -> float:
    """Return kappa_ab = Sum d K[(p^2/3) (a - w n_a/h) (b - w n_b/h)].

    The currents are those in the rest frame of the energy, so h is this gas's own enthalpy.
    """
    a_per_enthalpy = charge_density(gas, moments, a) / enthalpy
    b_per_enthalpy = charge_density(gas, moments, b) / enthalpy
    kappa = 0.0
    for kind in range(KIND_COUNT):
        mixed = CHARGES[kind, a] * b_per_enthalpy + CHARGES[kind, b] * a_per_enthalpy
        kappa += STATES[kind] * (
            CHARGES[kind, a] * CHARGES[kind, b] * moments[kind, of.CURRENT_1]
            - mixed * gas[kind, MU] * moments[kind, of.CURRENT_W]
            + a_per_enthalpy * b_per_enthalpy * moments[kind, of.CURRENT_W2]
        )
    return kappa


@helper
def _diffusion_time(gas: Array, moments: Array) -> float:
    """Return that of the three flavours' currents together."""
    conductivity = response = 0.0
    for kind in range(1, KIND_COUNT):
        conductivity += moments[kind, of.CURRENT_1]
        response += _squared_speed(gas, moments, kind) / 3
    return conductivity / response


@helper
def charge_density(gas: Array, moments: Array, charge: int) -> float:
    density = 0.0
    for kind in range(1, KIND_COUNT):
        density += STATES[kind] * CHARGES[kind, charge] * gas[kind, MU] * moments[kind, of.DENSITY]
    return density


@helper
def _squared_momentum(gas: Array, moments: Array, kind: int) -> float:
    """Return Int d^3p/(2 pi)^3 F p^2, on the mass shell. It is three times the enthalpy."""
    return moments[kind, of.SHELL_E2] - gas[kind, MASS] ** 2 * moments[kind, of.SHELL_1]


@helper
def _squared_speed(gas: Array, moments: Array, kind: int) -> float:
    """Return Int d^3p/(2 pi)^3 F v^2, on the mass shell."""
    return moments[kind, of.SHELL_1] - gas[kind, MASS] ** 2 * moments[kind, of.SHELL_OVER_E2]
