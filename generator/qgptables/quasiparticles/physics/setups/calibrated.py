"""The masses and widths of `calibrated` and `collisions`: smooth departures from the DQPM."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, polyutils

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.namespace import Values
from qgptables.quasiparticles.physics.setups.dqpm import free_partons, mass_factors, widths_over_t
from qgptables.quasiparticles.physics.spec import Dqpm, Series
from qgptables.quasiparticles.physics.species import Partons


class Functions(NamedTuple):
    """Those of T that are fitted. All but the coupling are zero in the DQPM."""

    log_coupling: Values
    log_gluon_factor: Values
    log_light_factor: Values
    mass_shift_gev: Values  # m_s - m_l
    log_gluon_width: Values
    log_light_width: Values
    log_strange_width: Values
    log_mu_gain: Values


@dataclass(frozen=True, kw_only=True)
class SeriesAnsatz:
    series: Series
    dqpm: Dqpm

    def basis(self, t_gev: Array) -> Array:
        """Return the polynomials, as (temperatures, orders)."""
        ends = (1 / self.series.highest_gev, 1 / self.series.lowest_gev)
        places = polyutils.mapdomain(1 / t_gev, ends, chebyshev.chebdomain)
        return chebyshev.chebvander(places, self.series.degree)

    def partons(self, coefficients: Array, log_vertices: Array, t_gev: Array) -> Partons:
        """Take (functions, fits, orders) and (vertices, fits) to partons (fits, temperatures)."""
        partons = self.partons_of(Functions(*coefficients @ self.basis(t_gev).T), t_gev)
        return partons.scaled(np.exp(log_vertices)[..., None])

    def partons_of(self, functions: Functions, t_gev: Array) -> Partons:
        g = np.exp(functions.log_coupling)
        gluon_factor, light_factor = mass_factors(self.dqpm)
        log_widths = [
            functions.log_gluon_width,
            functions.log_light_width,
            functions.log_strange_width,
        ]
        partons = free_partons(
            g,
            gluon_factor=gluon_factor * np.exp(functions.log_gluon_factor),
            light_factor=light_factor * np.exp(functions.log_light_factor),
            widths=widths_over_t(g**2, self.dqpm) * np.exp(np.stack(log_widths, axis=-1)),
            shift_over_t=functions.mass_shift_gev / t_gev,
        )
        return partons._replace(mu_gain=np.exp(functions.log_mu_gain))
