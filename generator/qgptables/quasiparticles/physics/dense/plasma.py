"""One fit's transport coefficients at any T and mu, continued below the crossover."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.threads import in_threads
from qgptables.core.units import to_fm
from qgptables.lattice.flavour import QUARK_MU
from qgptables.quasiparticles.physics import coefficients
from qgptables.quasiparticles.physics.coefficients import DIFFUSION
from qgptables.quasiparticles.physics.dense import kernel
from qgptables.quasiparticles.physics.dense.lines import Curvatures
from qgptables.quasiparticles.physics.dense.spline import Spline
from qgptables.quasiparticles.physics.dense.tables import tabulated_fit, tabulated_moments
from qgptables.quasiparticles.physics.kubo import E_SQUARED
from qgptables.quasiparticles.physics.spec import HadronicPhase, Reach, Series
from qgptables.quasiparticles.physics.species import QUARK_BARYON_NUMBER, PartonsAt

# mu_B, mu_Q and mu_S over mu_B where the strange quarks have no net density, as in a collision.
WITHOUT_STRANGENESS = np.array([1, 0, 1 / 3])


@dataclass(frozen=True, kw_only=True)
class Plasma:
    partons: PartonsAt
    curvatures: Curvatures
    most_feedback: float
    series: Series
    t_c_gev: float
    reach: Reach
    hadronic: HadronicPhase

    def __call__(self, points: Array) -> dict[str, Array]:
        """Return the variables of `transport_dense` at points (n, 4) of T, mu_B, mu_Q and mu_S.

        They are NaN outside the reach.
        """
        t_gev = np.where(self.holds(points), points[:, 0], np.nan)
        mu_gev = np.where(np.isnan(t_gev)[:, None], 0, points[:, 1:])
        t_c_gev = self.crossover_gev(mu_gev)
        eased_gev = self.hadronic.eased_gev(t_gev, t_c_gev)
        values = self._of_the_model(eased_gev, mu_gev @ QUARK_MU.T)

        bulk_share = self.hadronic.bulk_share(t_gev, t_c_gev)
        for name in ("zeta_over_s", "zeta_t_over_enthalpy"):
            values[name] *= bulk_share
        shares = self.hadronic.current_shares(t_gev, eased_gev, mu_gev[:, 0])
        for name, (a, b) in DIFFUSION.items():
            values[name] *= shares[a] * shares[b]
        for name in ("tau_shear", "tau_bulk", "tau_diffusion"):
            values[name] *= eased_gev / t_gev
        t_c_gev = np.where(np.isnan(t_gev), np.nan, t_c_gev)
        return values | {"sigma_over_t": E_SQUARED * values["kappa_qq"], "t_c": t_c_gev}

    def holds(self, points: Array) -> NDArray[np.bool_]:
        with np.errstate(all="ignore"):  # the points may be any numbers
            return self.reach.holds(points[:, 0], points[:, 1:] @ QUARK_MU.T)

    def crossover_gev(self, mu_gev: Array) -> Array:
        """Return Tc at (..., 3) of mu_B, mu_Q and mu_S. Where they are too large, it is zero."""
        drop_gev2 = 2 * (mu_gev @ QUARK_MU.T) ** 2 @ self._crossover_curvatures
        return np.sqrt(np.maximum(self.t_c_gev**2 - drop_gev2, 0))

    def _of_the_model(self, t_gev: Array, quark_mu_gev: Array) -> dict[str, Array]:
        rows = np.empty((len(t_gev), kernel.COLUMNS))
        gluons, quarks = (tabulated_moments(boson=each) for each in (True, False))
        tables = kernel.Tables(self._fit, gluons, quarks, self.most_feedback)

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            kernel.fill_rows(rows[part], tables, t_gev[part], quark_mu_gev[part])

        in_threads(work, len(t_gev))
        columns = rows.T.copy()
        bare = dict(zip(coefficients.NAMES, columns[kernel.COEFFICIENTS], strict=True))
        shear, bulk, current = columns[kernel.VERTEX_FACTORS]
        entropy, *flavours = columns[kernel.DENSITIES]
        enthalpy = entropy + (quark_mu_gev.T * flavours).sum(axis=0) / t_gev
        gluon_mass, up_mass, down_mass, strange_mass = t_gev * columns[kernel.MASSES]
        gluon_width, light_width, _, strange_width = t_gev * columns[kernel.WIDTHS]
        return {
            "g2": columns[kernel.G2],
            "mass_gluon": gluon_mass,
            "mass_light": (up_mass + down_mass) / 2,
            "mass_up": up_mass,
            "mass_down": down_mass,
            "mass_strange": strange_mass,
            "width_gluon": gluon_width,
            "width_light": light_width,
            "width_strange": strange_width,
            "eta_over_s": shear * bare["eta"] / entropy,
            "zeta_over_s": bulk * bare["zeta"] / entropy,
            "eta_t_over_enthalpy": shear * bare["eta"] / enthalpy,
            "zeta_t_over_enthalpy": bulk * bare["zeta"] / enthalpy,
            **{name: current * bare[name] for name in DIFFUSION},
            "tau_shear": to_fm(shear * bare["tau_shear"] / t_gev),
            "tau_bulk": to_fm(bulk * bare["tau_bulk"] / t_gev),
            "tau_diffusion": to_fm(current * bare["tau_diffusion"] / t_gev),
            "entropy_over_t3": entropy,
            "baryon_density_over_t3": QUARK_BARYON_NUMBER * sum(flavours),
        }

    @cached_property
    def _crossover_curvatures(self) -> Array:
        light, strange = self.curvatures(np.array([self.t_c_gev]))[:, 0]
        return np.array([light, light, strange])

    @cached_property
    def _fit(self) -> Spline:
        return tabulated_fit(self.partons, self.curvatures, self.series)
