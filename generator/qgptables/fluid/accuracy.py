"""How far the table is from its models, and whether it is sound for any cell."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import GEV_PER_MEV, to_per_fm3
from qgptables.eos.api import CHARGE_PER_BARYON, Ball, Model, State, solve_neutral
from qgptables.fluid.reader import Fluid
from qgptables.fluid.schema import POINT, STATE, TRANSPORT
from qgptables.fluid.transport import smooth_form
from qgptables.quasiparticles.api import Plasma

PERCENTILE = 99
_SAMPLES = 3000
_DOMAIN_SAMPLES = 20_000
_T_GEV = (0.12, 0.5)
_MU_B_GEV = 0.7  # heavy-ion matter reaches the larger of this,
_MU_B_OVER_T = 4.5  # and this times T: collisions from 7.7 GeV up
_SCATTER_GEV = (0.03, 0.04)  # the rms distance of its mu_Q and mu_S from those of neutral matter
_FREE_CHARGES = Ball(from_gev=0.14, mu_over_t=2.5)
_LOWEST_SWITCH_GEV_FM3 = 0.35  # free charges are judged above this, if the model has no switch
_WILD_CELLS = 100_000
_WILD_ENERGIES_GEV_FM3 = (1e-6, 1e5)
_HEATING = 1.001


class Errors(NamedTuple):
    """Relative, but that of mu is in GeV. Off the diagonals, a matrix's are of its correlations."""

    temperature: float
    pressure: float
    mu: float
    cs2: float
    transport: float

    def __str__(self) -> str:
        return (
            f"T {100 * self.temperature:.2g}%, p {100 * self.pressure:.2g}%, "
            f"mu {self.mu / GEV_PER_MEV:.2g} MeV, cs2 {100 * self.cs2:.2g}%, "
            f"transport {100 * self.transport:.2g}%"
        )


# They are far below the uncertainty of the models, and let a sampler conserve energy.
_HEAVY_ION_LIMITS = Errors(temperature=1e-3, pressure=2e-3, mu=1e-3, cs2=0.02, transport=0.02)
_FREE_CHARGE_LEEWAY = 3


class Accuracy(NamedTuple):
    matter: str
    usual: Errors  # at the `PERCENTILE`
    largest: Errors
    limits: Errors

    @property
    def excess(self) -> float:
        """The worst of the usual errors, over its limit."""
        return float(np.max(np.divide(self.usual, self.limits)))


def accuracies(fluid: Fluid, model: Model, plasma: Plasma) -> Iterator[Accuracy]:
    free_limits = Errors(*np.multiply(_FREE_CHARGE_LEEWAY, _HEAVY_ION_LIMITS))
    for matter, states, limits in [
        ("heavy-ion matter", _heavy_ion_states(model), _HEAVY_ION_LIMITS),
        ("three free charges", _free_charge_states(model), free_limits),
    ]:
        yield Accuracy(matter, *_errors(fluid, plasma, states), limits)


def whole_domain(fluid: Fluid, model: Model, plasma: Plasma) -> Accuracy:
    """Return the errors in all that has status 0 or 1. Its far corners are held to no limit."""
    state = _physical_states(model, model.domain.sample(_DOMAIN_SAMPLES, seed=0))
    status = fluid(to_per_fm3(state.densities), ())["status"]
    errors = _errors(fluid, plasma, state.take(np.flatnonzero(status < Status.UNPHYSICAL)))
    return Accuracy("all cells of status 0 or 1", *errors, Errors(*np.full(5, np.inf)))


def wild_faults(fluid: Fluid) -> Mapping[str, int]:
    """Count the unsound answers to random cells, of which most lie outside the model."""
    rng = np.random.default_rng(0)
    energy = np.geomspace(*_WILD_ENERGIES_GEV_FM3, _WILD_CELLS)
    sizes = energy / (1 + energy**0.25) * rng.lognormal(size=_WILD_CELLS)
    cells = np.column_stack([energy, sizes[:, None] * rng.normal(size=(_WILD_CELLS, 3))])
    found = fluid(cells, (*STATE, *TRANSPORT))
    hotter = fluid(cells * [_HEATING, 1, 1, 1], STATE)
    masks = {
        "a value that is not finite": ~np.isfinite(list(found.values())).all(axis=0),
        "p falling with e": hotter["pressure"] <= found["pressure"],
    }
    return {name: int(mask.sum()) for name, mask in masks.items()}


def _heavy_ion_states(model: Model) -> State:
    rng = np.random.default_rng(0)
    t_gev = np.geomspace(*_T_GEV, _SAMPLES)
    most_gev = np.maximum(_MU_B_GEV, _MU_B_OVER_T * t_gev)
    mu_b_gev = rng.uniform(-1, 1, _SAMPLES) * most_gev.clip(
        max=model.domain.neutral_reach_gev(t_gev)
    )
    points, _ = solve_neutral(model, t_gev, mu_b_gev, charge_per_baryon=CHARGE_PER_BARYON)
    points[:, 2:] += rng.normal(scale=_SCATTER_GEV, size=(_SAMPLES, 2))
    return _physical_states(model, points)


def _free_charge_states(model: Model) -> State:
    points = _FREE_CHARGES.sample(_SAMPLES, (_FREE_CHARGES.from_gev, _T_GEV[1]), seed=0)
    state = _physical_states(model, points)
    energy = to_per_fm3(state.densities[:, 0])
    return state.take(np.flatnonzero(energy > (model.switch_gev_fm3 or _LOWEST_SWITCH_GEV_FM3)))


def _physical_states(model: Model, points: Array) -> State:
    state = model(points[model.domain.contains(points)])
    return state.take(np.flatnonzero(state.is_physical))


def _errors(fluid: Fluid, plasma: Plasma, state: State) -> tuple[Errors, Errors]:
    """Return the usual and the largest."""
    found = fluid(to_per_fm3(state.densities), (*STATE, *TRANSPORT))
    mu_gev = np.column_stack([found[name] for name in POINT[1:]])
    # The susceptibilities are not judged. A setup may reach less far than the model.
    transport = np.abs(smooth_form(found) - smooth_form(found | plasma(state.points)))
    errors = np.abs(
        [
            found["temperature"] / state.t_gev - 1,
            found["pressure"] / to_per_fm3(state.pressure_gev4) - 1,
            np.abs(mu_gev - state.points[:, 1:]).max(axis=1),
            found["cs2"] / state.cs2 - 1,
            np.nan_to_num(transport).max(axis=1),
        ]
    )
    usual, largest = np.percentile(errors, [PERCENTILE, 100], axis=1)
    return Errors(*usual), Errors(*largest)
