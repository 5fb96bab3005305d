"""How a setup gets its masses and widths as functions of the temperature."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.namespace import Values, namespace_of
from qgptables.quasiparticles.physics.setups.dqpm import (
    coupling_squared,
    free_partons,
    partons_of_coupling,
)
from qgptables.quasiparticles.physics.setups.network import Networks
from qgptables.quasiparticles.physics.spec import Dqpm, PlainSetup
from qgptables.quasiparticles.physics.species import SPECIES, Partons

Outputs = Literal["coupling", "all"]

INPUTS = ("temperature_gev",)
_WIDTHS = tuple(f"width_{species.name}" for species in SPECIES)
# Each is the square of a network's output, so that it is positive. The widths are over T.
OUTPUTS: dict[Outputs, tuple[str, ...]] = {
    "coupling": ("coupling",),
    "all": ("factor_gluon", "factor_light", "coupling", *_WIDTHS),
}


@dataclass(frozen=True, kw_only=True)
class NetworkAnsatz:
    """DQPMnn, arXiv:2311.15984: networks give g, and the DQPM whatever they do not give."""

    outputs: Outputs
    mass_shift_gev: float  # m_s - m_l
    dqpm: Dqpm

    def partons(self, networks: Networks, t_gev: Values) -> Partons:
        """Return the partons as (networks, temperatures)."""
        squares = networks(t_gev[:, None]) ** 2
        output = {name: squares[..., place] for place, name in enumerate(OUTPUTS[self.outputs])}
        shift_over_t = self.mass_shift_gev / t_gev
        if self.outputs == "coupling":
            return partons_of_coupling(output["coupling"], self.dqpm, shift_over_t=shift_over_t)
        return free_partons(
            output["coupling"],
            gluon_factor=output["factor_gluon"],
            light_factor=output["factor_light"],
            widths=namespace_of(t_gev).stack([output[name] for name in _WIDTHS], axis=-1),
            shift_over_t=shift_over_t,
        )


@dataclass(frozen=True, kw_only=True)
class PlainAnsatz:
    """The DQPM itself, whose coupling follows from a lattice entropy."""

    entropy_over_t3: Callable[[Array], Array]  # from T in GeV
    setup: PlainSetup
    dqpm: Dqpm

    def partons(self, t_gev: Array) -> Partons:
        """Return the partons as (1, temperatures), like those of a single network."""
        g = np.sqrt(coupling_squared(self.entropy_over_t3(t_gev), self.setup))
        return partons_of_coupling(g[None], self.dqpm, shift_over_t=self.setup.mass_shift / t_gev)
