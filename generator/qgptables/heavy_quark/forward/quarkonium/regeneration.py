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
from qgptables.core.compiling import compiled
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
_TABLE_NODES = 400  # in T
_MARGIN_GEV = 1e-6


class Regeneration(Spec):
    """`regeneration` is the 2S's equilibrium number over its direct yield in pp, at a reference."""

    binding_share: float = Field(ge=0, le=1)
    """The share of its vacuum binding energy that a state keeps in Saha's equation."""
    reference_gev: Positive
    """The temperature of that reference."""
    reference_fm: Positive
    """The time of that reference."""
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
    if not hot_share.any():
        return np.zeros((len(t_gev), len(STATES)))
    table_gev = np.linspace(potential.t_switch, t_gev.max() + _MARGIN_GEV, _TABLE_NODES)
    widths_gev = first_order_widths_gev(schroedinger, potential, table_gev)
    energies_gev = vacuum_states(schroedinger, potential).energies_gev
    binding_gev = spec.binding_share * (schroedinger.threshold_gev - energies_gev)
    reference = _saha(binding_gev, spec.reference_gev)[_REFERENCE_STATE] / spec.reference_fm**1.5

    steps = np.arange(hot_share.shape[1]) + hot_share / 2
    return _relaxed(
        places=(t_gev - table_gev[0]) / (table_gev[1] - table_gev[0]),
        hot_share=hot_share,
        time_fm=histories.start_fm + histories.step_fm * steps,
        depths=widths_gev * from_fm(histories.step_fm),
        equilibria=spec.unit * _saha(binding_gev, table_gev[:, None]) / reference,
    )


@compiled
def _relaxed(
    places: Array, hot_share: Array, time_fm: Array, depths: Array, equilibria: Array
) -> Array:
    """The first three are (history, step). The others are tables (T, state), read at `places`."""
    numbers = np.zeros((len(places), depths.shape[1]))
    for history, step in np.ndindex(*hot_share.shape):
        if not hot_share[history, step]:
            continue
        row = int(places[history, step])
        above = places[history, step] - row
        dilution = 1 / (time_fm[history, step] * np.sqrt(time_fm[history, step]))
        for state in range(depths.shape[1]):
            depth = (1 - above) * depths[row, state] + above * depths[row + 1, state]
            settled = (1 - above) * equilibria[row, state] + above * equilibria[row + 1, state]
            share = 1 - np.exp(-depth * hot_share[history, step])
            numbers[history, state] += share * (settled * dilution - numbers[history, state])
    return numbers


def _saha(binding_gev: Array, t_gev: Array | float) -> Array:
    """Return the equilibrium numbers, up to their fall with time."""
    return _SPIN_STATES * np.exp(binding_gev / t_gev) / t_gev**1.5
