"""A whole collision system from its nuclei, its energy and its multiplicity."""

import numpy as np
from pydantic import field_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Positive, Spec
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.systems import (
    HIGHEST_ENERGY_GEV,
    LOWEST_ENERGY_GEV,
    Collision,
    MeasuredSystem,
    Nucleus,
    ShadowingError,
)

NUCLEI = {  # spherical Woods-Saxon densities
    "O": Nucleus(mass_number=16, radius_fm=2.608, skin_fm=0.513, w=-0.051),
    "Ne": Nucleus(mass_number=20, radius_fm=2.805, skin_fm=0.571),
    "Ar": Nucleus(mass_number=40, radius_fm=3.53, skin_fm=0.542),
    "Cu": Nucleus(mass_number=63, radius_fm=4.2, skin_fm=0.596),
    "Xe": Nucleus(mass_number=129, radius_fm=5.36, skin_fm=0.59),
    "Au": Nucleus(mass_number=197, radius_fm=6.38, skin_fm=0.535),
    "Pb": Nucleus(mass_number=208, radius_fm=6.62, skin_fm=0.546),
}
_LIGHTEST_IN_EPS09S = 16

# sigma_NN = constant + slope ln^2(s/GeV^2), from arXiv:1710.07098.
_CROSS_SECTION_FM2 = 2.5
_CROSS_SECTION_SLOPE_FM2 = 0.0146
_CENTRAL_PERCENT = 5
_CELL_FM = 0.25
_QUADRANT_AXIS_FM = np.arange(_CELL_FM / 2, 14, _CELL_FM)
_DIGITS = 3  # so that a stage's key does not depend on a processor's rounding


class Scaling(Spec):
    """How a system that gives only its multiplicity follows from a reference."""

    reference: str
    """The name of a system that gives every key."""
    multiplicity: Positive
    """The reference's dN_ch/deta at mid-rapidity, in the 5% most central events."""
    entropy_power: Positive
    """The entropy density goes as this power of T."""
    spectrum_power: float
    """The mean square of pT goes as this power of the energy."""
    low_energy_gev: Positive
    """Below this sqrt(s_NN), a new system takes `low_energy_shadowing`."""
    low_energy_shadowing: ShadowingError
    """Replaces the reference's error of shadowing at low energy. Both go as the nuclear radius."""


class ShortSystem(Spec):
    """A collision system whose other keys follow from `heavy_quark.scaling`."""

    nucleus: Nucleus
    """The nucleus of both beams: an element's symbol, or its density."""
    energy_gev: float
    """The collision energy, sqrt(s_NN)."""
    multiplicity: Positive
    """dN_ch/deta at mid-rapidity, in the 5% most central events."""

    @field_validator("nucleus", mode="before", json_schema_input_type=str | Nucleus)
    @classmethod
    def _by_symbol(cls, given: object) -> object:
        if not isinstance(given, str):
            return given
        if given.capitalize() not in NUCLEI:
            raise ValueError(
                f"there is no nucleus {given!r}; choose from {', '.join(NUCLEI)}, "
                "or give its mass_number, radius_fm and skin_fm"
            )
        return NUCLEI[given.capitalize()]

    @field_validator("nucleus")
    @classmethod
    def _has_shadowing(cls, nucleus: Nucleus) -> Nucleus:
        if nucleus.mass_number < _LIGHTEST_IN_EPS09S:
            raise ValueError(f"the shadowing tables start at mass number {_LIGHTEST_IN_EPS09S}")
        return nucleus

    @field_validator("energy_gev")
    @classmethod
    def _is_tabulated(cls, energy_gev: float) -> float:
        if not LOWEST_ENERGY_GEV <= energy_gev <= HIGHEST_ENERGY_GEV:
            raise ValueError(
                f"the shadowing tables serve {LOWEST_ENERGY_GEV:g} to {HIGHEST_ENERGY_GEV:g} GeV, "
                f"not {energy_gev:g}; give sqrt(s) of two nucleons, in GeV"
            )
        return energy_gev


def expanded(
    short: ShortSystem, reference: MeasuredSystem, scaling: Scaling, binary_share: float
) -> dict[str, object]:
    """Return the keys of the whole system. Entropy is taken to be conserved."""
    log_s = np.log(short.energy_gev**2)
    collision = Collision(
        nucleus=short.nucleus,
        cross_section_fm2=_rounded(_CROSS_SECTION_FM2 + _CROSS_SECTION_SLOPE_FM2 * log_s**2),
        central_temperature_gev=reference.central_temperature_gev,  # not used here
    )
    area_ratio = _area_fm2(collision, binary_share) / _area_fm2(reference, binary_share)
    entropy_ratio = short.multiplicity / scaling.multiplicity / area_ratio
    t_gev = reference.central_temperature_gev * entropy_ratio ** (1 / scaling.entropy_power)

    hardening = (short.energy_gev / reference.energy_gev) ** scaling.spectrum_power
    mean_square_gev2 = _rounded(reference.spectrum.mean_square_gev2 * hardening)
    head_on = _total(_on_quadrant(collision, b_fm=0).participants)
    is_low = short.energy_gev < scaling.low_energy_gev
    error = scaling.low_energy_shadowing if is_low else reference.shadowing_error
    radius_ratio = np.cbrt(short.nucleus.mass_number / reference.nucleus.mass_number)
    return collision.plain() | {
        "central_temperature_gev": _rounded(t_gev),
        "energy_gev": short.energy_gev,
        "spectrum": reference.spectrum.plain() | {"mean_square_gev2": mean_square_gev2},
        "acceptance": reference.acceptance.plain(),
        "participants": reference.participants.plain()
        | {"scale": _rounded(head_on - glauber.FEWEST_PARTICIPANTS)},
        "shadowing_error": error.plain() | {"size": _rounded(error.size * radius_ratio)},
    }


def _area_fm2(collision: Collision, binary_share: float) -> float:
    """Return the entropy of a central event, over the density at the centre of a head-on one."""
    b_fm = glauber.centrality_bin(collision, 0, _CENTRAL_PERCENT).points
    typical_fm = float(np.average(b_fm, weights=b_fm))
    central_event = _on_quadrant(collision, typical_fm).entropy(binary_share)
    centre = glauber.densities(collision, 0, 0, 0).entropy(binary_share)
    return _total(central_event) / float(centre)


def _on_quadrant(collision: Collision, b_fm: float) -> glauber.Densities:
    return glauber.densities(collision, b_fm, _QUADRANT_AXIS_FM[:, None], _QUADRANT_AXIS_FM)


def _total(density: Array) -> float:
    return 4 * _CELL_FM**2 * float(density.sum())


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
