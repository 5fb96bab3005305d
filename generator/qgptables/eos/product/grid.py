"""The recipe's keys for the axes of the tables."""

import numpy as np

from qgptables.core.spec import Spec
from qgptables.core.units import SURELY_MEV
from qgptables.eos.physics.domain import Domain, in_range
from qgptables.pipeline.settings import Axis

_PION_MASS_GEV = 0.1396


class Grid(Spec):
    """The nodes of the equation of state's tables. Changing them retrains nothing."""

    temperature: Axis
    """The temperatures of `eos`, `eos_neutral`, `eos_matched` and `susceptibilities`, in GeV."""
    mu_b: Axis
    """The baryon chemical potentials of `eos`, in GeV."""
    mu_q: Axis
    """The charge chemical potentials of `eos`, in GeV."""
    mu_s: Axis
    """The strangeness chemical potentials of `eos`, in GeV."""
    neutral_mu_b: Axis
    """The baryon chemical potentials of `eos_neutral` and `eos_matched`, in GeV."""

    def require_inside(self, domain: Domain) -> None:
        low, high = domain.t_range_gev
        if not in_range(self.temperature.nodes(), domain.t_range_gev).all():
            hint = "; give GeV, not MeV" if self.temperature.stop > SURELY_MEV else ""
            raise ValueError(f"grid.temperature must lie between {low} and {high} GeV{hint}")

        reach = {name: max(abs(axis.start), abs(axis.stop)) for name, axis in self}
        corner = np.array([self.temperature.start, reach["mu_b"], reach["mu_q"], reach["mu_s"]])
        if not domain.contains(corner):
            hint = ""
            if corner.max() > SURELY_MEV:
                hint = "; give GeV, not MeV"
            elif reach["mu_q"] > _PION_MASS_GEV:
                hint = (
                    f"; at low T pions condense once mu_q passes their mass, {_PION_MASS_GEV} GeV"
                )
            raise ValueError(
                f"the grid's node (T, mu_b, mu_q, mu_s) = {corner.tolist()} GeV is outside the "
                f"model's domain{hint}. The domain is {domain.description}"
            )
        most_gev = max(domain.box.mu_b_gev, domain.neutral_region.mu_b_gev)
        if reach["neutral_mu_b"] > most_gev:
            raise ValueError(f"grid.neutral_mu_b must lie within +-{most_gev} GeV")
