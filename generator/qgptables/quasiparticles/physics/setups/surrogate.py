"""The networks that stand in for the thermodynamic integrals in arXiv:2311.15984, Appendix A.

Ours do not take T, on which the integrals over powers of T do not depend.
"""

from dataclasses import dataclass

from qgptables.quasiparticles.physics.namespace import Values, namespace_of
from qgptables.quasiparticles.physics.setups.network import Networks
from qgptables.quasiparticles.physics.spec import SurrogateCentre
from qgptables.quasiparticles.physics.thermodynamics import PerState

NETWORKS = ("entropy", "susceptibility")
INPUTS = ("mass_over_t", "width_over_t")
# A boson's and a fermion's entropy. The susceptibility is the first, and its second is idle.
OUTPUTS = ("first", "second")


@dataclass(frozen=True)
class Surrogate:
    networks: Networks
    centre: SurrogateCentre

    def __call__(self, mass: Values, width: Values) -> PerState:
        """Return an estimate of `closed_form`, at this m/T and gamma/T."""
        centred = [mass - self.centre.mass_over_t, width - self.centre.width_over_t]
        inputs = namespace_of(mass).stack(centred, axis=-1).reshape(-1, len(INPUTS))
        entropies, susceptibilities = self.networks(inputs)
        boson_entropy, fermion_entropy = entropies.T
        susceptibility, _ = susceptibilities.T
        return PerState(
            boson_entropy=boson_entropy.reshape(mass.shape),
            fermion_entropy=fermion_entropy.reshape(mass.shape),
            susceptibility=susceptibility.reshape(mass.shape),
        )
