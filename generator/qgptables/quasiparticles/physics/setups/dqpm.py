"""The dynamical quasi-particle model at zero density: arXiv:2311.15984, Eqs. (5) to (8)."""

import math

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.namespace import Values, namespace_of
from qgptables.quasiparticles.physics.spec import Dqpm, PlainSetup
from qgptables.quasiparticles.physics.species import COLOURS, SPECIES, VERTICES, Partons

FREE_ENTROPY_OVER_T3 = 19 * math.pi**2 / 9  # of massless gluons and three flavours
# Keeps the integrals finite where a setup drives g to zero. Such nodes are flagged.
LEAST_OVER_T = 1e-6


def coupling_squared(entropy_over_t3: Array, setup: PlainSetup) -> Array:
    """Return g^2 = d ((s/s_SB)^e - 1)^f: Eq. (5). It needs s below the free gas's s_SB."""
    deficit = (entropy_over_t3 / FREE_ENTROPY_OVER_T3) ** setup.entropy_power - 1
    return setup.coupling_scale * deficit**setup.coupling_power


def mass_factors(dqpm: Dqpm) -> tuple[float, float]:
    """Return A in m = A g T, of gluons and of light quarks: Eqs. (6) and (7)."""
    return math.sqrt(dqpm.gluon_factor_squared), math.sqrt(dqpm.light_factor_squared)


def widths_over_t(g2: Values, dqpm: Dqpm) -> Values:
    """Return gamma/T = (C/3) g^2/(8 pi) ln(1 + 2c/g^2), as (..., species): Eq. (8)."""
    xp = namespace_of(g2)
    casimirs = xp.asarray(np.array([species.casimir for species in SPECIES]))
    g2 = g2[..., None].clip(min=LEAST_OVER_T**2)
    logarithm = xp.log1p(2 * dqpm.magnetic_cutoff / g2)
    return casimirs / COLOURS * g2 / (8 * math.pi) * logarithm


def partons_of_coupling(g: Values, dqpm: Dqpm, *, shift_over_t: Values) -> Partons:
    """Return the DQPM's masses and widths at this coupling. The shift is (m_s - m_l)/T."""
    xp = namespace_of(g)
    gluon_factor, light_factor = mass_factors(dqpm)
    return free_partons(
        g,
        gluon_factor=xp.full_like(g, gluon_factor),
        light_factor=xp.full_like(g, light_factor),
        widths=widths_over_t(g**2, dqpm),
        shift_over_t=shift_over_t,
    )


def free_partons(
    g: Values, *, gluon_factor: Values, light_factor: Values, widths: Values, shift_over_t: Values
) -> Partons:
    """Return partons with m/T = A g, for any factors A and any widths over T: Eq. (31)."""
    xp = namespace_of(g)
    light_mass = light_factor * g
    masses = xp.stack([gluon_factor * g, light_mass, light_mass + shift_over_t], axis=-1)
    return Partons(
        g2=g**2,
        gluon_factor=gluon_factor,
        light_factor=light_factor,
        masses=masses.clip(min=LEAST_OVER_T),
        widths=widths.clip(min=LEAST_OVER_T),
        mu_gain=xp.ones_like(g),
        **dict.fromkeys(VERTICES, xp.ones_like(g)),
    )
