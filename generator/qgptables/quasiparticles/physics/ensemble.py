"""Everything that follows from one setup's masses and widths, for all of its seeds at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy  # so that `interpolate` loads on first use, which `Transport` never makes
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.units import to_fm
from qgptables.quasiparticles.physics.coefficients import at_zero_density
from qgptables.quasiparticles.physics.integrals import spectra_of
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
        return self._with_pressure(self.for_transport(t_gev), t_gev)

    def for_partons(self, t_gev: Array) -> dict[str, Array]:
        """Return those without the transport coefficients."""
        self._require_within(t_gev)
        return self._with_pressure(_thermal_values(self.partons, t_gev), t_gev)

    def for_transport(self, t_gev: Array) -> dict[str, Array]:
        """Return those that need no pressure."""
        self._require_within(t_gev)
        return local_values(self.partons, t_gev)

    @property
    def size(self) -> int:
        return len(self.partons(np.array([self.domain.t_c_gev])).g2)

    def of_best(self, values: Mapping[str, Array]) -> dict[str, Array]:
        """Take variables from (seeds, temperatures) to those of the seed with the lowest loss."""
        return {name: by_seed[self.best] for name, by_seed in values.items()}

    def one(self, seed: int) -> PartonsAt:
        """Return the partons of the seed at this place, as a function of T in GeV."""
        return partial(_one_of, self.partons, seed)

    def _require_within(self, t_gev: Array) -> None:
        if not self.domain.holds(t_gev.min(), t_gev.max()):
            raise OutOfRangeError(f"The quasi-particle model holds from {self.domain}.")

    def _with_pressure(self, values: dict[str, Array], t_gev: Array) -> dict[str, Array]:
        entropy = values["entropy_over_t3"]
        pressure = self._pressure_gev4(t_gev) / t_gev**4
        return values | {
            "pressure_over_t4": pressure,
            "energy_over_t4": entropy - pressure,
            "trace_anomaly": entropy - 4 * pressure,
        }

    def _pressure_gev4(self, t_gev: Array) -> Array:
        """Return p(Tc) + Int s dT: arXiv:2311.15984, Eq. (18)."""
        nodes_gev = np.geomspace(self.domain.t_c_gev, self.domain.highest_gev, _PRESSURE_NODES)
        at_nodes = _entropy_gev3(self.partons, nodes_gev)
        entropy = scipy.interpolate.CubicSpline(nodes_gev, at_nodes, axis=-1)
        return self.pressure_at_t_c_gev4 + entropy.antiderivative()(t_gev)


def local_values(partons_at: PartonsAt, t_gev: Array) -> dict[str, Array]:
    """Return the variables that need no integral over T. They go on a little past the domain."""
    values = _thermal_values(partons_at, t_gev)
    partons = partons_at(t_gev)
    masses, widths = partons.masses, partons.widths
    mass_slopes = _log_derivative(lambda t_gev: np.log(partons_at(t_gev).masses), t_gev)
    bare = at_zero_density(masses, widths, values["cs2"], mass_slopes)
    return values | {
        "zeta_over_s": partons.vertex_bulk * bare["zeta"] / values["entropy_over_t3"],
        "tau_shear": to_fm(partons.vertex_shear * bare["tau_shear"] / t_gev),
        "tau_bulk": to_fm(partons.vertex_bulk * bare["tau_bulk"] / t_gev),
        "tau_diffusion": to_fm(partons.vertex_current * bare["tau_diffusion"] / t_gev),
        **kubo_transport(masses, widths, partons.vertex_shear, partons.vertex_current),
    }


def _thermal_values(partons_at: PartonsAt, t_gev: Array) -> dict[str, Array]:
    partons = partons_at(t_gev)
    values = thermodynamics(partons.masses, partons.widths, mu_gain=partons.mu_gain)
    entropy_gev3 = values["entropy_over_t3"] * t_gev**3
    return values | {
        **{name: getattr(partons, name) for name in ("g2", "mu_gain", *VERTICES)},
        "factor_gluon": partons.gluon_factor,
        "factor_light": partons.light_factor,
        "cs2": entropy_gev3 / _log_derivative(partial(_entropy_gev3, partons_at), t_gev),
        **in_gev(partons.masses, partons.widths, t_gev),
    }


def _one_of(partons_at: PartonsAt, place: int, t_gev: Array) -> Partons:
    return partons_at(t_gev).at(place)


def _entropy_gev3(partons_at: PartonsAt, t_gev: Array) -> Array:
    partons = partons_at(t_gev)
    return entropy_over_t3(spectra_of(partons.masses, partons.widths)) * t_gev**3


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
