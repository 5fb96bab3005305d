"""The equation of state by energy density: at zero density, and on a strangeness-neutral surface.

Energy densities and pressures are in GeV fm^-3, and baryon densities in fm^-3.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import Domain, at_zero_density
from qgptables.eos.physics.model import Model
from qgptables.export.matter import Matter

HOTTEST_GEV = 3.0  # the continuation at zero density ends here
_LINE_TEMPERATURES = 2000
_SURFACE_TEMPERATURES = 140
_SURFACE_COLUMNS = 31  # in mu_B
_FINE_COLUMNS = 301  # splined from those, and then interpolated linearly in n_B


def past_the_top(domain: Domain) -> str:
    return (
        f"Above T = {domain.t_range_gev[1]:g} GeV the table continues at a "
        "constant speed of sound, with p, s and cs2 continuous."
    )


def past_the_edge(domain: Domain) -> str:
    return (
        f"The table follows the model to mu_B = {domain.box.mu_b_gev:g} GeV. "
        "Nodes with more baryons continue "
        "the entropy s(e, n_B) along its tangent planes there: mu_B stays at the edge, T and p "
        "fall as n_B rises, and the first law holds. That is consistent, but it is not QCD. Nodes "
        f"with too little energy for any state take T = {domain.t_range_gev[0]:g} GeV."
    )


def at_temperature(model: Model, t_gev: Array) -> Matter:
    """Return matter at zero density. Above the domain cs2 is constant, so s goes as T^(1/cs2)."""
    inside = at_zero_density(np.minimum(t_gev, model.domain.t_range_gev[1]))
    matter = Matter.of(model, inside)
    cs2 = model(inside).cs2
    enthalpy_growth = (t_gev / matter.t_gev) ** (1 + 1 / cs2) - 1
    energy_gain = (matter.energy + matter.pressure) * enthalpy_growth / (1 + cs2)
    return Matter(
        points=at_zero_density(t_gev),
        energy=matter.energy + energy_gain,
        pressure=matter.pressure + cs2 * energy_gain,
        charges=matter.charges,
    )


def whole_line(model: Model, temperatures: int) -> Matter:
    """Return matter at zero density, from the domain's lowest T to `HOTTEST_GEV`, even in ln T."""
    coldest_gev = model.domain.t_range_gev[0]
    return at_temperature(model, np.geomspace(coldest_gev, HOTTEST_GEV, temperatures))


def at_energy(model: Model, energy: Array) -> Matter:
    """Return matter at zero density, for energy densities of the `whole_line`."""
    line = whole_line(model, _LINE_TEMPERATURES)
    logs = np.log([line.pressure, line.t_gev])
    spline = CubicSpline(np.log(line.energy), logs, axis=1, extrapolate=False)
    pressure, t_gev = np.exp(spline(np.log(energy)))
    no_charges = np.zeros((len(energy), 3))
    return Matter(at_zero_density(t_gev), energy=energy, pressure=pressure, charges=no_charges)


def temperature_at(model: Model, energy: float) -> float:
    """Return the T in GeV of one energy density, at zero density."""
    return at_energy(model, np.array([energy])).t_gev.item()


class NeutralSurface:
    """Matter with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None, by its e and n_B."""

    def __init__(self, model: Model, charge_per_baryon: float | None) -> None:
        t_range_gev = model.domain.t_range_gev
        t_gev = np.geomspace(*t_range_gev, _SURFACE_TEMPERATURES).clip(*t_range_gev)
        self._mu_b_gev = np.linspace(0, model.domain.box.mu_b_gev, _SURFACE_COLUMNS)
        t_mesh, mu_mesh = np.meshgrid(t_gev, self._mu_b_gev, indexing="ij")
        matter = Matter.neutral(model, t_mesh, mu_mesh, charge_per_baryon)

        # Each column of mu_B is splined in ln e. Its baryons go in as ln(n_B / mu_B).
        baryons_per_mu = np.divide(
            matter.baryons, mu_mesh, np.ones_like(mu_mesh), where=mu_mesh > 0
        )
        _, _, mu_q_gev, mu_s_gev = np.moveaxis(matter.points, -1, 0)
        fields = np.array([*np.log([matter.pressure, t_mesh, baryons_per_mu]), mu_q_gev, mu_s_gev])
        self._columns = [
            CubicSpline(np.log(matter.energy[:, column]), fields[..., column], axis=1)
            for column in range(_SURFACE_COLUMNS)
        ]
        self._edge = Matter._make(part[:, -1] for part in matter)
        self._charge_per_baryon = charge_per_baryon or 0.0
        self._least_energy = matter.energy[0].max()  # that every column reaches down to
        self.top_energy = float(matter.energy[-1, 0])

    def most_baryons(self, energy: float) -> float:
        """Return n_B at the edge of the model."""
        return float(np.interp(energy, self._edge.energy, self._edge.baryons))

    def on_grid(self, energies: Array, baryons: Array) -> Matter:
        """Return the states (energies, baryons), for e up to `top_energy`. At e = 0 all is zero."""
        energy_mesh, baryon_mesh = np.meshgrid(energies, baryons, indexing="ij")
        values = np.zeros((5, *energy_mesh.shape))  # p, T, mu_B, mu_Q, mu_S
        rows = np.flatnonzero(energies > 0)
        *fields, densities = self._along_mu_b(energies[rows])
        beyond = self._beyond_the_edge(energies[rows], baryons)
        for i, row in enumerate(rows):
            inside = [np.interp(baryons, densities[i], field[i]) for field in fields]
            values[:, row] = np.where(baryons <= densities[i, -1], inside, beyond[:, i])
        return Matter(
            points=np.moveaxis(values[1:], 0, -1),
            energy=energy_mesh,
            pressure=values[0],
            charges=baryon_mesh[..., None] * [1, self._charge_per_baryon, 0],
        )

    def _along_mu_b(self, energies: Array) -> Array:
        """Return p, T, mu_B, mu_Q, mu_S and n_B, each (energies, fine columns)."""
        log_energy = np.log(np.maximum(energies, self._least_energy))
        *logs, mu_q_gev, mu_s_gev = np.stack([each(log_energy) for each in self._columns], axis=-1)
        pressure, t_gev, baryons_per_mu = np.exp(logs)
        mu_b_gev = np.broadcast_to(self._mu_b_gev, pressure.shape)
        coarse = [pressure, t_gev, mu_b_gev, mu_q_gev, mu_s_gev, baryons_per_mu * mu_b_gev]
        fine_gev = np.linspace(0, self._mu_b_gev[-1], _FINE_COLUMNS)
        return CubicSpline(self._mu_b_gev, np.array(coarse), axis=-1)(fine_gev)

    def _beyond_the_edge(self, energies: Array, baryons: Array) -> Array:
        """Return p, T, mu_B, mu_Q and mu_S, each (energies, baryons).

        A state on the edge holds along a line of slope de/dn_B = mu - T dmu/dT, where
        mu = mu_B + r mu_Q.
        """
        edge = self._edge
        mu_gev = edge.points[:, 1] + self._charge_per_baryon * edge.points[:, 2]
        slope_gev = mu_gev - np.gradient(mu_gev, np.log(edge.t_gev))
        fields = (edge.pressure, *edge.points.T)
        columns = []
        for density in baryons:
            line = np.maximum.accumulate(edge.energy + slope_gev * (density - edge.baryons))
            columns.append([np.interp(energies, line, field) for field in fields])
        return np.stack(columns, axis=-1)
