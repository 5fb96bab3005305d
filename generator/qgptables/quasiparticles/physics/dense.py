"""A setup at finite mu_B, with mu_Q = mu_S = 0."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.coupling_lines import CouplingLines
from qgptables.quasiparticles.physics.gas import CHARGES, E_SQUARED, Cooling, Gas, gas_of
from qgptables.quasiparticles.physics.species import Partons, in_gev

DIFFUSION = {
    f"kappa_{CHARGES[a]}{CHARGES[b]}": (a, b)
    for a, b in combinations_with_replacement(range(len(CHARGES)), 2)
}
_STEP = 1e-5  # over T, of the central differences in T and mu_B


@dataclass(frozen=True)
class DensePlasma:
    partons: Callable[[Array], Partons]  # at zero density, from T in GeV
    lines: CouplingLines

    def __call__(self, t_gev: Array, mu_b_gev: Array) -> dict[str, Array]:
        """Return the variables of `transport_dense` at a list of points."""
        self.lines.require_inside(t_gev, mu_b_gev)
        gas = self.gas(t_gev, mu_b_gev)
        enthalpy = gas.entropy + mu_b_gev / t_gev * gas.baryons
        values = {"entropy_over_t3": gas.entropy, "baryon_density_over_t3": gas.baryons}
        values |= in_gev(gas.masses, gas.widths, t_gev)
        viscosities = {
            "eta": gas.shear_viscosity(),
            "zeta": gas.bulk_viscosity(self._cooling(t_gev, mu_b_gev, gas)),
        }
        for name, viscosity in viscosities.items():
            values[f"{name}_over_s"] = viscosity / gas.entropy
            values[f"{name}_t_over_enthalpy"] = viscosity / enthalpy
        diffusion = gas.diffusion()
        values |= {name: diffusion[:, a, b] for name, (a, b) in DIFFUSION.items()}
        return values | {"sigma_over_t": E_SQUARED * values["kappa_qq"]}

    def gas(self, t_gev: Array, mu_b_gev: Array) -> Gas:
        return gas_of(self.partons(self.lines.foot_gev(t_gev, mu_b_gev)), mu_b_gev / t_gev)

    def _cooling(self, t_gev: Array, mu_b_gev: Array, gas: Gas) -> Cooling:
        """Find the direction in T and mu_B along which s and n_B both fall as the volume grows."""

        def state(t_step: float, mu_step: float) -> Array:
            """Return s, n_B, the quarks' mu and the squared masses, in units of the unmoved T."""
            warming = 1 + t_step
            moved = self.gas(t_gev * warming, mu_b_gev + t_gev * mu_step)
            conserved = warming**3 * np.column_stack([moved.entropy, moved.baryons])
            return np.column_stack([conserved, warming * moved.mu, (warming * moved.masses) ** 2])

        changes = [state(_STEP, 0) - state(-_STEP, 0), state(0, _STEP) - state(0, -_STEP)]
        slopes = np.stack(changes, axis=-1) / (2 * _STEP)
        conserved = np.column_stack([gas.entropy, gas.baryons])
        direction = np.linalg.solve(slopes[:, :2], conserved[..., None])
        rates = (slopes[:, 2:] @ direction)[..., 0]
        return Cooling(temperature=direction[:, 0, 0], mu=rates[:, 0], squared_masses=rates[:, 1:])
