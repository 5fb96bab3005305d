"""The tables' variables at any points, in the tables' units."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.cumulants import baryon_cumulants
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON, search
from qgptables.eos.physics.state import State
from qgptables.eos.physics.trust import Flag
from qgptables.eos.physics.variables import GRADIENT, HESSIAN

Values = dict[str, NDArray[Any]]


def thermodynamics(state: State) -> Values:
    t3_per_fm3 = to_per_fm3(state.t_gev**3)
    return {
        "pressure": state.pressure_over_t4 * state.t_gev * t3_per_fm3,
        "energy_density": state.energy_over_t4 * state.t_gev * t3_per_fm3,
        **{name: state.gradient[..., i] * t3_per_fm3 for i, name in enumerate(GRADIENT)},
        "cs2": state.cs2,
        "c_bs": state.c_bs,
    }


def eos_variables(model: Model, points: Array) -> Values:
    """Return the variables of `eos` at points (..., 4): T, mu_B, mu_Q and mu_S, in GeV."""
    state, masses_gev = model.with_masses(points)
    flags = model.flags(points, state.is_physical, ["status", "status_second_order"])
    return {
        **thermodynamics(state),
        "trace_anomaly": state.trace_over_t4,
        "heat_capacity": state.heat_capacity_over_t3,
        **{name: state.hessian[..., i, j] for name, (i, j) in HESSIAN.items()},
        **{f"mass_{species}": mass_gev for species, mass_gev in masses_gev.items()},
        **flags,
        "status_masses": np.maximum(flags["status"], Status.EXTRAPOLATED),
    }


def neutral_variables(
    model: Model, t_gev: Array, mu_b_gev: Array, *, with_cumulants: bool
) -> Values:
    """Return the variables of `eos_neutral` and `eos_matched` at flat arrays of T and mu_B."""
    points, solved, hints = search(model, np.column_stack([t_gev, mu_b_gev]), CHARGE_PER_BARYON)
    state = State(model.rows_at(points, hints))
    values = {
        **thermodynamics(state),
        "chi_b2": state.hessian[:, 1, 1],
        "mu_q": points[:, 2],
        "mu_s": points[:, 3],
    }
    flags: list[Flag] = ["status", "status_second_order"]
    if with_cumulants:
        values |= baryon_cumulants(model, state)._asdict()
        flags.append("status_cumulants")
    return values | model.flags(points, solved & state.is_physical, flags)
