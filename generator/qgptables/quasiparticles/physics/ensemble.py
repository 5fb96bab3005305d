"""Everything that follows from one setup's masses and widths, for all of its seeds at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.units import to_fm
from qgptables.quasiparticles.physics.coefficients import at_zero_density
from qgptables.quasiparticles.physics.kubo import kubo_transport
from qgptables.quasiparticles.physics.spec import Domain, PhysicalLimits
from qgptables.quasiparticles.physics.species import SPECIES, VERTICES, Partons, PartonsAt, in_gev
from qgptables.quasiparticles.physics.thermodynamics import entropy_over_t3, thermodynamics

# In ln T, of the central differences that give cs2 and the masses' slopes. At this step their
# truncation error and their rounding error are both near 1e-10.
_STEP = 1e-5
_PRESSURE_NODES = 150  # fixed, so that the pressure does not depend on a table's grid


@dataclass(frozen=True, kw_only=True)
class Ensemble:
    partons: PartonsAt  # as (seeds, temperatures)
    domain: Domain
    pressure_at_t_c_gev4: Array | float  # one for all, or (seeds, 1)
    best: int  # the place of the seed with the lowest loss
    data_end_gev: float  # up to here, every data set that it was fitted to has points

    def __call__(self, t_gev: Array) -> dict[str, Array]:
        """Return the variables of the two tables and the factors A, as (seeds, temperatures).

        Masses and widths are in GeV, and all else is dimensionless.
        """
        if not self.domain.holds(t_gev.min(), t_gev.max()):
            raise OutOfRangeError(f"The quasi-particle model holds from {self.domain}.")
        values = local_values(self.partons, t_gev)
        entropy = values["entropy_over_t3"]
        pressure = self._pressure_gev4(t_gev) / t_gev**4
        return values | {
            "pressure_over_t4": pressure,
            "energy_over_t4": entropy - pressure,
            "trace_anomaly": entropy - 4 * pressure,
        }

    @property
    def size(self) -> int:
        return len(self.partons(np.array([self.domain.t_c_gev])).g2)

    def of_best(self, values: Mapping[str, Array]) -> dict[str, Array]:
        """Take variables from (seeds, temperatures) to those of the seed with the lowest loss."""
        return {name: by_seed[self.best] for name, by_seed in values.items()}

    def one(self, seed: int) -> PartonsAt:
        """Return the partons of the seed at this place, as a function of T in GeV."""
        return partial(_one_of, self.partons, seed)

    def _pressure_gev4(self, t_gev: Array) -> Array:
        """Return p(Tc) + Int s dT: arXiv:2311.15984, Eq. (18)."""
        nodes_gev = np.geomspace(self.domain.t_c_gev, self.domain.highest_gev, _PRESSURE_NODES)
        entropy = CubicSpline(nodes_gev, _entropy_gev3(self.partons, nodes_gev), axis=-1)
        return self.pressure_at_t_c_gev4 + entropy.antiderivative()(t_gev)


def local_values(partons_at: PartonsAt, t_gev: Array) -> dict[str, Array]:
    """Return the variables that need no integral over T. They go on a little past the domain."""
    partons = partons_at(t_gev)
    masses, widths = partons.masses, partons.widths
    values = thermodynamics(masses, widths, mu_gain=partons.mu_gain)
    entropy = values["entropy_over_t3"]
    cs2 = entropy * t_gev**3 / _log_derivative(partial(_entropy_gev3, partons_at), t_gev)
    mass_slopes = _log_derivative(lambda t_gev: np.log(partons_at(t_gev).masses), t_gev)
    bare = at_zero_density(masses, widths, cs2, mass_slopes)
    return values | {
        **{name: getattr(partons, name) for name in ("g2", "mu_gain", *VERTICES)},
        "factor_gluon": partons.gluon_factor,
        "factor_light": partons.light_factor,
        "cs2": cs2,
        "zeta_over_s": partons.vertex_bulk * bare["zeta"] / entropy,
        "tau_shear": to_fm(partons.vertex_shear * bare["tau_shear"] / t_gev),
        "tau_bulk": to_fm(partons.vertex_bulk * bare["tau_bulk"] / t_gev),
        "tau_diffusion": to_fm(partons.vertex_current * bare["tau_diffusion"] / t_gev),
        **in_gev(masses, widths, t_gev),
        **kubo_transport(masses, widths, partons.vertex_shear, partons.vertex_current),
    }


def _one_of(partons_at: PartonsAt, place: int, t_gev: Array) -> Partons:
    return partons_at(t_gev).at(place)


def _entropy_gev3(partons_at: PartonsAt, t_gev: Array) -> Array:
    partons = partons_at(t_gev)
    return entropy_over_t3(partons.masses, partons.widths) * t_gev**3


def _log_derivative(function: Callable[[Array], Array], t_gev: Array) -> Array:
    """Return T df/dT."""
    return (function(t_gev * (1 + _STEP)) - function(t_gev * (1 - _STEP))) / (2 * _STEP)


def is_physical(
    values: Mapping[str, Array], t_gev: Array, limits: PhysicalLimits
) -> NDArray[np.bool_]:
    """Return where an ensemble's values are within the limits, as (seeds, temperatures)."""
    narrowest_gev = np.min([values[f"width_{species.name}"] for species in SPECIES], axis=0)
    has_widths = narrowest_gev / t_gev >= limits.least_width_over_t
    has_sound = (values["cs2"] > 0) & (values["cs2"] < limits.highest_cs2)
    return has_widths & has_sound
