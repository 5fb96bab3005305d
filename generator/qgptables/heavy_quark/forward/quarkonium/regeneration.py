"""States that form again from unbound pairs, by detailed balance with the imaginary potential.

A state of width Gamma relaxes to its equilibrium number: dN/dt = -Gamma (N - N_eq). The loss is in
the Schroedinger equation already, so this adds only the gain. Few bottom pairs are made, so a quark
meets its own partner, from which it diffuses away. By Saha's equation,

    N_eq is proportional to g T^(-3/2) exp(binding/T) / t^(3/2).

The unknown factor, from the number of pairs and their diffusion, is the fitted `regeneration`.
"""

import numpy as np
from pydantic import Field

from qgptables.core.arrays import Array
from qgptables.core.spec import Positive, Spec
from qgptables.core.units import from_fm
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.forward.quarkonium.schroedinger import (
    STATES,
    Histories,
    Schroedinger,
    hot_parts,
    vacuum_states,
)

_SPIN_STATES = np.array([3 if state.endswith("S") else 9 for state in STATES])  # P: J = 0, 1 and 2
_REFERENCE_STATE = STATES.index("2S")
_TABLE_NODES = 40  # in T, of the widths


class Regeneration(Spec):
    """`regeneration` is the 2S's equilibrium number over its direct yield in pp, at a reference."""

    binding_share: float = Field(ge=0, le=1)
    """The share of its vacuum binding energy that a state keeps in Saha's equation."""
    reference_gev: Positive
    reference_fm: Positive
    unit: float = Field(gt=0, le=10)
    """The regenerated R_AA is stored and emulated at this value of `regeneration`."""


def first_order_widths_gev(spec: Schroedinger, potential: Potential, t_gev: Array) -> Array:
    """Return -2 <V_I> in the vacuum states, as (T, STATES), as if the medium never switched off."""
    _, imaginary = potential.hot(t_gev[:, None], spec.radii_fm)
    imaginary = np.broadcast_to(imaginary, (len(t_gev), spec.nodes))
    return -2 * imaginary @ vacuum_states(spec, potential).states ** 2


def regenerated(
    spec: Regeneration,
    schroedinger: Schroedinger,
    potential: Potential,
    histories: Histories,
) -> Array:
    """Return the number of each state at the end, (history, STATES), in direct 2S yields."""
    hot_share, t_gev = hot_parts(histories.t_gev, potential.t_switch)
    history, step = np.nonzero(hot_share)
    if not len(step):
        return np.zeros((len(t_gev), len(STATES)))
    t_gev = t_gev[history, step]
    table_gev = np.geomspace(t_gev.min(), t_gev.max(), _TABLE_NODES)
    table = first_order_widths_gev(schroedinger, potential, table_gev)
    widths_gev = np.column_stack([np.interp(t_gev, table_gev, column) for column in table.T])

    depth = np.zeros((*hot_share.shape, len(STATES)))
    depth[history, step] = widths_gev * from_fm(histories.step_fm * hot_share[history, step, None])
    later_depth = depth.sum(axis=1, keepdims=True) - depth.cumsum(axis=1)
    # The share of the final number that dates from each step.
    memory = -np.expm1(-depth[history, step]) * np.exp(-later_depth[history, step])

    energies_gev = vacuum_states(schroedinger, potential).energies_gev
    binding_gev = spec.binding_share * (schroedinger.threshold_gev - energies_gev)
    time_fm = histories.start_fm + histories.step_fm * (step + hot_share[history, step] / 2)
    equilibrium = _saha(binding_gev, t_gev[:, None], time_fm[:, None])
    reference = _saha(binding_gev, spec.reference_gev, spec.reference_fm)[_REFERENCE_STATE]
    gains = spec.unit * memory * equilibrium / reference
    return np.column_stack([np.bincount(history, gain, len(hot_share)) for gain in gains.T])


def _saha(binding_gev: Array, t_gev: Array | float, time_fm: Array | float) -> Array:
    return _SPIN_STATES * np.exp(binding_gev / t_gev) / (t_gev * time_fm) ** 1.5
