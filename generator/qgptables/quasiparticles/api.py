"""What exports may take of the quasi-particle model."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError, require_choice
from qgptables.quasiparticles.physics.ensemble import is_physical
from qgptables.quasiparticles.physics.spec import ModelKeys
from qgptables.quasiparticles.product import calibrated
from qgptables.quasiparticles.product.results import (
    ensemble_from,
    is_calibrated,
    members_from,
    setups_in,
)
from qgptables.quasiparticles.product.settings import PLAIN, SECTION
from qgptables.store.access.release import StoredRelease
from qgptables.store.result import Results

__all__ = ["Viscosities", "calibrated"]


class Viscosities:
    """eta/s and zeta/s of one fit of one setup, at zero density. Member 0 is its best fit."""

    def __init__(
        self, release: StoredRelease, results: Results, setup: str | None, member: int
    ) -> None:
        if setups_in(results) == [PLAIN]:
            raise QgpTablesError(f"{release} holds no viscosities. Build it without --only.")
        self._keys = ModelKeys.picked_from(release.section(SECTION))
        self.setup = setup or self._keys.recommended
        require_choice("setup", self.setup, setups_in(results))
        members = members_from(self._keys, results, self.setup)
        self.member_count = members.size
        if member > members.size:
            raise QgpTablesError(
                f"Setup {self.setup} has no member {member}: its members are 0 to {members.size}."
            )
        self._fits = members if member else ensemble_from(self._keys, results, self.setup)
        self._place = member - 1 if member else self._fits.best
        self.is_calibrated = is_calibrated(results, self.setup)
        self.hadronic = self._keys.hadronic
        self.t_c_gev = self._fits.domain.t_c_gev
        self.highest_gev = min(self._fits.data_end_gev, self._fits.domain.highest_gev)

    def __call__(self, t_gev: Array) -> dict[str, Array]:
        """Return them by their names in the table `transport`, continued below Tc."""
        held_gev = np.maximum(t_gev, self.t_c_gev)
        values = self._fits(held_gev)
        if not is_physical(values, held_gev, self._keys.physical)[self._place].all():
            raise QgpTablesError(
                f"This fit of setup {self.setup} is unphysical at some temperatures. "
                f"Use another member, or setup {self._keys.recommended}."
            )
        bulk_share = self.hadronic.bulk_share(t_gev, self.t_c_gev)
        return {
            "eta_over_s": values["eta_over_s"][self._place],
            "zeta_over_s": values["zeta_over_s"][self._place] * bulk_share,
        }
